"""The commands that read inputs and run jobs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from taxofit.choices import DEFAULT_METHOD, MethodName, Pooling
from taxofit.errors import InputError
from taxofit_app.cli import options
from taxofit_app.cli.display import follow, print_inputs, print_json, print_scores, print_table, progress_bar
from taxofit_app.cli.options import connect, given, one_of, parse_lexicons, parse_value, split_settings


def fit(
    embeddings: options.Embeddings,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder for the model.")] = None,
    lexicons: options.Lexicons = None,
    method: Annotated[str | None, Option(help=one_of(MethodName, DEFAULT_METHOD))] = None,
    settings: options.Parameters = None,
    seed: int | None = None,
    device: options.Device = None,
    benchmarks: options.Benchmarks = None,
    max_words: options.MaxWords = None,
    member: options.Member = None,
    language: options.Language = None,
    layer: Annotated[int | None, Option(help="`hf:` only: 0 is the input embeddings, -1 the last layer.")] = None,
    pooling: Annotated[str | None, Option(help=f"`hf:` only: {one_of(Pooling, 'auto')}")] = None,
    words: options.Words = None,
    sentences: options.Sentences = None,
    server: options.Server = None,
    alias: Annotated[str | None, Option(help="With --server: an alias for the model to take.")] = None,
    as_json: options.Json = False,
) -> None:
    """Retrofit embeddings to a lexicon."""
    if bool(out) == bool(server) or (alias and not server):
        raise InputError("Say where the model goes: either --out DIR, or --server URL with or without --alias.")
    spec = given(method=method, seed=seed, device=device, benchmarks=benchmarks, max_words=max_words, member=member)
    spec |= given(language=language, layer=layer, pooling=pooling, words=words, sentences=sentences, alias=alias)
    spec["params"] = {name: parse_value(value) for name, value in split_settings(settings).items()}
    if server:
        job = _run_remotely(server, embeddings, parse_lexicons(lexicons), spec)
        report = connect(server, job["model"]).report()
        where = f"{job['model']}, the default" if job["is_default"] else job["model"]
    else:
        from taxofit.pipeline import library

        with progress_bar() as show:
            model = library.fit(
                embeddings,
                parse_lexicons(lexicons),
                out=out,
                on_progress=lambda now: show(now.stage, now.progress),
                **spec,
            )
        report, where = model.report, f"in {out}, with its report in report.html"
    if as_json:
        return print_json(report)
    print_inputs(report)
    print()
    print_scores(report)
    print(f"\nThe model is {where}.")


def inspect(
    embeddings: options.Embeddings,
    lexicons: options.Lexicons = None,
    max_words: options.MaxWords = None,
    member: options.Member = None,
    language: options.Language = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write every missing term and conflict, as CSV.")] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Show what a fit would read, match, miss and find in conflict."""
    spec = given(max_words=max_words, member=member, language=language)
    if server:
        job = _run_remotely(server, embeddings, parse_lexicons(lexicons), spec | {"dry_run": True})
        report = job["result"] | {"findings": connect(server).call("GET", f"/jobs/{job['id']}/findings")}
    else:
        from taxofit.pipeline import library

        report = library.inspect(embeddings, parse_lexicons(lexicons), **spec)
    if out:
        from taxofit.constraints.findings import as_csv
        from taxofit.support.atomic import write_file

        write_file(out, [as_csv(report["findings"])])
    if as_json:
        return print_json(report)
    print_inputs(report)
    if count := len(report["findings"]):
        print(f"All {count:,} findings are in {out}." if out else f"`--out FILE` writes all {count:,} findings.")


def _run_remotely(server: str, embeddings: str, lexicons: list[Any] | None, fields: dict[str, Any]) -> Any:
    """Upload the sources that are local files, submit the job, and follow it."""
    from taxofit.pipeline.library import local_file
    from taxofit.pipeline.spec import JobSpec

    spec = JobSpec.parse(embeddings=embeddings, lexicons=lexicons, **fields)
    paths = {name: local_file(name).path for name in spec.files() if not name.startswith(("file:", "import:"))}
    with connect(server) as client:
        uploaded = {name: client.upload(path)["source"] for name, path in paths.items()}
        fields = spec.model_dump(exclude_unset=True, exclude_none=True)
        for key in fields.keys() & {"embeddings", "words", "sentences"}:
            fields[key] = uploaded.get(fields[key], fields[key])
        for key in fields.keys() & {"lexicons", "benchmarks"}:
            fields[key] = [
                each | {"source": uploaded.get(each["source"], each["source"])}
                if isinstance(each, dict)
                else uploaded.get(each, each)
                for each in fields[key]
            ]
        return follow(client, client.submit(**fields)["id"])


def compare(
    sources: Annotated[list[str], Argument(help="Vector files, catalogue names or `hf:ORG/MODEL`.")],
    methods: Annotated[list[str] | None, Option("--method", help="Repeatable. All but df-encoder if absent.")] = None,
    lexicons: options.Lexicons = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=A,B", help="Several values make a grid, judged on the development sets."),
    ] = None,
    seeds: Annotated[list[int] | None, Option("--seed", help="Repeatable. Scores are averaged over seeds.")] = None,
    benchmarks: options.Benchmarks = None,
    device: options.Device = None,
    max_words: options.MaxWords = None,
    words: options.Words = None,
    runs: Annotated[Path, Option(help="Keeps each run's report, so that a comparison resumes.")] = Path("taxofit-runs"),
    format: Literal["table", "markdown", "csv"] = "table",
    as_json: options.Json = False,
) -> None:
    """Fit each source with each method, and put the scores in one table."""
    from taxofit.choices import DEFAULT_BENCHMARKS
    from taxofit.evaluation.tables import as_csv, as_markdown
    from taxofit.methods import TABLE_METHODS
    from taxofit.pipeline.comparison import run_trials, tabulate

    grid = {name: list(map(parse_value, values.split(","))) for name, values in split_settings(settings).items()}
    spec = given(
        lexicons=parse_lexicons(lexicons),
        benchmarks=benchmarks or DEFAULT_BENCHMARKS,
        device=device,
        max_words=max_words,
        words=words,
    )
    with progress_bar() as show:
        trials = run_trials(runs, sources, methods or TABLE_METHODS, grid, seeds or [0], show, **spec)
    table = tabulate(trials)
    if as_json:
        print_json([vars(trial) for trial in trials])
    elif format == "table":
        print_table(table[0], table[1:])
    else:
        print((as_csv if format == "csv" else as_markdown)(table), end="")
