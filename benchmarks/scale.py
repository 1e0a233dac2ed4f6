"""Time and peak memory of whole jobs as the vocabulary, or a user's hierarchy, grows."""

import argparse
import json
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import taxofit
from benchmarks.cluster import TAXOFIT
from taxofit.support.arrays import blocks
from taxofit.vectors.writing import binary_chunks


def write_vectors(path, seed_table, size):
    """The seed table's own rows, then noisy blends of them, which keep the shape of real vectors."""
    words, vectors, random = seed_table.words[:size], seed_table.vectors[:size], np.random.default_rng(0)

    def generated():
        yield words, vectors
        for block in blocks(size - len(words)):
            a, b = vectors[random.integers(len(words), size=(2, block.stop - block.start))]
            yield (
                [f"w{row}" for row in range(block.start, block.stop)],
                a + 0.5 * b + 0.1 * random.standard_normal(a.shape, np.float32),
            )

    with path.open("wb") as stream:
        stream.write(b"%d %d\n" % (size, vectors.shape[1]))
        stream.writelines(binary_chunks(generated()))


def write_hierarchy(path, words, levels=20):
    """Levels of equal width, each term under a random one of the level above."""
    width, random = len(words) // levels, np.random.default_rng(0)
    parents = (np.arange(width, len(words)) // width - 1) * width + random.integers(width, size=len(words) - width)
    path.write_text(
        "".join(f"{words[child]}\t{words[parent]}\thypernym\n" for child, parent in enumerate(parents, width))
    )


def write_ontology(path, words, size):
    """Each concept has two labels of three words, which share some with each other and with its parent's name."""
    random, names = np.random.default_rng(0), []
    with path.open("w") as stream:
        for concept, (first, second, other) in enumerate(random.choice(words, (size, 3)).tolist()):
            parent = int(random.integers(concept // 8, concept // 4 + 1))
            names.append(second)
            stream.write(f"[Term]\nid: X:{concept}\nname: {first} {second} {names[parent]}\n")
            stream.write(f'synonym: "{other} {second} {names[parent]}" EXACT []\nis_a: X:{parent}\n\n')


def measure(label, out, *arguments):
    """Memory is the peak of the job's processes together, with shared pages counted once."""
    start, peak = time.monotonic(), 0
    job = psutil.Popen(
        [*TAXOFIT, "fit", *arguments, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while job.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(part.memory_full_info().pss for part in [job, *job.children(recursive=True)]))
        time.sleep(0.5)
    report = json.loads((out / "report.json").read_text())
    pairs, direction = sum(report["constraints"]["used"].values()), report["held_out"]["hypernym_direction"]["after"]
    print(f"{label}: {time.monotonic() - start:.0f} s, {peak / 1e9:.2f} GB, {pairs:,} pairs, direction {direction}")
    print(f"  {report['seconds']} {report['indexes']}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", help="real vectors to grow from")
    parser.add_argument("--words", type=int, nargs="*", default=[300_000, 3_000_000])
    parser.add_argument("--terms", type=int, nargs="*", default=[25_000, 100_000])
    parser.add_argument("--concepts", type=int, nargs="*", default=[20_000, 200_000])
    parser.add_argument("--keep", type=Path, help="a folder to leave the models in")
    arguments = parser.parse_args()
    table = taxofit.read_embeddings(arguments.vectors)
    with tempfile.TemporaryDirectory() as scratch:
        vectors, hierarchy = Path(scratch, "vectors"), Path(scratch, "is-a.tsv")
        models = arguments.keep or Path(scratch)
        for size in arguments.words:
            write_vectors(vectors, table, size)
            measure(f"{size:,} words", models / f"words-{size}", vectors)
        for size in arguments.terms:
            terms = taxofit.Embeddings(
                [f"t{row}" for row in range(size)], np.resize(table.vectors, (size, table.vectors.shape[1]))
            )
            write_vectors(vectors, terms, size)
            write_hierarchy(hierarchy, terms.words)
            measure(f"{size:,} terms", models / f"terms-{size}", vectors, "--lexicon", hierarchy)
        for size in arguments.concepts:
            write_ontology(hierarchy, table.words[200:20_000], size)
            measure(f"{size:,} concepts", out := models / f"concepts-{size}", arguments.vectors, "--lexicon", hierarchy)
            model, start = taxofit.load(out), time.monotonic()
            for first, second in zip(table.words[200:400], table.words[400:600], strict=True):
                model.link(f"{first} {second}")
            print(f"  one link: {(time.monotonic() - start) * 5:.1f} ms")
