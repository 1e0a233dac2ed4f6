"""The bundled WordNet 3.0, compiled on first use and cached."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from taxofit.languages.english.words import FUNCTION_WORDS
from taxofit.lexicon.lexicon import Lexicon
from taxofit.resources.cache import cached
from taxofit.support.arrays import Ints, run_starts

_CACHE_NAME = "wordnet-3.0-v5.npz"  # renumber when the compiler's output changes


class Forms(NamedTuple):
    """Inflected forms. One that has several lemmas is listed for each, the likeliest first."""

    words: list[str]
    lemmas: Ints  # places in the lexicon's terms
    counts: Ints  # of the lemma in SemCor, in the part of speech that has this form


@cache
def _arrays() -> dict[str, NDArray[Any]]:
    def build(draft: Path) -> None:
        from taxofit.languages.english.wordnet_compiler import compile_wordnet

        with draft.open("wb") as stream:
            np.savez(stream, **compile_wordnet())

    with np.load(cached(_CACHE_NAME, build)) as archive:
        return dict(archive)


def _lines(name: str) -> list[str]:
    return _arrays()[name].tobytes().decode().split("\n")


@cache
def wordnet() -> Lexicon:
    """Its terms come in order of frequency."""
    arrays = _arrays()
    term, concept, count, rank = arrays["senses"].T
    # Most senses were never tagged in SemCor. For those, WordNet's own order is the only evidence.
    usage = count + 1 / rank
    commonest = np.zeros(term.max() + 1)
    np.maximum.at(commonest, term, usage)
    senses = sparse.csr_array(((usage / commonest[term]).astype(np.float32), (term, concept)))
    links = arrays["links"].copy()
    links["salience"] = 0  # the senses give it
    preferred, glosses = term[run_starts(concept)], arrays["glosses"]
    lexicon = Lexicon(
        "wordnet", _lines("terms"), links, senses, arrays["concept_links"], preferred, glosses, is_dictionary=True
    )
    lexicon.ids = _lines("ids")
    return lexicon


@cache
def definitions() -> list[str]:
    return _lines("definitions")


@cache
def examples() -> list[list[str]]:
    """For each concept, sentences that use its words."""
    return [line.split("\t") if line else [] for line in _lines("examples")]


@cache
def inflected_forms() -> Forms:
    return Forms(_lines("forms"), *_arrays()["form_lemmas"].T)


def tagged_counts() -> Ints:
    """How often each term is tagged in SemCor."""
    term, _, count, _ = _arrays()["senses"].T
    return np.bincount(term, count).astype(int)


def synset_counts() -> Ints:
    """How often each concept is tagged in SemCor."""
    _, concept, count, _ = _arrays()["senses"].T
    return np.bincount(concept, count).astype(int)


@cache
def ordinary_words() -> frozenset[str]:
    """The lower-case words of English, inflected forms included."""
    return frozenset(filter(str.islower, wordnet().terms)).union(inflected_forms().words, FUNCTION_WORDS)
