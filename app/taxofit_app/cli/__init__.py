"""The `taxofit` command. Each command imports what it needs when it runs, so that none waits for another's."""

import io
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from taxofit.errors import TaxofitError
from taxofit.support.atomic import expand_home
from taxofit.support.cpus import respect_cpu_quota
from taxofit_app.cli import demo, fitting, managing, models, serving, texts

app = typer.Typer(
    help="Retrofit word embeddings to a lexicon, then query them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Fit": [demo.demo, fitting.fit, fitting.inspect, fitting.compare],
    "Texts": [texts.link, texts.encode],
    "Models": [models.evaluate, models.diff, models.export, serving.verify],
    "Service": [serving.serve, serving.worker, serving.publish, serving.watch],
    "On a server": [managing.list_, managing.alias, managing.rollback, managing.delete],
}


def _name(command: Callable[..., None]) -> str:
    return command.__name__.removesuffix("_")


def _expanding_home(command: Callable[..., None]) -> Callable[..., None]:
    """A shell leaves the `~` in `--out=~/model` as it is."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**{name: expand_home(value) if isinstance(value, Path) else value for name, value in arguments.items()})

    return run


for panel, commands in _PANELS.items():
    for command in commands:
        app.command(_name(command), rich_help_panel=panel)(_expanding_home(command))


def main() -> None:
    respect_cpu_quota()
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe has no room for most of Unicode
        sys.stdout.reconfigure(errors="backslashreplace")
    if not set(sys.argv[1:2]) & {_name(command) for commands in _PANELS.values() for command in commands}:
        from taxofit_app.cli import queries  # loads numpy, which no other command should wait for

        for name, command in queries.commands().items():
            app.command(name, rich_help_panel="Query")(command)
    try:
        app(prog_name="taxofit")
    except TaxofitError as error:
        from taxofit_app.cli.display import printable

        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: out of memory. Use --max-words, or a larger machine.")
