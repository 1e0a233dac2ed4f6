"""The terms and pairs of a lexicon that will not be fitted as they were written."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from taxofit.constraints.matching import TermMatches
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.pairs import Pairs
from taxofit.lexicon.relations import Relation
from taxofit.support.arrays import Ints
from taxofit.support.delimited import inert
from taxofit.vectors.vocabulary import MISSING, Vocabulary

_EXAMPLES = 10
_SINGULAR = {"lookalikes": "lookalike"}


class Finding(TypedDict):
    lexicon: str  # empty for a conflict between lexicons
    finding: str  # missing, composed, lookalike or conflict
    term: str
    other: str  # of a conflict, as is the relation that was overruled
    relation: str


@dataclass
class Findings:
    name: str
    terms: dict[str, list[str]]  # by the kind of finding
    conflicts: list[list[str]]

    @classmethod
    def of(
        cls, lexicon: Lexicon, match: TermMatches, overruled: Pairs, vocabulary: Vocabulary, table_size: int
    ) -> "Findings":
        """`overruled` are pairs of rows. Those that the file itself contradicts were settled when it was read."""
        groups: dict[str, Ints] = {
            "composed": np.flatnonzero(match.rows >= table_size),
            "missing": np.setdiff1d(np.flatnonzero(match.rows == MISSING), match.lookalikes),
            "lookalikes": match.lookalikes,
        }
        terms = {kind: [lexicon.terms[term] for term in places.tolist()] for kind, places in groups.items()}
        conflicts = [*spelled(lexicon.overruled, lexicon.terms), *spelled(overruled, vocabulary)]
        return cls(lexicon.name, terms, list({(*sorted(pair[:2]), pair[2]): pair for pair in conflicts}.values()))

    def summary(self) -> dict[str, Any]:
        counts: dict[str, Any] = {}
        for kind, found in (self.terms | {"conflicts": self.conflicts}).items():
            counts |= {kind: len(found), f"{kind}_examples": found[:_EXAMPLES]}
        return counts

    def rows(self) -> Iterator[Finding]:
        for term, other, relation in self.conflicts:
            yield Finding(lexicon=self.name, finding="conflict", term=term, other=other, relation=relation)
        for kind, terms in self.terms.items():
            for term in terms:
                yield Finding(lexicon=self.name, finding=_SINGULAR.get(kind, kind), term=term, other="", relation="")


def spelled(pairs: Pairs, words: Sequence[str] | Vocabulary) -> list[list[str]]:
    columns = pairs[["first", "second", "relation"]].tolist()
    return [[words[first], words[second], Relation(relation).label] for first, second, relation in columns]


def as_csv(findings: Iterable[Finding]) -> bytes:
    writer = csv.DictWriter(stream := io.StringIO(), list(Finding.__annotations__), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: inert(str(cell)) for name, cell in finding.items()} for finding in findings)
    return stream.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark
