"""The library beside its peers, on a vector file of your choice."""

import argparse
import subprocess
import tempfile
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import numpy as np
from gensim.models import KeyedVectors

import taxofit
from benchmarks.cluster import TAXOFIT
from benchmarks.engine import print_race, race
from taxofit.constraints.building import build_constraints
from taxofit.constraints.expansion import senses_by_row
from taxofit.constraints.matching import match_terms
from taxofit.evaluation.correlation import spearman
from taxofit.evaluation.loading import load_benchmarks
from taxofit.languages import ENGLISH
from taxofit.languages.english.wordnet import wordnet
from taxofit.lexicon.pairs import ends, only
from taxofit.lexicon.relations import Relation
from taxofit.methods import METHODS
from taxofit.model import data_of
from taxofit.support.arrays import blocks, cosine, pair_cosines
from taxofit.training.device import choose_device


def timed(action):
    start = perf_counter()
    result = action()
    return perf_counter() - start, result


def report(work, ours, theirs, unit="s", note=""):
    print(
        f"{work:34} taxofit {ours:9.3f} {unit}   peer {theirs:9.3f} {unit}   {theirs / ours:7.1f}x  {note}", flush=True
    )


def as_gensim(words, vectors):
    peer = KeyedVectors(vectors.shape[1])
    peer.add_vectors(words, vectors)
    return peer


def fitting(source, folder):
    """`df` on WordNet against plain PyTorch, and a whole default job against that training alone."""
    embeddings, method = taxofit.read_embeddings(source), METHODS["df"]()
    constraint_set = build_constraints([wordnet()], embeddings, ENGLISH, add_phrases=False)
    plan = method.plan(constraint_set.constraints[method.selects(constraint_set.constraints)], embeddings.vectors, 0)

    def benchmark_scores(table):
        scores = []
        for dataset in load_benchmarks(["simverb500", "ws353sim", "simlex999", "simverb3000", "men"], {})[0]:
            rows = np.array([constraint_set.vocabulary.find_all(pair) for pair in dataset.pairs])
            known = rows.min(axis=1) >= 0
            scores.append(
                f"{dataset.name} {spearman(pair_cosines(table, *rows[known].T), np.array(dataset.gold)[known]):.3f}"
            )
        return ", ".join(scores)

    results = race(embeddings.vectors, plan, choose_device())
    print_race(results, plan, benchmark_scores)
    whole, _ = timed(
        lambda: subprocess.run([*TAXOFIT, "fit", source, "--out", folder / "job"], check=True, capture_output=True)
    )
    report("whole default job", whole, results["plain PyTorch"][1])


def margins(source, folder):
    """NLTK gets a sample, with its synsets already loaded."""
    from taxofit.languages.english.wordnet_compiler import open_wordnet

    lexicon = wordnet()
    constraint_set = build_constraints([lexicon], taxofit.read_embeddings(source), ENGLISH, add_phrases=False)
    senses = senses_by_row(
        lexicon.senses, match_terms(lexicon, constraint_set.vocabulary, ENGLISH).rows, len(constraint_set.vocabulary)
    )
    pairs = ends(only(constraint_set.constraints, Relation.SYNONYM, Relation.ANTONYM, Relation.HYPERNYM))
    ours, _ = timed(lambda: lexicon.taxonomy.wu_palmer(senses, *pairs.T))
    with open_wordnet() as reader:
        sample = [
            [reader.synsets(constraint_set.vocabulary[row]) for row in pair] for pair in pairs[:: len(pairs) // 1000]
        ]
        theirs, _ = timed(
            lambda: [a.wup_similarity(b) for x, y in sample for a, b in product(x, y) if a.pos() == b.pos()]
        )
    report("Wu-Palmer, a pair of words", ours / len(pairs) * 1e6, theirs / len(sample) * 1e6, "µs")


def files(source, folder):
    model = taxofit.fit(source, [], method="none", benchmarks=[])
    peer = as_gensim(model.words, data_of(model).original.vectors)
    for kind, format in {"text": "word2vec", "binary": "word2vec-binary"}.items():
        binary, path = kind == "binary", folder / kind
        theirs, _ = timed(lambda: peer.save_word2vec_format(path, binary=binary))
        report(f"writing {kind}", timed(lambda: model.export(folder / "ours", format))[0], theirs)
        theirs, _ = timed(lambda: KeyedVectors.load_word2vec_format(path, binary=binary))
        report(f"reading {kind}", timed(lambda: taxofit.read_embeddings(path))[0], theirs)


def search(source, folder):
    """`source` may be a model folder. Words are drawn evenly, so most are rare, which is the hard case."""
    model = taxofit.load(source) if source.is_dir() else taxofit.fit(source, benchmarks=[])
    peer, random = as_gensim(model.words, data_of(model).fitted.vectors), np.random.default_rng(7)
    for pool, size in {"any word": len(model.words), "common words": 30_000}.items():
        asked = [data_of(model).vocabulary.words(rows) for rows in random.integers(size, size=(1200, 3))]
        for name, (ask, ask_peer) in {
            "neighbours": (lambda q, **how: model.neighbors(q[0], **how), lambda q: peer.most_similar(q[0])),
            "3CosAdd": (
                lambda q, **how: model.analogy(*q, method="3cosadd", **how),
                lambda q: peer.most_similar(q[1:], q[:1]),
            ),
            "default analogy": (lambda q, **how: model.analogy(*q, **how), lambda q: peer.most_similar(q[1:], q[:1])),
        }.items():
            # The sides take turns, on new words each time, so that a slow spell of the machine slows both.
            times, found = [], []
            for turn in blocks(len(asked), 200):
                time.sleep(0.3)  # the peer's BLAS threads spin for a while after its last call
                ours, answers = timed(lambda: list(map(ask, asked[turn])))
                times.append((ours / len(answers), timed(lambda: list(map(ask_peer, asked[turn][:20])))[0] / 20))
                found += answers
            exact = [ask(question, exact=True) for question in asked[:600]]
            recall = np.mean(
                [one.score >= true[-1].score - 1e-5 for some, true in zip(found, exact, strict=False) for one in some]
            )
            report(f"{name}, {pool}", *1000 * np.median(times, axis=0), "ms", f"recall@10 {recall:.4f}")


def graphs(source, folder):
    """Neighbours beside hnswlib and usearch, each at the least effort that reaches a recall of 0.995."""
    import hnswlib
    from usearch.index import Index

    model = taxofit.load(source) if source.is_dir() else taxofit.fit(source, benchmarks=[])
    space = data_of(model).fitted
    vectors, rows = space.directions(slice(None)), np.random.default_rng(7).integers(len(space.vectors), size=300)
    words, cutoffs = data_of(model).vocabulary.words(rows), np.partition(vectors[rows] @ vectors.T, -11)[:, -11] - 1e-5
    hnsw, compact = hnswlib.Index("ip", vectors.shape[1]), Index(ndim=vectors.shape[1], metric="cos")
    hnsw.init_index(len(vectors))
    peers = {
        "hnswlib": (hnsw.add_items, hnsw.set_ef, lambda query: hnsw.knn_query(query, 11)[0][0]),
        "usearch": (
            partial(compact.add, None),
            partial(setattr, compact, "expansion_search"),
            lambda query: compact.search(query, 11).keys,
        ),
    }
    for name, (build, set_effort, ask) in peers.items():
        built = timed(lambda: build(vectors))[0]
        for effort in 32 * np.sqrt(2) ** np.arange(17):
            set_effort(int(effort))
            theirs, found = timed(lambda: list(map(ask, vectors[rows])))
            recall = np.mean(np.vecdot(vectors[np.array(found)], vectors[rows, None]) >= cutoffs[:, None])
            if recall >= 0.995:
                break
        ours = timed(lambda: list(map(model.neighbors, words)))[0]
        note = f"effort {effort:.0f}, recall {recall:.4f}, built in {built:.0f} s"
        report(f"neighbours, beside {name}", 1000 * ours / len(rows), 1000 * theirs / len(rows), "ms", note)


def transformer(source, folder):
    """Needs sentence-transformers."""
    from sentence_transformers import SentenceTransformer

    from taxofit.resources.hub import download
    from taxofit.training.transformers.transformer import Transformer

    name, words = "sentence-transformers/all-MiniLM-L6-v2", taxofit.read_embeddings(source).words
    words = words[:: len(words) // 8000]
    files = download(name)
    encoder, peer = Transformer(name, files, choose_device()), SentenceTransformer(str(files))
    peer.encode(words[:100])
    for kind, texts in {"words": words, "sentences": ENGLISH.sentences()[::25]}.items():
        (ours, found), (theirs, expected) = (timed(lambda: embed(texts)) for embed in (encoder.embed, peer.encode))
        report(f"transformer, {len(texts):,} {kind}", ours, theirs, note=f"cosine {cosine(found, expected).min():.4f}")


if __name__ == "__main__":
    works = {work.__name__: work for work in (fitting, margins, files, search, graphs, transformer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("works", nargs="+", choices=works)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.works:
        with tempfile.TemporaryDirectory() as scratch:
            works[name](arguments.vectors, Path(scratch))
