"""Everything that a fit starts from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.constraints.building import ConstraintSet, build_constraints, count_by_relation
from taxofit.constraints.concepts import Concepts
from taxofit.constraints.forms import LemmaLinks, find_forms
from taxofit.errors import InputError
from taxofit.languages.base import Language
from taxofit.lexicon.pairs import Pairs, ends, having
from taxofit.lexicon.relations import PAIR_RELATIONS, Relation
from taxofit.pipeline.inputs import Inputs
from taxofit.pipeline.inspection import describe
from taxofit.pipeline.spec import JobSpec
from taxofit.support.array_files import map_array, save_matrix
from taxofit.support.arrays import Floats, Ints
from taxofit.vectors.vocabulary import MISSING


@dataclass
class Setup:
    constraint_set: ConstraintSet
    original: Floats
    known: Pairs  # the constraints, less those of withheld words
    used: Pairs  # those of them that the method fits
    user_rows: Ints  # those in the user's own pairs
    withheld: Ints  # the rows of a disjoint run's benchmarks
    function_words: Ints
    forms: LemmaLinks
    report: dict[str, Any]
    language: Language
    concepts: Concepts
    definitions: list[str]  # of the user's concepts; empty for a dictionary's

    @cached_property
    def user_label_rows(self) -> Ints:
        """The rows that name the user's concepts, in any scope."""
        return np.unique(self.concepts.label_rows) if self.concepts.are_users else np.empty(0, int)

    @cached_property
    def common_rows(self) -> Ints:
        """The rows of words in general use, whether or not the user also lists them."""
        in_dictionary = ends(self.known.compress(~self.known["from_user"])).ravel()
        return np.union1d(in_dictionary, self.constraint_set.vocabulary.find_exact(self.language.common_words()))


def set_up(spec: JobSpec, inputs: Inputs, benchmark_words: list[str], folder: Path) -> Setup:
    """Match the lexicons, and move the vectors into the model folder, so that the caller can drop its copy."""
    method = spec.configured_method()
    constraint_set = build_constraints(
        inputs.lexicons, inputs.embeddings, inputs.language, add_phrases=bool(method.relations)
    )
    vocabulary, report = constraint_set.vocabulary, describe(inputs, constraint_set)
    withheld = np.setdiff1d(vocabulary.find_all(benchmark_words if method.disjoint else []), MISSING)
    known = constraint_set.constraints.compress(~np.isin(ends(constraint_set.constraints), withheld).any(axis=1))
    used = known.compress(method.selects(known))
    if method.relations and having(used, Relation.GLOSS).all():
        raise _nothing_to_fit(spec.method, report)
    report["constraints"] |= {"used": count_by_relation(used), "withheld_words": len(withheld)}

    vectors = inputs.embeddings.vectors
    save_matrix(folder, "original", (len(vocabulary), vectors.shape[1]), [vectors, constraint_set.composed])
    original, user_rows = map_array(folder, "original"), np.unique(ends(known.compress(known["from_user"])))
    function_words = np.setdiff1d(vocabulary.find_exact(inputs.language.function_words), MISSING)
    forms = find_forms(vocabulary, original, np.unique(ends(used)), user_rows, inputs.language)
    concepts = Concepts.of(constraint_set.graph.without_rows(withheld), inputs.lexicons, len(vocabulary))
    definitions = [text for each in inputs.lexicons for text in each.definitions or [""] * each.senses.shape[1]]
    return Setup(
        constraint_set=constraint_set,
        original=original,
        known=known,
        used=used,
        user_rows=user_rows,
        withheld=withheld,
        function_words=function_words,
        forms=forms,
        report=report,
        language=inputs.language,
        concepts=concepts,
        definitions=definitions,
    )


def _nothing_to_fit(method: str, report: dict[str, Any]) -> InputError:
    embeddings, lexicon = report["embeddings"], report["lexicons"][-1]
    counts = report["constraints"]
    if offered := [each.label for each in PAIR_RELATIONS if counts[each.label] and each != Relation.GLOSS]:
        return InputError(
            f"The lexicons give {' and '.join(offered)} pairs, and {method} with these parameters uses none "
            "of them. Choose another method, or turn a relation back on."
        )
    return InputError(
        f"No pair in {' or '.join(each['name'] for each in report['lexicons'])} has both its words in "
        f"{embeddings['name']}. Check that they share a language and a spelling: the lexicon has "
        f"{lexicon['missing_examples'][:3]}, and the vectors start with {embeddings['first_words'][:3]}."
    )
