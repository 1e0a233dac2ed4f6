"""Load benchmarks by name. Many in the catalogue come in formats of their own."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring

from taxofit.errors import InputError, UnavailableError
from taxofit.evaluation.benchmark_files import read_benchmark
from taxofit.evaluation.datasets import Dataset, Entry
from taxofit.resources.catalogue import catalogue, fetch
from taxofit.support.unpacking import UserFile


def load_benchmarks(names: Sequence[str], given: Mapping[str, Any]) -> tuple[list[Dataset], dict[str, str]]:
    """The datasets, and the reason for each that cannot be had. Downloads time out side by side."""

    def load(name: str) -> Dataset | str:
        try:
            return read_benchmark(given[name]) if name in given else _from_catalogue(name)
        except UnavailableError as error:
            return str(error)

    with ThreadPoolExecutor(max(len(names), 1)) as pool:
        loaded = dict(zip(names, pool.map(load, names), strict=True))
    datasets = [each for each in loaded.values() if isinstance(each, Dataset)]
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise InputError("Two benchmarks have the same file name, and a report could not tell them apart. Rename one.")
    return datasets, {name: reason for name, reason in loaded.items() if isinstance(reason, str)}


def _fields(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").lower().splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith(("#", "word1"))]


def _from_catalogue(name: str) -> Dataset:
    about, paths = catalogue()["benchmarks"][name], fetch("benchmarks", name)
    task, column = about["task"], about.get("column", 2)
    if task == "sentences" or "language" in about:
        return replace(read_benchmark(UserFile(paths[0], name)), task=task)
    if task == "choice":
        return Dataset(name, task, *_semantoneg(paths[0]))
    if task == "retrieval":
        pairs, documents = _cranfield(paths)
        return Dataset(name, task, pairs, documents=documents)
    files = [_fields(path) for path in paths]
    if task == "analogy":
        entries = ([Entry.of(row[0], "/".join(row[1:])) for row in rows] for rows in files)
        return Dataset(name, task, categories=dict(zip((path.name[:3] for path in paths), entries, strict=True)))
    rows = [row for each in files for row in each]
    if task == "direction":  # BLESS has many relations, and tags each word with its part of speech
        rows = [[row[0][:-2], row[3][:-2], row[2]] for row in rows if row[2] == "hyper"]
    gold = [float(row[column]) if task in ("similarity", "graded entailment") else row[column] for row in rows]
    return Dataset(name, task, [(row[0], row[1]) for row in rows], gold, len(files[0]) if len(files) > 1 else 0)


def _semantoneg(path: Path) -> tuple[list[tuple[str, str]], list[list[str]]]:
    """Each sentence with its paraphrase, and the wrong choices."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]
    return [(row["input"], row["sentences"].pop(row["label"])) for row in rows], [row["sentences"] for row in rows]


def _cranfield(paths: Sequence[Path]) -> tuple[list[tuple[str, str]], list[str]]:
    """Each query with each abstract that answers it, and all abstracts. Judgements number both by position."""
    abstracts, queries, judgements = (path.read_text(encoding="utf-8") for path in paths)
    documents = [" ".join(each.findtext("text", "").split()) for each in fromstring(f"<all>{abstracts}</all>")]
    asked = [" ".join(each.findtext("title", "").split()) for each in fromstring(queries)]
    judged = [list(map(int, line.split())) for line in judgements.splitlines() if line.strip()]
    pairs = [(asked[query - 1], documents[document - 1]) for query, _, document, grade in judged if grade > 0]
    return pairs, documents
