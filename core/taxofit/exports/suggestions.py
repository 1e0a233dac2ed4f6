"""A table of the pairs that a person should read before they become rules. Once edited, it is a lexicon."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

import numpy as np

from taxofit.exports.candidates import Candidate, SearchTerms, dictionary_pairs
from taxofit.exports.options import Export, Output
from taxofit.exports.synonym_rules import grouped, is_analysable
from taxofit.exports.vetting import Doubt, Vetting
from taxofit.lexicon.formats.review_table import Suggestion, review_table
from taxofit.lexicon.relations import Relation
from taxofit.queries.neighbors import first_allowed
from taxofit.queries.user_pairs import user_pairs
from taxofit.store.data import ModelData
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import fold

_FREQUENT = 10_000  # with no terms, neighbours are sought among this many first words and the user's own
_NEIGHBORS_PER_SUGGESTION = 3  # a word's nearest are mostly its own forms and what a lexicon states
# Such words lie near others of their class, which they cannot stand for: `seven` and `nine`, `friday` and `monday`.
_NEVER_GUESSED = {Doubt.OFFENSIVE, Doubt.NUMBER, Doubt.SHORT, Doubt.FUNCTION_WORD, Doubt.NAME}


def write(data: ModelData, export: Export) -> Output:
    return Output([review_table(suggest(data, export))])


def suggest(data: ModelData, export: Export) -> list[Suggestion]:
    terms, vetting = SearchTerms(data, export.terms), Vetting(data)
    stated = dictionary_pairs(data, export, terms, vetting)
    doubtful = [pair for pair in stated if pair.doubt not in (Doubt.NONE, Doubt.OFFENSIVE)]
    guessed = _neighbors(data, export, _searched(data, export, terms), vetting)

    # A row of the table works both ways, so each pair is listed once, and none that is settled already.
    is_settled = _settled_by_user(data)
    seen = {_key(terms, pair) for pair in stated if not pair.doubt}
    counts: Counter[int] = Counter()
    suggestions = []
    for pair in sorted([*doubtful, *guessed], key=lambda pair: (pair.relation == Relation.UNSTATED, -pair.score)):
        word, other = terms.spellings(pair.row)[0], terms.spellings(pair.other)[0]
        key = _key(terms, pair)
        is_new = key not in seen and len(key) == 2 and not is_settled(*key)
        if is_new and counts[pair.row] < export.k and all(map(is_analysable, key)):
            seen.add(key)
            counts[pair.row] += 1
            relation = "hyponym" if pair.relation == Relation.HYPONYM else "synonym"
            source = "vectors" if pair.relation == Relation.UNSTATED else "dictionary"
            suggestions.append(Suggestion(word, other, relation, pair.score, source, pair.doubt))
    return sorted(suggestions, key=lambda suggestion: -suggestion.score)


def _settled_by_user(data: ModelData) -> Callable[[str, str], bool]:
    """Whether the user has ruled on two folded terms, in either order."""
    folded = cache(fold)
    pairs = chain.from_iterable(
        user_pairs(data, each) for each in (Relation.SYNONYM, Relation.ANTONYM, Relation.FORBIDDEN)
    )
    partners: dict[str, set[str]] = defaultdict(set)
    for term, others in grouped(pairs).items():
        partners[folded(term)].update(map(folded, others))
    return lambda term, other: other in partners[term] or term in partners[other]


def _key(terms: SearchTerms, pair: Candidate) -> frozenset[str]:
    return frozenset(fold(terms.spellings(row)[0]) for row in (pair.row, pair.other))


def _searched(data: ModelData, export: Export, terms: SearchTerms) -> Ints:
    if export.terms is not None:
        return np.flatnonzero(terms.allowed)
    relatives = data.relatives
    return np.union1d(np.arange(min(_FREQUENT, len(data.vocabulary))), relatives.rows[relatives.from_user])


def _neighbors(data: ModelData, export: Export, rows: Ints, vetting: Vetting) -> Iterator[Candidate]:
    """The near pairs that no lexicon relates."""
    rows = rows[[vetting.word_doubt(row) not in _NEVER_GUESSED for row in rows.tolist()]]
    count = max(1, _NEIGHBORS_PER_SUGGESTION * export.k)
    for row, rankings in zip(rows.tolist(), data.space(export.space).rankings_of_each(rows, count), strict=True):
        others, scores, relations = first_allowed(data.relatives, row, count, rankings)
        near = (relations == Relation.UNSTATED) & (scores >= export.min_score)
        for other, score in zip(others[near].tolist(), scores[near].tolist(), strict=True):
            yield Candidate(row, other, Relation.UNSTATED, min(score, 1), Doubt.NONE)
