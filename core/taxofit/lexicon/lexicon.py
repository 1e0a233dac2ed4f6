"""The one shape that every lexicon takes, whatever file it came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np
from scipy import sparse

from taxofit.errors import InputError
from taxofit.lexicon.pairs import Pairs, make_pairs, only, resolve
from taxofit.lexicon.relations import Relation, Scope
from taxofit.lexicon.rules import Rule, make_rule
from taxofit.lexicon.taxonomy import Taxonomy
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING

CONFLICTS = "conflicts, settled for the antonym or forbidden pair"
_THESAURUS_SALIENCE = 0.1  # its lists are loose, and mix senses


@dataclass
class Lexicon:
    """Terms name concepts. Terms of one concept are synonyms, and share its links to other concepts."""

    name: str
    terms: list[str] = field(repr=False)
    links: Pairs = field(repr=False)  # between terms
    senses: sparse.csr_array = field(repr=False)  # terms by concepts: how usual each sense is, up to 1
    concept_links: Pairs = field(repr=False)
    preferred: Ints = field(repr=False)  # each concept's own name, as a place in `terms`, or MISSING
    glosses: Pairs = field(default_factory=lambda: make_pairs([], [], []), repr=False)  # concept, term
    notes: list[str] = field(default_factory=list)
    # A dictionary of a whole language: capitals mark names, and its phrases get no new rows.
    is_dictionary: bool = False
    ids: list[str] = field(default_factory=list, repr=False)  # of the concepts; a flat list has none
    definitions: list[str] = field(default_factory=list, repr=False)  # of the concepts, if any has one
    loose_synonyms: list[tuple[int, str, Scope]] = field(default_factory=list, repr=False)  # concept, term, scope
    flat: bool = False  # a list of pairs, in which each term is a concept of its own
    overruled: Pairs = field(default_factory=lambda: make_pairs([], [], []), repr=False)  # by an antonym or a ban
    least_cosine: float | None = None  # of the original vectors, for a pair to be fitted
    read_as: dict[str, Any] = field(default_factory=dict)  # what was guessed or stated about its file
    language: str | None = None  # if its file says
    wordnet_ids: list[str] = field(default_factory=list, repr=False)  # of the concepts: an offset, an ILI, or ""

    @cached_property
    def taxonomy(self) -> Taxonomy:
        is_a = only(self.concept_links, Relation.HYPERNYM)
        return Taxonomy(self.name, self.senses.shape[1], is_a["first"], is_a["second"])

    @property
    def rules(self) -> list[Rule]:
        """The stated pairs, each with its weight, margin and direction."""
        columns = self.links[["first", "second", "relation", "weight", "margin", "one_way"]].tolist()
        return [
            Rule(self.terms[first], self.terms[second], Relation(relation), *rest)
            for first, second, relation, *rest in columns
        ]

    @property
    def pairs(self) -> list[tuple[str, str, str]]:
        """(word, other, relation), with repeats and conflicts resolved, before any matching or closure."""
        return [(rule.word, rule.other, rule.relation.label) for rule in self.rules]

    def as_thesaurus(self) -> Self:
        """The same pairs, weighed like a dictionary's."""
        if not self.flat:
            return replace(self, is_dictionary=True)
        links = self.links.copy()
        links["salience"] = _THESAURUS_SALIENCE
        # Its words have several senses, so a chain of broader terms would soon lead from anything to anything.
        return replace(self, is_dictionary=True, links=links, concept_links=self.concept_links[:0])

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str, str]], name: str = "lexicon") -> Self:
        """Build a lexicon for `fit`.

        Args:
            pairs: Each is (word, other, relation), as in `("tiger", "animal", "hypernym")`, with any relation name
                that a file may use.
            name: What reports call the lexicon.
        """
        for pair in (pairs := list(pairs)):
            if isinstance(pair, str) or len(pair) != 3 or not all(isinstance(part, str) for part in pair):
                raise InputError(f"A pair is (word, other, relation), and not {pair!r}.")
        return cls.from_rules(name, [make_rule(*pair) for pair in pairs])

    @classmethod
    def from_rules(cls, name: str, rules: Sequence[Rule], groups: Sequence[Sequence[str]] = ()) -> Self:
        """A flat list, in which each term is a concept of its own.

        `groups` are of synonyms too many to pair all with all. Each becomes one more concept.
        """
        terms: dict[str, int] = {}
        heads = [Rule(group[0], other, Relation.SYNONYM) for group in groups for other in group[1:]]
        stated = _numbered([*rules, *heads], terms)
        lexicon = cls.from_links(name, list(terms), stated)
        if groups:
            places = [(terms[term], number) for number, group in enumerate(groups) for term in group]
            shared = sparse.csr_array(
                (np.ones(len(places), np.float32), np.transpose(places)), (len(terms), len(groups))
            )
            lexicon.senses = sparse.hstack([lexicon.senses, shared], format="csr")
            lexicon.preferred = np.r_[lexicon.preferred, [terms[group[0]] for group in groups]]
        return lexicon

    @classmethod
    def from_links(cls, name: str, terms: list[str], stated: Pairs) -> Self:
        links, overruled, notes = _settle(name, stated)
        senses, is_a = sparse.eye_array(len(terms), dtype=np.float32, format="csr"), only(links, Relation.HYPERNYM)
        return cls(name, terms, links, senses, is_a, np.arange(len(terms)), notes=notes, flat=True, overruled=overruled)

    @classmethod
    def from_concepts(
        cls,
        name: str,
        labels: dict[str, list[str]],
        relations: Iterable[tuple[str, str, Relation]],
        rules: Sequence[Rule] = (),
        loose_synonyms: Iterable[tuple[str, str, Scope]] = (),
        definitions: Mapping[str, str] | None = None,
        wordnet_ids: Mapping[str, str] | None = None,
    ) -> Self:
        """An ontology: each concept's labels, the preferred one first, and the links between concepts."""
        relations = list(dict.fromkeys(relations))
        named = [*labels, *(concept for link in relations for concept in link[:2])]
        concepts = {concept: number for number, concept in enumerate(dict.fromkeys(named))}
        stated = [Rule(names[0], other, Relation.SYNONYM) for names in labels.values() for other in names[1:]]
        stated += [
            Rule(labels[first][0], labels[second][0], relation)
            for first, second, relation in relations
            if labels.get(first) and labels.get(second)
        ]
        terms: dict[str, int] = {}
        links, overruled, notes = _settle(name, _numbered([*stated, *rules], terms), may_be_empty=bool(wordnet_ids))
        meanings = [
            (terms.setdefault(term, len(terms)), concepts[concept])
            for concept, names in labels.items()
            for term in dict.fromkeys(names)
        ]
        loose = [(concepts[concept], term, scope) for concept, term, scope in loose_synonyms if labels.get(concept)]
        for _, term, _ in loose:
            terms.setdefault(term, len(terms))
        senses = sparse.csr_array(
            (np.ones(len(meanings), np.float32), np.transpose(meanings)), shape=(len(terms), len(concepts))
        )
        numbered = np.array([(concepts[a], concepts[b], r) for a, b, r in relations], int).reshape(-1, 3)
        preferred = np.array([terms[labels[concept][0]] if labels.get(concept) else MISSING for concept in concepts])
        lexicon = cls(name, list(terms), links, senses, make_pairs(*numbered.T), preferred, notes=notes)
        lexicon.ids, lexicon.loose_synonyms, lexicon.overruled = list(concepts), loose, overruled
        lexicon.definitions = [definitions.get(concept, "") for concept in concepts] if definitions else []
        lexicon.wordnet_ids = [wordnet_ids.get(concept, "") for concept in concepts] if wordnet_ids else []
        return lexicon


def _numbered(rules: Sequence[Rule], terms: dict[str, int]) -> Pairs:
    numbers = [terms.setdefault(term, len(terms)) for rule in rules for term in (rule.word, rule.other)]
    columns = {name: list(map(attrgetter(name), rules)) for name in ("relation", "weight", "margin", "one_way")}
    return make_pairs(numbers[::2], numbers[1::2], **columns)


def _settle(name: str, stated: Pairs, may_be_empty: bool = False) -> tuple[Pairs, Pairs, list[str]]:
    """The pairs that stand, those overruled, and notes on what was dropped."""
    links, overruled = resolve(stated)
    if not len(links) and not may_be_empty:
        raise InputError(f"{name} is empty: it relates no two different words.")
    selves = int((stated["first"] == stated["second"]).sum())
    counts = {
        "pairs of a word with itself, dropped": selves,
        "repeated pairs, merged": len(stated) - selves - len(links) - len(overruled),
        CONFLICTS: len(overruled),
    }
    return links, overruled, [f"{what}: {count:,}" for what, count in counts.items() if count]
