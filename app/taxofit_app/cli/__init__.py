"""The `taxofit` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from collections.abc import Callable

import typer

from taxofit.errors import TaxofitError
from taxofit_app.cli import demo, fitting, models, queries, serving

app = typer.Typer(
    help="Retrofit word embeddings to a lexicon, then query them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Fit": [demo.demo, fitting.fit, fitting.inspect, fitting.compare],
    "Query": [queries.similarity, queries.neighbors, queries.analogy, queries.entailment, queries.relation],
    "Models": [models.evaluate, models.diff, models.export],
    "Service": [serving.serve, serving.worker, serving.publish, serving.watch],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    try:
        app(prog_name="taxofit")
    except TaxofitError as error:
        from taxofit_app.cli.display import printable

        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: out of memory. Use --max-words, or a larger machine.")
