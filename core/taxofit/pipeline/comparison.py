"""Fit many combinations of sources, methods and parameters, and gather their scores."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from xxhash import xxh3_64_hexdigest

from taxofit.errors import InputError
from taxofit.methods import METHODS
from taxofit.model import Model
from taxofit.pipeline.library import fit, local_job
from taxofit.store.folder import write_json
from taxofit.support.atomic import replacing

DEVELOPMENT_SETS = "simverb500", "ws353sim"


@dataclass
class Trial:
    """One row of a comparison: a setting, and its report for each seed."""

    source: str
    method: str
    params: dict[str, Any]
    reports: list[dict[str, Any]]

    def scores(self, benchmark: str) -> list[float]:
        found = (report["scores"].get(benchmark, {}).get("after") for report in self.reports)
        return [score for score in found if score is not None]

    def development_score(self) -> float:
        if not (scores := [score for name in DEVELOPMENT_SETS for score in self.scores(name)]):
            raise InputError(f"A grid is judged on {' and '.join(DEVELOPMENT_SETS)}, and neither could be scored.")
        return mean(scores)

    def cell(self, benchmark: str) -> str:
        scores = self.scores(benchmark)
        return "" if not scores else f"{mean(scores):.3f}" + (f" ± {stdev(scores):.3f}" if len(scores) > 1 else "")


def remembered_report(
    folder: Path,
    source: str,
    lexicons: list[str] | None,
    observe: Callable[[Model], dict[str, Any]] = lambda model: model.report,
    **options: Any,
) -> dict[str, Any]:
    """Fit, unless the folder has the report of this very job: the same spec on unchanged files."""
    spec, given = local_job(source, lexicons, options)
    stamps = {name: (file.path.stat().st_size, file.path.stat().st_mtime_ns) for name, file in given.items()}
    path = folder / f"{xxh3_64_hexdigest(json.dumps([spec.resolved(), stamps], sort_keys=True).encode())}.json"
    if not path.exists():
        report = observe(fit(source, lexicons, **options))
        with replacing(path) as draft:
            write_json(draft, report)
    return json.loads(path.read_bytes())


def run_trials(
    folder: Path,
    sources: Sequence[str],
    methods: Sequence[str],
    grid: dict[str, list[Any]],
    seeds: Sequence[int],
    on_run: Callable[[str, float], None],
    **options: Any,
) -> list[Trial]:
    """Each method takes the parameters that it has. Of a grid, the best on the development sets is kept."""
    parameters = {method: METHODS[method].model_fields if method in METHODS else {} for method in methods}
    if unknown := set(grid).difference(*parameters.values()):
        raise InputError(f"None of the methods {', '.join(methods)} has the parameter {min(unknown)!r}.")
    if any(len(values) > 1 for values in grid.values()):
        options["benchmarks"] = list(dict.fromkeys([*options["benchmarks"], *DEVELOPMENT_SETS]))
    lexicons = options.pop("lexicons", None)
    groups = []
    for source, method in product(sources, methods):
        names = [name for name in grid if name in parameters[method]]
        settings = product(*(grid[name] for name in names))
        groups.append([Trial(source, method, dict(zip(names, values, strict=True)), []) for values in settings])
    runs: list[tuple[Trial, dict[str, Any]]] = [
        (trial, {"method": trial.method, "params": trial.params, "seed": seed})
        for group in groups
        for trial in group
        for seed in seeds
    ]
    for trial, setting in runs:  # a mistake should show now, not hours in
        local_job(trial.source, lexicons, options | setting)
    for done, (trial, setting) in enumerate(runs):
        on_run(f"{Path(trial.source).name} {trial.method}", done / len(runs))
        trial.reports.append(remembered_report(folder, trial.source, lexicons, **options, **setting))
    return [max(group, key=Trial.development_score) if len(group) > 1 else group[0] for group in groups]


def tabulate(trials: list[Trial]) -> list[list[str]]:
    """A header, then a row for each trial, with the mean and the standard deviation over seeds."""
    benchmarks = list(dict.fromkeys(name for trial in trials for name in trial.reports[0]["scores"]))
    table = [["source", "method", "params", *benchmarks]]
    for trial in trials:
        params = " ".join(f"{name}={value}" for name, value in trial.params.items())
        table.append([trial.reports[0]["embeddings"]["name"], trial.method, params, *map(trial.cell, benchmarks)])
    return table
