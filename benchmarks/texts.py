"""Texts to vectors: over HTTP beside sentence-transformers behind FastAPI, and in the library beside model2vec."""

import argparse
import json
import os
import sys
from pathlib import Path
from random import Random

import psutil

import taxofit
from benchmarks.cluster import Cluster, free_port
from benchmarks.serving import load
from benchmarks.speed import report, timed
from taxofit.languages.english.wordnet import definitions
from taxofit.pipeline.spec import hub_model
from taxofit.resources.hub import download

CLIENTS = 16


def over_http(model, cluster, sentences):
    bodies = [json.dumps({"input": sentence}) for sentence in sentences[:20_000]]
    port, source = free_port(), download(*hub_model(model.report["spec"]["embeddings"]))
    command = [sys.executable, "-m", "uvicorn", "benchmarks.peer_encoder:app", "--no-access-log", "--port", port]
    cluster.start(command, port, env=os.environ | {"MODEL": str(source)})
    cluster.publish(model.folder)
    rates = []
    for url in cluster.api().url, f"http://127.0.0.1:{port}":
        load(url, bodies, cluster.folder, "/v1/embeddings", CLIENTS)
        rates.append(load(url, bodies, cluster.folder, "/v1/embeddings", CLIENTS)[0])
    report(f"/v1/embeddings, {CLIENTS} clients", *(1000 / rate for rate in rates), "ms")
    server = cluster.api("--workers", 2)
    load(server.url, bodies, cluster.folder, "/v1/embeddings", CLIENTS)
    usage = [child.memory_info() for child in psutil.Process(server.process.pid).children()]
    print(f"a worker's own memory: {max(memory.rss - memory.shared for memory in usage) / 2**20:.0f} MB")


def in_the_library(model, folder, sentences):
    from model2vec import StaticModel

    model.export(folder, "model2vec")
    sides = model.encode, StaticModel.from_pretrained(folder).encode
    report(f"encode {len(sentences):,} sentences", *(min(timed(lambda: f(sentences))[0] for _ in "ab") for f in sides))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__ + " Needs `wrk`.")
    parser.add_argument("model", type=Path, help="the folder of a model from an hf: source")
    model = taxofit.load(parser.parse_args().model)
    sentences = Random(0).sample(sorted(set(definitions())), 100_000)
    with Cluster() as cluster:
        over_http(model, cluster, sentences)
        if model.report["method"] != "df-encoder":
            in_the_library(model, cluster.folder / "export", sentences)
