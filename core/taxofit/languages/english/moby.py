"""Grady Ward's Moby Thesaurus II: for each of 30,000 words, a long list of loosely related ones."""

import numpy as np
from scipy import sparse

from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.pairs import make_pairs
from taxofit.lexicon.relations import Relation
from taxofit.resources.catalogue import fetch

# Its lists are so loose that a pair counts for little, and only if the vectors see something in it too.
_SALIENCE, _LEAST_COSINE = 0.0005, 0.25


def parse_moby(text: str) -> Lexicon:
    """Only pairs in which each word lists the other are kept."""
    lines = [line.split(",") for line in text.splitlines() if line]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(line[0] for line in lines))}
    listed = [(numbers[word], numbers[other]) for word, *others in lines for other in others if other in numbers]
    lists = sparse.csr_array((np.ones(len(listed), bool), np.transpose(listed)), shape=(len(numbers),) * 2)
    first, second = sparse.triu(lists.multiply(lists.T), 1).nonzero()
    lexicon = Lexicon.from_links("moby", list(numbers), make_pairs(first, second, Relation.SYNONYM)).as_thesaurus()
    lexicon.links["salience"], lexicon.least_cosine = _SALIENCE, _LEAST_COSINE
    return lexicon


def moby() -> Lexicon:
    return parse_moby(fetch("lexicons", "moby")[0].read_text(encoding="utf-8"))
