"""Match lexicons to a table of vectors: the rows that they name, and the constraints between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from taxofit.constraints.bridges import bridge
from taxofit.constraints.concept_graph import ConceptGraph
from taxofit.constraints.expansion import constraints_of, merge, senses_by_row, with_inherited
from taxofit.constraints.findings import Findings, spelled
from taxofit.constraints.matching import TermMatches, match_terms
from taxofit.encoders.words import WordSplitter, words_in
from taxofit.errors import LimitError
from taxofit.languages.base import Language
from taxofit.lexicon.lexicon import CONFLICTS, Lexicon
from taxofit.lexicon.pairs import Pairs, ends, having
from taxofit.lexicon.relations import PAIR_RELATIONS, Relation
from taxofit.settings import Settings
from taxofit.support.arrays import Floats, Ints, lengths, pair_cosines
from taxofit.vectors.embeddings import Embeddings
from taxofit.vectors.vocabulary import MISSING, Vocabulary, fold


@dataclass
class ConstraintSet:
    vocabulary: Vocabulary  # the table's words, then the composed phrases
    composed: Floats  # a row for each of those phrases
    constraints: Pairs
    graph: ConceptGraph
    depths: Ints  # for each row, in the last hierarchy that has it; else 0
    names: Ints  # the rows that a dictionary knows only as names
    contested: Ints  # the rows that it knows as both a name and an ordinary word
    report: dict[str, Any]
    findings: list[Findings]  # for each lexicon, and then between them


def build_constraints(
    lexicons: Sequence[Lexicon], embeddings: Embeddings, language: Language, add_phrases: bool
) -> ConstraintSet:
    vocabulary = Vocabulary.of(embeddings.words)
    splitter = WordSplitter(vocabulary, language)
    phrases = _missing_phrases(lexicons, splitter, language) if add_phrases else {}
    composed = splitter.bag(embeddings.vectors).encode(list(phrases))
    composed *= np.array([lengths(embeddings.vectors[rows]).min() for rows in phrases.values()], np.float32)[:, None]
    if phrases:
        vocabulary = Vocabulary.of([*embeddings.words, *phrases])

    each, described, matches, findings = [], [], [], []
    names = contested = np.empty(0, int)
    depths = np.zeros(len(vocabulary), np.int16)
    for lexicon in lexicons:
        match = match_terms(lexicon, vocabulary, language)
        senses = senses_by_row(lexicon.senses, match.rows, len(vocabulary))
        pairs, overruled = constraints_of(lexicon, match.rows, senses)
        if lexicon.least_cosine is not None:
            pairs = pairs.compress((ends(pairs) < len(embeddings.words)).all(axis=1))
            pairs = pairs.compress(pair_cosines(embeddings.vectors, *ends(pairs).T) > lexicon.least_cosine)
        each.append(pairs)
        matches.append(match.rows)
        if lexicon.is_dictionary and language.capitals_mark_names:
            capitalised = np.array([term[0].isupper() for term in lexicon.terms])
            names = np.union1d(names, match.rows[capitalised & (match.rows != MISSING)])
            contested = np.union1d(contested, match.contested[capitalised[match.lookalikes]])
        in_hierarchy = np.unique(ends(pairs.compress(having(pairs, Relation.HYPERNYM))))
        depths[in_hierarchy] = np.rint(senses @ lexicon.taxonomy.depth / senses.sum(axis=1).clip(1e-9))[in_hierarchy]
        findings.append(Findings.of(lexicon, match, overruled, vocabulary, len(embeddings.words)))
        described.append(_describe(lexicon, match, findings[-1]) | {"pairs": count_by_relation(pairs)})
    limit = Settings.read().max_constraints
    if sum(map(len, each)) > limit:
        raise LimitError("The sum of the lexicons", limit, "pairs", "max_constraints")
    constraints, overruled = merge(each)
    words = int(np.count_nonzero(np.bincount(ends(constraints).ravel())))
    summary = {**count_by_relation(constraints), "words": words, "coverage": round(words / len(vocabulary), 4)}
    findings.append(Findings("", {}, spelled(overruled, vocabulary)))
    report = {"lexicons": described, "constraints": summary | findings[-1].summary()}
    graph, inherited = bridge(ConceptGraph.of(lexicons, matches), len(vocabulary))
    return ConstraintSet(
        vocabulary, composed, with_inherited(constraints, inherited), graph, depths, names, contested, report, findings
    )


def count_by_relation(pairs: Pairs) -> dict[str, int]:
    counts = np.bincount(pairs["relation"], minlength=len(Relation))
    return {relation.label: int(counts[relation]) for relation in PAIR_RELATIONS}


def _missing_phrases(lexicons: Sequence[Lexicon], splitter: WordSplitter, language: Language) -> dict[str, list[int]]:
    """The user's multiword terms that have no row, each with the rows of its known content words."""
    vocabulary = splitter.vocabulary
    terms = [term for lexicon in lexicons if not lexicon.is_dictionary for term in lexicon.terms]
    missing = [terms[place] for place in np.flatnonzero(vocabulary.find_all(terms) == MISSING).tolist()]
    missing = [term for term in missing if len(words_in(term.replace("-", " "))) > 1]
    counts, phrases = splitter.count(missing), dict[str, tuple[str, list[int]]]()
    for term, start, end in zip(missing, counts.indptr, counts.indptr[1:], strict=False):
        rows = counts.indices[start:end].tolist()
        if content := [row for row in rows if vocabulary[row].lower() not in language.function_words]:
            phrases.setdefault(fold(term), (term, content))
    return dict(phrases.values())


def _describe(lexicon: Lexicon, match: TermMatches, findings: Findings) -> dict[str, Any]:
    notes = list(lexicon.notes)
    if cycles := lexicon.taxonomy.cycle_links:
        notes.append(f"links that close a cycle, not inherited through: {cycles:,}")
    return {
        "name": lexicon.name,
        "read_as": lexicon.read_as,
        "terms": len(lexicon.terms),
        "matched": int((match.rows != MISSING).sum()),
        "coverage": round(float((match.rows != MISSING).mean()), 4),
        "notes": [note for note in notes if not note.startswith(CONFLICTS)],  # the findings count all of those
    } | findings.summary()
