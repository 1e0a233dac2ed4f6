"""Build the vectors behind the quality tests and the benchmarks from spaCy's public `en_core_web_lg` 3.8.0.

python -m spacy download en_core_web_lg
python -m benchmarks.build_glove RESOURCE_DIR
"""

import argparse
from pathlib import Path

import numpy as np
import spacy

from taxofit.evaluation.loading import load_benchmarks
from taxofit.languages.english.wordnet import wordnet
from taxofit.resources.catalogue import catalogue

SMALL, LONGEST_WORD = 64_000, 40


def lower_case_rows(vocabulary):
    """One word for each row that a lower-case word has, frequent words first."""
    table, words = vocabulary.vectors, {}
    for key, row in table.key2row.items():  # these come in order of frequency, and the rows do not
        word = vocabulary.strings[key]
        if word == word.lower() and word.split() == [word] and len(word) <= LONGEST_WORD:
            words.setdefault(row, word)
    rows = [row for row in words if table.data[row].any()]
    return np.array([words[row] for row in rows]), table.data[rows]


def needed_words():
    datasets, missing = load_benchmarks(list(catalogue()["benchmarks"]), {})
    if missing:
        raise SystemExit("\n".join(missing.values()))
    return {term.lower() for term in wordnet().terms}.union(*(dataset.words() for dataset in datasets))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("resources", type=Path)
    parser.add_argument("--model", default="en_core_web_lg", help="spaCy's name for it, or its folder")
    arguments = parser.parse_args()
    words, vectors = lower_case_rows(spacy.load(arguments.model).vocab)
    kept = np.isin(words, list(needed_words()))
    kept[np.flatnonzero(~kept)[: SMALL - kept.sum()]] = True
    (folder := arguments.resources / "vectors").mkdir(parents=True, exist_ok=True)
    np.savez(folder / "glove-343k.npz", words=words, vectors=vectors)
    np.savez_compressed(folder / "glove-64k.npz", words=words[kept], vectors=vectors[kept].astype(np.float16))
    print(f"Wrote {len(words):,} and {kept.sum():,} words to {folder}.")
