"""Query expansion rules for a search engine: all of the user's own, and a dictionary's where they are safe."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from operator import attrgetter, itemgetter

import numpy as np

from taxofit.constraints.relatives import Relatives, opposed
from taxofit.exports.candidates import SearchTerms, dictionary_pairs
from taxofit.exports.options import Export
from taxofit.exports.vetting import Vetting
from taxofit.lexicon.relations import Relation
from taxofit.queries.user_pairs import user_pairs
from taxofit.store.data import ModelData
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING, fold

Expansions = dict[str, list[str]]  # for each term, the others that a query for it should also find

_FACES_AND_THINGS = re.compile("[\U0001f330-\U0001f393\U0001f400-\U0001f4fd\U0001f600-\U0001f64f]")
_EXAMPLES = 10

log = logging.getLogger(__name__)


def synonym_rules(data: ModelData, export: Export) -> Expansions:
    terms, rules = SearchTerms(data, export.terms), _own_rules(data, export.hyponyms)
    safe = [pair for pair in dictionary_pairs(data, export, terms, Vetting(data)) if not pair.doubt]
    for row, pairs in groupby(safe, attrgetter("row")):
        candidates = np.array([pair.other for pair in pairs])
        for term in terms.spellings(row):
            own = rules.get(term, [])
            members = data.vocabulary.find_all(own) if own else candidates[:0]
            added = _compatible(data.relatives, np.append(members[members != MISSING], row), candidates, export.k)
            rules[term] = list(dict.fromkeys(chain(own, *map(terms.spellings, added))))
    return _analysable(rules)


def with_accepted(rules: Expansions, accepted: Iterable[tuple[str, str, str]]) -> Expansions:
    """Add each (word, other, relation) that a person has passed. A hyponym expands one way."""
    for word, other, relation in accepted:
        for term, found in [(word, other)] if relation == "hyponym" else [(word, other), (other, word)]:
            rules[term] = list(dict.fromkeys([*rules.get(term, []), found]))
    return _analysable(rules)


def _own_rules(data: ModelData, hyponyms: bool) -> Expansions:
    """Only a forbidden pair takes one away, and it does so in any spelling."""
    rules = grouped(user_pairs(data, Relation.SYNONYM) + (user_pairs(data, Relation.HYPONYM) if hyponyms else []))
    forbidden = grouped((fold(term), fold(other)) for term, other in user_pairs(data, Relation.FORBIDDEN))
    for term, others in rules.items():
        if barred := set(forbidden.get(fold(term), ())):
            others[:] = [other for other in others if fold(other) not in barred]
    return rules


def grouped(pairs: Iterable[tuple[str, str]]) -> Expansions:
    """A group of n synonyms has n² pairs, so each run of one term's pairs is copied in one call."""
    groups: Expansions = defaultdict(list)
    for term, run in groupby(pairs, itemgetter(0)):
        groups[term].extend(map(itemgetter(1), run))
    return {term: list(dict.fromkeys(others)) for term, others in groups.items()}


def _compatible(relatives: Relatives, members: Ints, candidates: Ints, k: int) -> list[int]:
    """The first k candidates that bring no antonym or forbidden pair into a rule."""
    added: list[int] = []
    for candidate in candidates.tolist():
        if len(added) < k and not opposed(relatives.relations_to(candidate, members)).any():
            added.append(candidate)
            members = np.append(members, candidate)
    return added


def is_analysable(term: str) -> bool:
    """Whether Lucene's standard tokenizer leaves anything of a term. If not, the engine rejects the whole file."""
    return any(sign.isalpha() or sign.isdecimal() for sign in term) or bool(_FACES_AND_THINGS.search(term))


def _analysable(rules: Expansions) -> Expansions:
    if lost := {term for term in set(rules).union(*rules.values()) if not is_analysable(term)}:
        examples = ", ".join(map(repr, sorted(lost)[:_EXAMPLES]))
        log.warning("Terms left out, as a search engine would reduce them to nothing: %d (%s).", len(lost), examples)
        rules = {
            term: others if lost.isdisjoint(others) else [other for other in others if other not in lost]
            for term, others in rules.items()
            if term not in lost
        }
    return {term: others for term, others in rules.items() if others}
