"""All of a job's lexicons as one graph of terms and concepts, whether or not the terms have vectors."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from taxofit.constraints.expansion import senses_by_row
from taxofit.constraints.relatives import LEAST_SALIENCE, Relatives
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.pairs import Pairs, having, join, only, resolve
from taxofit.lexicon.relations import Relation
from taxofit.support.array_files import Arrays, nested, prefixed
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING, Vocabulary

WITHHELD = -2  # in place of a row, for a term that a disjoint run must know nothing about


class Lists:
    """A list of weighted numbers for each of many things: a CSR matrix that needs no scipy to be read."""

    def __init__(self, arrays: Arrays) -> None:
        self.starts, self.items, self.weights = arrays["starts"], arrays["items"], arrays["weights"]

    @staticmethod
    def arrays_of(matrix: sparse.sparray) -> Arrays:
        matrix = sparse.csr_array(matrix)
        return {"starts": matrix.indptr, "items": matrix.indices, "weights": matrix.data.astype(np.float16)}

    def __getitem__(self, number: int) -> list[int]:
        return self.items[self.starts[number] : self.starts[number + 1]].tolist()

    def weighted(self, number: int) -> Iterable[tuple[int, float]]:
        return zip(self[number], self.weights[self.starts[number] : self.starts[number + 1]].tolist(), strict=True)

    def matrix(self, columns: int) -> sparse.csr_array:
        parts = self.weights.astype(np.float32), self.items, self.starts
        return sparse.csr_array(parts, shape=(len(self.starts) - 1, columns))


class ConceptGraph:
    """Terms name concepts, and concepts have parents. A spelling is one term, however many lexicons have it."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.terms = Vocabulary(nested(arrays, "terms"))
        self.term_rows = arrays["term_rows"]  # each term's row in the table of vectors, or MISSING
        self.senses, self.labels = Lists(nested(arrays, "senses")), Lists(nested(arrays, "labels"))
        self.parents, self.children = Lists(nested(arrays, "parents")), Lists(nested(arrays, "children"))
        # As each lexicon states them, without the links that join it to others.
        self.stated_parents, self.stated_children = (
            Lists(nested(arrays, f"stated.{way}")) for way in ("parents", "children")
        )
        self.preferred = arrays["preferred"]  # each concept's own name, as a term
        self.lexicon_of = arrays["lexicon_of"]  # each concept's lexicon, by its place in the job's list
        self.from_user = arrays["from_user"]  # for each concept: not a dictionary's
        # Every relation but hypernymy, which `parents` has. Their `rows` are terms and concepts, and not vectors.
        self.term_links = Relatives(nested(arrays, "term_links"))
        self.concept_links = Relatives(nested(arrays, "concept_links"))

    @classmethod
    def of(cls, lexicons: Sequence[Lexicon], rows_by_lexicon: Sequence[Ints]) -> Self:
        """Set the lexicons side by side. `rows_by_lexicon` has each one's matches for its terms."""
        spellings = list(dict.fromkeys(term for lexicon in lexicons for term in lexicon.terms))
        terms, term_rows = Vocabulary.of(spellings), np.full(len(spellings), MISSING, np.int32)
        sizes = [lexicon.senses.shape[1] for lexicon in lexicons]
        senses, preferred = [sparse.coo_array((len(terms), 0), dtype=np.float32)], [np.empty(0, np.int32)]
        term_links, concept_links = [], []
        for lexicon, rows, first_concept in zip(lexicons, rows_by_lexicon, np.cumsum([0, *sizes]), strict=False):
            numbers, listed = terms.find_exact(lexicon.terms), lexicon.senses.tocoo()
            term_rows[numbers[rows != MISSING]] = rows[rows != MISSING]
            shape = len(terms), listed.shape[1]
            senses.append(sparse.coo_array((listed.data, (numbers[listed.row], listed.col)), shape=shape))
            preferred.append(np.where(lexicon.preferred == MISSING, MISSING, numbers[lexicon.preferred]))
            term_links.append(_renumbered(_term_links(lexicon), numbers, lexicon))
            concept_links.append(_renumbered(lexicon.concept_links, first_concept + np.arange(shape[1]), lexicon))

        ranks = np.repeat(np.arange(len(lexicons)), [len(links) for links in term_links])
        between_concepts, all_senses = join(concept_links), sparse.hstack(senses)
        is_a = only(between_concepts, Relation.HYPERNYM)
        parents = sparse.csr_array((np.ones(len(is_a), bool), (is_a["first"], is_a["second"])), (sum(sizes),) * 2)
        other_links = between_concepts.compress(~having(between_concepts, Relation.HYPERNYM))
        return cls(
            prefixed("terms", terms.arrays)
            | {"term_rows": term_rows, "preferred": np.concatenate(preferred).astype(np.int32)}
            | {"lexicon_of": np.repeat(np.arange(len(lexicons), dtype=np.int8), sizes)}
            | {"from_user": np.repeat(np.array([not lexicon.is_dictionary for lexicon in lexicons], bool), sizes)}
            | prefixed("senses", Lists.arrays_of(all_senses))
            | prefixed("labels", Lists.arrays_of(all_senses.T))
            | prefixed("term_links", Relatives.of(resolve(join(term_links), ranks)[0], np.arange(len(terms))).arrays)
            | prefixed("concept_links", Relatives.of(other_links, np.arange(sum(sizes))).arrays)
            | _hierarchy(parents)
            | prefixed("stated", _hierarchy(parents))
        )

    @cached_property
    def user_terms_lack_vectors(self) -> bool:
        return bool((self.term_rows[self.labels.items[self.from_user.repeat(np.diff(self.labels.starts))]] < 0).any())

    def __len__(self) -> int:
        return len(self.preferred)

    def with_parents(self, parents: sparse.csr_array) -> Self:
        return type(self)({**self.arrays, **_hierarchy(parents)})

    def without_rows(self, withheld: Ints) -> Self:
        rows = np.where(np.isin(self.term_rows, withheld), np.int32(WITHHELD), self.term_rows)
        return type(self)({**self.arrays, "term_rows": rows})

    def senses_by_row(self, vocabulary_size: int) -> sparse.csr_array:
        return senses_by_row(self.senses.matrix(len(self)), self.term_rows, vocabulary_size)

    def is_users(self, term: int) -> bool:
        return bool(self.from_user[self.senses[term]].any())

    def name(self, concept: int) -> str | None:
        """None for a concept that has no label in the job's language."""
        return None if (term := self.preferred[concept]) == MISSING else self.terms[term]

    def senses_of(self, terms: Iterable[int]) -> dict[int, float]:
        """The concepts that these terms name, but for obscure ones, each with its salience. The usual come first."""
        found = sorted((sense for term in terms for sense in self.senses.weighted(term)), key=lambda sense: -sense[1])
        senses: dict[int, float] = {}
        for concept, salience in found:
            if salience >= LEAST_SALIENCE:
                senses.setdefault(concept, salience)
        return senses

    def paths(self, starts: Iterable[int], links: Lists, most: int | None = None) -> dict[int, list[int]]:
        """The shortest way to each concept that `links` lead to, nearest first, stopping at about `most`."""
        paths: dict[int, list[int]] = {}
        queue = [[start] for start in starts]
        for path in queue:
            for concept in links[path[-1]]:
                if concept not in paths:
                    paths[concept] = [*path, concept]
                    queue.append(paths[concept])
            if most is not None and len(paths) >= most:
                break
        return paths


def _hierarchy(parents: sparse.csr_array) -> dict[str, NDArray[Any]]:
    return prefixed("parents", Lists.arrays_of(parents)) | prefixed("children", Lists.arrays_of(parents.T))


def _term_links(lexicon: Lexicon) -> Pairs:
    """Where concepts have several labels, they say which terms are synonyms, and in which senses."""
    implied = [Relation.HYPERNYM] if lexicon.flat else [Relation.HYPERNYM, Relation.SYNONYM, Relation.MERONYM]
    links = lexicon.links.compress(~having(lexicon.links, *implied))
    if not lexicon.flat:
        links["salience"] = 1
    return links


def _renumbered(pairs: Pairs, numbers: Ints, lexicon: Lexicon) -> Pairs:
    pairs = pairs.copy()
    pairs["first"], pairs["second"] = numbers[pairs["first"]], numbers[pairs["second"]]
    pairs["from_user"] = not lexicon.is_dictionary
    return pairs
