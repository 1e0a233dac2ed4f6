"""A transformer fitted to an ontology, beside sentence-transformers with an exact search: time, and right answers."""

import argparse
import csv
import os
import subprocess
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer, util

import taxofit
from benchmarks.cluster import TAXOFIT
from benchmarks.speed import report, timed
from taxofit.model import data_of
from taxofit.resources.hub import download

MENTIONS = 10_000


def read_table(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def hit_rates(found, wanted, ranks):
    hits = {k: [bool(set(ids[:k]) & right) for ids, right in zip(found, wanted, strict=True)] for k in ranks}
    return ", ".join(f"top {k} {np.mean(some):.3f}" for k, some in hits.items())


def cold_job(source, ontology, folder):
    command = [*TAXOFIT, "fit", f"hf:{source}", "--lexicon", ontology, "--out", folder / "model"]
    subprocess.run(command, env=os.environ | {"TAXOFIT_CACHE_DIR": str(folder / "cache")}, check=True)
    return taxofit.load(folder / "model")


def compare(arguments, folder):
    job_seconds, model = timed(lambda: cold_job(arguments.source, arguments.ontology, folder))
    concepts, peer = data_of(model).concepts, SentenceTransformer(str(download(arguments.source)), device="cpu")
    labels = concepts.graph.terms.words(concepts.label_terms.tolist())
    ids = [concepts.id(concept) for concept in concepts.label_concepts.tolist()]
    peer_seconds, label_vectors = timed(lambda: peer.encode(labels, convert_to_tensor=True))
    report(f"whole job / encoding {len(labels):,} labels", job_seconds, peer_seconds)

    def search(vectors, k):
        found = util.semantic_search(vectors, label_vectors, top_k=k, score_function=util.dot_score)
        return [list(dict.fromkeys(ids[hit["corpus_id"]] for hit in hits)) for hits in found]

    texts = []
    for path in arguments.mentions:
        rows = read_table(path)
        texts += (mentions := [row.get("text") or row["mention"] for row in rows])
        wanted = [{row["id"]} for row in rows]
        ours = [[link.id for link in links] for links in model.link_many(mentions)]
        theirs = search(peer.encode(mentions, convert_to_tensor=True), 50)
        print(f"{path.name}: {hit_rates(ours, wanted, (1, 5))}; refused {ours.count([])}")
        print(f"{path.name}, peer: {hit_rates(theirs, wanted, (1, 5))}")
    if arguments.leaves:
        rows = read_table(arguments.leaves)
        ours = [[parent.id for parent in model.place(row["text"], k=10)] for row in rows]
        print(f"{arguments.leaves.name}: {hit_rates(ours, [set(row['parents'].split('|')) for row in rows], (1, 10))}")
    print("the report's forecast:", model.report["concepts"])

    many = list(islice(cycle(texts), MENTIONS))
    encoding, vectors = timed(lambda: peer.encode(many, convert_to_tensor=True))
    report(f"encode {MENTIONS:,} texts", timed(lambda: model.encode(many))[0], encoding)
    report("link them", timed(lambda: model.link_many(many, 5))[0], encoding + timed(lambda: search(vectors, 5))[0])
    few = many[:300]
    for work, ours, theirs in (
        ("encode one by one", model.encode, peer.encode),
        (
            "link one by one",
            lambda text: model.link(text, 5),
            lambda text: search(peer.encode([text], convert_to_tensor=True), 5),
        ),
    ):
        seconds = [timed(lambda each=each: list(map(each, few)))[0] for each in (ours, theirs)]
        report(work, *(1000 * total / len(few) for total in seconds), unit="ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ontology")
    parser.add_argument("mentions", type=Path, nargs="+", help="TSV files with `text` and `id`, unseen by the fit")
    parser.add_argument("--leaves", type=Path, help="a TSV file with `text`, and `parents` joined by |")
    parser.add_argument("--source", default="sentence-transformers/all-MiniLM-L6-v2")
    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        compare(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
