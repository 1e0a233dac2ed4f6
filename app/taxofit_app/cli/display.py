"""Tables and progress bars for people."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from taxofit.errors import InputError

if TYPE_CHECKING:
    from taxofit_app.client import Client
    from taxofit_app.schemas import Job


def printable(text: str) -> str:
    """A word from a file must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        if isinstance(value, float) or type(value) is int:
            return Text(f"{value:.3f}" if isinstance(value, float) else f"{value:,}", justify="right")
        return Text(
            printable(", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value))
        )

    table = Table(
        *(Column(cell(name), overflow="fold") for name in header), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


def print_scores(report: dict[str, Any]) -> None:
    if rows := list(_score_rows(report)):
        print_table(["benchmark", "measure", "before", "after", "coverage"], rows)
    for remark in _remarks(report):
        print(printable(remark))
    if missing := report["missing_benchmarks"]:
        print(f"\nNot scored, since they could not be fetched: {', '.join(missing)}.")


def _score_rows(report: dict[str, Any]) -> Iterator[list[Any]]:
    for task, score in report.get("concepts", {}).items():
        for rank, after in score["after"].items():
            measure = rank.replace("_", " ")
            yield [f"{task} unseen labels", measure, score["before"][rank], after, f"{score['labels']} labels"]
    for kind, gain in report.get("encoder", {}).get("gains", {}).items():
        before, after = gain["before"]["right"], gain["after"]["right"]
        yield [f"{kind} contrasts", "accuracy", before, after, f"{gain['sentences']} texts"]
    for name, score in report["scores"].items():
        yield [name, score["metric"], score["before"], score["after"], f"{score['coverage']:.0%}"]
    for name, score in report.get("held_out", {}).items():
        yield [f"held-out {name}", "", score["before"], score["after"], f"{score['pairs']} pairs"]


def _remarks(report: dict[str, Any]) -> Iterator[str]:
    for name, score in report["scores"].items():
        if "transformer" in score:
            yield f"The transformer itself, which reads word order, scores {score['transformer']:.3f} on {name}."
    if encoder := report.get("encoder"):
        for name, drift in encoder["drift"].items():
            yield f"Held-out sentences ({name}): {drift['neighbours_changed']:.0%} of their ten nearest changed."
        if encoder["recompute_stored_vectors"]:
            yield "Vectors that you stored from the source must be computed again."
    left_out: dict[str, list[str]] = {}
    for name, score in (report["scores"] | report.get("held_out", {})).items():
        if "left_out" in score:
            left_out.setdefault(score["left_out"], []).append(name)
    for reason, names in left_out.items():
        yield f"Left out: {', '.join(names)}. {reason}"


def print_inputs(report: dict[str, Any]) -> None:
    embeddings = report["embeddings"]
    lines = [f"{embeddings['name']}: {embeddings['words']:,} words, {embeddings['dimensions']} dimensions"]
    lines += [f"  {note}" for note in embeddings["notes"]]
    for lexicon in report["lexicons"]:
        pairs = ", ".join(f"{count:,} {name}" for name, count in lexicon["pairs"].items() if count) or "no"
        lines.append(f"{lexicon['name']}: {lexicon['matched']:,} of {lexicon['terms']:,} terms matched; {pairs} pairs")
        lines += [f"  read as {_as_options(lexicon['read_as'])}"] if lexicon.get("read_as") else []
        lines += [f"  {note}" for note in lexicon["notes"]] + _examples(lexicon)
    lines += _examples(report["constraints"], "conflicts between lexicons")
    print("\n".join(map(printable, lines)))


def _as_options(read_as: dict[str, Any]) -> str:
    """As `--lexicon` takes them."""
    spelled = read_as | {"thesaurus": str(read_as["thesaurus"]).lower()}
    if "columns" in read_as:
        spelled["columns"] = "+".join(map(":".join, read_as["columns"].items()))
    return ",".join(f"{name}={value}" for name, value in spelled.items())


def _examples(part: dict[str, Any], conflicts: str = "  conflicts") -> list[str]:
    labels = {
        "composed": "  composed from their words",
        "missing": "  missing",
        "lookalikes": "  left out, as spelled like an ordinary word",
        "conflicts": conflicts,
    }
    return [
        f"{label}: {part[key]:,}, such as {part[f'{key}_examples'][:4]}"
        for key, label in labels.items()
        if part.get(key)
    ]


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """On standard error. In a log, where a bar cannot move, each stage gets a line."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console, told = Console(stderr=True), set()
    columns = (
        TextColumn("{task.description:<12}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=1)

        def show(stage: str, share: float) -> None:
            bar.update(task, description=stage, completed=share)
            if not console.is_terminal and stage not in told:
                told.add(stage)
                console.print(f"{share:4.0%} {stage}", markup=False, highlight=False)

        yield show


def follow(client: Client, id: str) -> Job:
    """Show a server's job until it ends, and raise unless it succeeds."""
    with progress_bar() as show:
        for job in client.watch(id):
            show(job["stage"] or job["state"], job["progress"])
    if job["state"] != "succeeded":
        raise InputError(job["error"] or f"Job {id} was {job['state']}.")
    return job
