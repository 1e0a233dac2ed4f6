"""What the lexicons state about two words, whether or not they have vectors."""

import numpy as np

from taxofit.constraints.concept_graph import WITHHELD, ConceptGraph
from taxofit.constraints.kinship import SIBLINGS
from taxofit.constraints.relatives import LEAST_SALIENCE, Relatives
from taxofit.lexicon.relations import Relation
from taxofit.queries.lookup import Word
from taxofit.store.data import ModelData
from taxofit.vectors.vocabulary import MISSING


def terms_of(data: ModelData, word: Word) -> list[int]:
    """The lexicons' terms for a word, or else for its lemma."""
    graph = data.graph
    if word.terms or word.row == MISSING:
        return list(word.terms)
    for row in word.row, data.relatives.lemmas[word.row]:
        if terms := [term for term in graph.terms.spellings(data.vocabulary[row]) if graph.term_rows[term] == row]:
            return terms
    return []


def senses_of(data: ModelData, word: Word) -> dict[int, float]:
    if word.concept is not None:
        return dict.fromkeys(data.concepts.members[word.concept], 1.0)
    return data.graph.senses_of(terms_of(data, word))


def stated_relations(data: ModelData, a: Word, b: Word) -> list[Relation]:
    """Everything that the lexicons say b is to a, the best attested first."""
    if a.row != MISSING and b.row != MISSING and a.concept is None and b.concept is None:
        relatives, others = data.relatives, np.array([b.row])
        relations = [*relatives.relations_to(a.row, others), *relatives.relations[relatives.between(a.row, b.row)]]
        stated = [Relation(relation) for relation in relations if relation != Relation.UNSTATED]
        is_sibling = not stated and data.kinship.degrees(a.row, others)[0] == SIBLINGS
        return [Relation.SIBLING] if is_sibling else stated
    return _in_graph(data, a, b)


def _in_graph(data: ModelData, a: Word, b: Word) -> list[Relation]:
    graph, senses, other_senses = data.graph, senses_of(data, a), senses_of(data, b)
    # A link between terms may be about another sense than the one that an id names.
    terms, other_terms = (
        [term for term in terms_of(data, word) if word.concept is None or len(graph.senses[term]) == 1]
        for word in (a, b)
    )
    relations = _linked(graph.term_links, terms, other_terms)
    if senses.keys() & other_senses:
        relations.append(Relation.SYNONYM)
    if path_between(graph, senses, other_senses):
        relations.append(Relation.HYPERNYM)
    if path_between(graph, other_senses, senses):
        relations.append(Relation.HYPONYM)
    relations += _linked(graph.concept_links, list(senses), list(other_senses))
    parents = {parent for sense in senses for parent in graph.parents[sense]}
    if not relations and any(parents.intersection(graph.parents[sense]) for sense in other_senses):
        relations.append(Relation.SIBLING)
    return relations


def _linked(links: Relatives, some: list[int], others: list[int]) -> list[Relation]:
    return [
        Relation(relation)
        for one in some
        for other in others
        for relation in links.relations[links.between(one, other)]
    ]


def path_between(graph: ConceptGraph, narrow: dict[int, float], broad: dict[int, float]) -> list[int]:
    """The concepts on the way up, between the most usual two senses that have a way."""
    found = [
        (narrow[sense] * broad[ancestor], path)
        for sense in narrow
        for ancestor, path in graph.paths([sense], graph.parents).items()
        if ancestor in broad and narrow[sense] * broad[ancestor] >= LEAST_SALIENCE
    ]
    return max(found, key=lambda each: each[0])[1] if found else []


def in_user_hierarchy(data: ModelData, word: Word) -> bool:
    if word.row != MISSING and word.concept is None:
        return data.relatives.in_user_hierarchy(word.row)
    graph = data.graph
    return any(
        graph.from_user[sense] and (graph.parents[sense] or graph.children[sense]) for sense in senses_of(data, word)
    )


def hints_at_hypernym(data: ModelData, narrow: Word, broad: Word) -> bool:
    """Whether rare senses link the words, or an ancestor is named for the broad one, as `musical instrument` is."""
    if min(narrow.row, broad.row) >= 0 and data.relatives.links_in_any_sense(narrow.row, broad.row, Relation.HYPERNYM):
        return True
    graph = data.graph
    endings = tuple(f" {graph.terms[term]}" for term in terms_of(data, broad))
    ancestors = graph.paths(senses_of(data, narrow), graph.parents)
    return any(graph.terms[label].endswith(endings) for ancestor in ancestors for label in graph.labels[ancestor])


def chain(data: ModelData, narrow: Word, broad: Word) -> tuple[list[str], list[str]]:
    """The two words with the name of each concept on the way up between them, and the ids of all, if known."""
    if not len(graph := data.graph):
        between = data.vocabulary.words(_rows_between(data.relatives, narrow.row, broad.row))
        return [narrow.name, *between, broad.name], []
    path = path_between(graph, senses_of(data, narrow), senses_of(data, broad))
    path[1:-1] = [concept for concept in path[1:-1] if graph.name(concept)]
    return [narrow.name, *map(data.concepts.label, path[1:-1]), broad.name], list(map(data.concepts.id, path))


def _rows_between(relatives: Relatives, narrow: int, broad: int) -> list[int]:
    """Format 1 has no graph, so its chain has a word for each level at which the vocabulary has one."""

    def steps(row: int, other: int) -> int:
        entries = relatives.between(row, other)
        return int(relatives.steps[entries[relatives.relations[entries] == Relation.HYPERNYM]].sum())

    path, left = [narrow], steps(narrow, broad)
    above_start = relatives.rows[relatives.entries(narrow, Relation.HYPERNYM)]
    while left > 1:
        above = relatives.entries(path[-1], Relation.HYPERNYM)
        above = above[(relatives.steps[above] < left) & np.isin(relatives.rows[above], above_start)]
        for entry in above[np.lexsort((-relatives.salience[above], relatives.steps[above]))]:
            if steps(relatives.rows[entry], broad) == left - relatives.steps[entry]:
                path.append(int(relatives.rows[entry]))
                left -= int(relatives.steps[entry])
                break
        else:
            break
    return path[1:]


def relatives_in_graph(data: ModelData, word: Word, relation: Relation, most: int) -> dict[int, int | None]:
    """Terms that have one relation to a word, nearest first, each with its concept if that is known.

    Unlike `Relatives`, this finds those with no vector, and keeps to one sense for an id.
    """
    graph, terms, senses = data.graph, terms_of(data, word), senses_of(data, word)
    found: dict[int, int | None] = {}
    if relation in (Relation.HYPERNYM, Relation.HYPONYM):
        for concept in graph.paths(senses, graph.parents if relation == Relation.HYPERNYM else graph.children, most):
            found.setdefault(int(graph.preferred[concept]), concept)
    else:
        links = graph.term_links
        found |= {other: None for term in terms for other in links.rows[links.entries(term, relation)].tolist()}
        if relation == Relation.SYNONYM:
            found |= {label: sense for sense in senses for label in graph.labels[sense]}
    return {
        term: concept
        for term, concept in found.items()
        if term != MISSING and term not in terms and graph.term_rows[term] != WITHHELD
    }
