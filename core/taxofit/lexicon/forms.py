"""Find the words of a vocabulary that are another word inflected or respelled."""

from typing import NamedTuple

import numpy as np

from taxofit.arrays import Floats, Ints, pair_cosines, run_starts
from taxofit.lexicon.english import plural
from taxofit.lexicon.wordnet import inflected_forms, ordinary_words, tagged_counts, wordnet
from taxofit.vectors.vocabulary import MISSING, Vocabulary

_USES_PER_FORM = 0.25  # of a lemma's occurrences, roughly
# Cosines between which a form goes from being a stranger to its lemma (`rose`, `rise`) to following it.
_INFLECTED = 0.15, 0.35
_ALSO_A_LEMMA = 0.35, 0.6


class FormLinks(NamedTuple):
    rows: Ints
    lemmas: Ints
    shares: Floats  # how far the row is a form of the lemma, and not a word of its own

    @classmethod
    def none(cls) -> "FormLinks":
        return cls(np.empty(0, int), np.empty(0, int), np.empty(0, np.float32))

    def lemma_of_each(self, size: int) -> Ints:
        """For every row, the lemma that it is mostly a form of, or itself."""
        lemmas = np.arange(size)
        lemmas[self.rows[self.shares > 0.5]] = self.lemmas[self.shares > 0.5]
        # A lemma that is a form in its turn (`findings`, `finding`) stands for itself, so lookups end.
        leaders = np.unique(self.lemmas[self.shares > 0.5])
        lemmas[leaders] = leaders
        return lemmas


def find_forms(vocabulary: Vocabulary, vectors: Floats, constrained: Ints, own: Ints, english: bool) -> FormLinks:
    """Link each form to one lemma. The words of a user's `own` pairs always stand for themselves."""
    found = _inflections(vocabulary, vectors, own) if english else FormLinks.none()
    leaders = np.concatenate([constrained, found.rows[found.shares > 0.5]])
    lemmas = np.concatenate([constrained, found.lemmas[found.shares > 0.5]])
    leader, rows = vocabulary.respellings(leaders)
    shares = np.interp(pair_cosines(vectors, rows, leaders[leader]), _ALSO_A_LEMMA, (0, 1)) * ~np.isin(rows, leaders)
    rows, lemmas, shares = np.r_[found.rows, rows], np.r_[found.lemmas, lemmas[leader]], np.r_[found.shares, shares]

    order = np.lexsort((-shares, rows))
    order = order[(shares[order] > 0) & (rows[order] != lemmas[order]) & ~np.isin(rows[order], own)]
    best = order[run_starts(rows[order])]
    return FormLinks(rows[best], lemmas[best], shares[best].astype(np.float32))


def _inflections(vocabulary: Vocabulary, vectors: Floats, own: Ints) -> FormLinks:
    forms = inflected_forms()
    term_rows = vocabulary.find_exact(wordnet().terms)
    jargon = [word for word in vocabulary.words(own.tolist()) if word not in ordinary_words()]
    rows = vocabulary.find_exact([*forms.words, *map(plural, jargon)])
    lemmas = np.concatenate([term_rows[forms.lemmas], vocabulary.find_exact(jargon)])
    uses = np.concatenate([forms.counts, np.zeros(len(jargon))])
    known = (rows != MISSING) & (lemmas != MISSING)
    rows, lemmas, uses = rows[known], lemmas[known], _USES_PER_FORM * uses[known] + 0.5

    # `building` is mostly a noun of its own, `said` mostly a form of `say`: SemCor's counts tell which.
    own_uses = np.zeros(len(vocabulary))
    own_uses[term_rows[term_rows != MISSING]] = tagged_counts()[term_rows != MISSING] + 0.5
    cosines = pair_cosines(vectors, rows, lemmas)
    belief = np.where(own_uses[rows], np.interp(cosines, _ALSO_A_LEMMA, (0, 1)), np.interp(cosines, _INFLECTED, (0, 1)))
    # The last factor breaks ties between lemmas: `leaves` follows the one that it is nearer to.
    return FormLinks(rows, lemmas, belief * uses / (uses + own_uses[rows]) * (0.999 + 0.001 * cosines))
