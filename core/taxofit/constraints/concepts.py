"""Concepts as users know them: each with its id, its labels of every scope, and the rows that name it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self
from urllib.parse import quote

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from taxofit.constraints.concept_graph import ConceptGraph, Lists
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Relation, Scope
from taxofit.support.array_files import Arrays, nested, prefixed
from taxofit.support.arrays import Ints, Mask, run_starts
from taxofit.vectors.vocabulary import MISSING, Vocabulary

FLAT_PREFIX = "term"  # a list of pairs has no ids, so its concepts are named for their first terms


class Concepts:
    """The graph has a concept for each term of a flat list. Here a group of synonyms is one, and its first leads it."""

    def __init__(self, graph: ConceptGraph, arrays: Arrays) -> None:
        self.graph, self.arrays = graph, arrays
        self.ids = Vocabulary(nested(arrays, "ids"))
        self.leaders = arrays["leaders"]  # for each of the graph's concepts
        self.members = Lists(nested(arrays, "members"))
        self.of_row = arrays["of_row"]  # the one concept that a row names, or MISSING if there are none or several
        # The labels that linking searches, sorted by row, and then with the best concept for that row first.
        self.label_rows, self.label_terms = arrays["label_rows"], arrays["label_terms"]
        self.label_concepts = arrays["label_concepts"]
        self.label_starts = arrays["label_starts"]
        self.labels = Lists(nested(arrays, "labels"))  # each leader's terms, with their scopes as weights

    @classmethod
    def of(cls, graph: ConceptGraph, lexicons: Sequence[Lexicon], vocabulary_size: int) -> Self:
        ids = Vocabulary.of([id for lexicon in lexicons for id in lexicon.ids or _flat_ids(lexicon)])
        leaders = _leaders(graph, ids, np.array([lexicon.flat for lexicon in lexicons], bool))
        terms, concepts, scopes, salience = _labels(graph, lexicons, leaders)
        shape = len(graph), len(graph.terms)
        labels = sparse.csr_array((scopes, (concepts, terms)), shape=shape)
        members = sparse.csr_array((np.ones(len(graph)), (leaders, np.arange(len(graph)))), shape=shape[:1] * 2)

        rows, from_user = graph.term_rows[terms], graph.from_user[concepts]
        searched = np.flatnonzero((rows >= 0) & (from_user | (not graph.from_user.any())))
        preferred = graph.preferred[concepts] == terms
        searched = searched[np.lexsort((~preferred[searched], -salience[searched], scopes[searched], rows[searched]))]
        of_row = np.full(vocabulary_size, MISSING, np.int32)
        for among in ~from_user, from_user:  # the user's concepts have the last word
            exact = among & (rows >= 0) & (scopes == Scope.EXACT)
            named_rows, named = np.divmod(
                np.unique(rows[exact].astype(np.int64) * len(graph) + concepts[exact]), max(len(graph), 1)
            )
            of_row[named_rows] = np.where(np.bincount(named_rows)[named_rows] == 1, named, MISSING)
        return cls(
            graph,
            prefixed("ids", ids.arrays)
            | prefixed("members", Lists.arrays_of(members))
            | prefixed("labels", Lists.arrays_of(labels))
            | {"leaders": leaders.astype(np.int32), "of_row": of_row, "label_rows": rows[searched]}
            | {"label_terms": terms[searched].astype(np.int32), "label_concepts": concepts[searched].astype(np.int32)}
            | {"label_starts": np.searchsorted(rows[searched], np.arange(vocabulary_size + 1)).astype(np.int32)},
        )

    @cached_property
    def are_users(self) -> bool:
        """Whether linking searches the user's lexicons. If there are none, it searches the dictionaries."""
        return bool(self.graph.from_user.any())

    @cached_property
    def has_hierarchy(self) -> bool:
        return bool(np.diff(self.graph.stated_parents.starts)[self.label_concepts].any())

    def find(self, id: str) -> int:
        concept = self.ids.find(id.strip()) if len(self.ids) else MISSING
        return MISSING if concept == MISSING else int(self.leaders[concept])

    def id(self, concept: int) -> str:
        return self.ids[self.leaders[concept]]

    def label(self, concept: int) -> str:
        return self.graph.name(self.leaders[concept]) or self.id(concept)

    def id_of_row(self, row: int) -> str | None:
        return None if row < 0 or (concept := self.of_row[row]) == MISSING else self.ids[concept]

    def parents(self, concept: int) -> list[int]:
        return self._neighbours(concept, self.graph.stated_parents)

    def children(self, concept: int) -> list[int]:
        return self._neighbours(concept, self.graph.stated_children)

    def _neighbours(self, concept: int, links: Lists) -> list[int]:
        found = (int(self.leaders[other]) for member in self.members[concept] for other in links[member])
        return [other for other in dict.fromkeys(found) if other != concept]

    def at_or_below(self, concept: int) -> Ints:
        members = self.members[concept]
        return np.unique(self.leaders[[*members, *self.graph.paths(members, self.graph.children)]])


def _flat_ids(lexicon: Lexicon) -> list[str]:
    names = (lexicon.terms[term] for term in lexicon.preferred.tolist())
    return [f"{FLAT_PREFIX}:{quote(term.replace(' ', '_'), safe='', errors='replace')}" for term in names]


def _leaders(graph: ConceptGraph, ids: Vocabulary, is_flat: Mask) -> Ints:
    """Join the concepts that have one id, and those of the user's flat lists that are synonyms."""
    concepts, links = np.arange(len(graph)), graph.term_links
    flat = np.flatnonzero(is_flat[graph.lexicon_of] & graph.from_user)
    if not graph.from_user.any():
        return concepts
    concept_of = np.full(len(graph.terms), MISSING)
    concept_of[graph.preferred[flat[::-1]]] = flat[::-1]
    first, second = concept_of[links.subjects()], concept_of[links.rows]
    listed = links.from_user & links.expands & (links.relations == Relation.SYNONYM) & (np.minimum(first, second) >= 0)
    expands = sparse.csr_array((np.ones(listed.sum()), (first[listed], second[listed])), (len(graph),) * 2)
    # `liscence => licence` is another name for it, but `mild => warm, cool` does not make those two one thing.
    has_one_target = np.diff(expands.indptr) == 1
    joined = expands.multiply(expands.T) + sparse.diags_array(has_one_target, dtype=float) @ expands
    users = np.flatnonzero(graph.from_user)
    same_id = sparse.csr_array((np.ones(len(users)), (users, ids.find_exact(ids.words(users.tolist())))), expands.shape)
    _, groups = connected_components(joined + same_id, directed=False)
    # What a one-way rule leads to is the proper name.
    is_alias = has_one_target & (expands.multiply(expands.T).sum(axis=1) == 0)
    order = np.lexsort((concepts, is_alias, groups))
    return order[run_starts(groups[order])][groups]


def _labels(graph: ConceptGraph, lexicons: Sequence[Lexicon], leaders: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each term that names a leader, once: the term, the leader, the scope, and the salience."""
    senses = graph.senses.matrix(len(graph)).tocoo()
    columns = [(senses.row, senses.col, np.full(senses.nnz, Scope.EXACT), senses.data)]
    first_concept = 0
    for lexicon in lexicons:
        if lexicon.loose_synonyms:
            owners, spellings, kinds = zip(*lexicon.loose_synonyms, strict=True)
            numbers = first_concept + np.array(owners)
            columns.append((graph.terms.find_exact(spellings), numbers, np.array(kinds), np.ones(len(kinds))))
        first_concept += lexicon.senses.shape[1]
    terms, concepts, scopes, salience = map(np.concatenate, zip(*columns, strict=True))
    _, once = np.unique(leaders[concepts].astype(np.int64) * len(graph.terms) + terms, return_index=True)
    return terms[once], leaders[concepts[once]], scopes[once], salience[once]
