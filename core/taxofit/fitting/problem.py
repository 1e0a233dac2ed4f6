"""Everything that a fit starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.arrays import Floats, Ints
from taxofit.errors import InputError
from taxofit.inputs import Inputs
from taxofit.inspection import describe
from taxofit.lexicon.binding import Binding, bind, count_by_relation
from taxofit.lexicon.english import FUNCTION_WORDS
from taxofit.lexicon.forms import FormLinks, find_forms
from taxofit.lexicon.pairs import Pairs, Relation, ends, having
from taxofit.model.folder import map_array, save_matrix
from taxofit.spec import JobSpec
from taxofit.vectors.vocabulary import MISSING


@dataclass
class Problem:
    binding: Binding
    original: Floats
    known: Pairs  # the constraints, less those of withheld words
    used: Pairs  # those of them that the method fits
    own: Ints  # the rows in the user's own pairs
    withheld: Ints  # the rows of a disjoint run's benchmarks
    function_words: Ints
    forms: FormLinks
    report: dict[str, Any]


def pose(spec: JobSpec, inputs: Inputs, benchmark_words: list[str], folder: Path) -> Problem:
    """Bind the lexicons, and move the vectors into the model folder, so that the caller can drop its copy."""
    method = spec.configured_method()
    binding = bind(inputs.lexicons, inputs.embeddings, compose=bool(method.relations))
    vocabulary, report = binding.vocabulary, describe(inputs, binding)
    withheld = np.setdiff1d(vocabulary.find_all(benchmark_words if method.disjoint else []), MISSING)
    known = binding.constraints.compress(~np.isin(ends(binding.constraints), withheld).any(axis=1))
    used = known.compress(method.selects(known))
    if method.relations and having(used, Relation.GLOSS).all():
        raise _nothing_to_fit(spec.method, report)
    report["constraints"] |= {"used": count_by_relation(used), "withheld_words": len(withheld)}

    vectors = inputs.embeddings.vectors
    save_matrix(folder, "original", (len(vocabulary), vectors.shape[1]), [vectors, binding.composed])
    original, own = map_array(folder, "original"), np.unique(ends(known.compress(known["own"])))
    function_words = np.setdiff1d(vocabulary.find_exact(FUNCTION_WORDS if inputs.english else []), MISSING)
    forms = find_forms(vocabulary, original, np.unique(ends(used)), own, inputs.english)
    return Problem(binding, original, known, used, own, withheld, function_words, forms, report)


def _nothing_to_fit(method: str, report: dict[str, Any]) -> InputError:
    embeddings, lexicon = report["embeddings"], report["lexicons"][-1]
    if offered := [kind.label for kind in Relation if report["constraints"][kind.label] and kind != Relation.GLOSS]:
        return InputError(
            f"The lexicons give {' and '.join(offered)} pairs, and {method} with these parameters uses none "
            "of them. Choose another method, or turn a relation back on."
        )
    return InputError(
        f"No pair in {' or '.join(each['name'] for each in report['lexicons'])} has both its words in "
        f"{embeddings['name']}. Check that they share a language and a spelling: the lexicon has "
        f"{lexicon['missing_examples'][:3]}, and the vectors start with {embeddings['first_words'][:3]}."
    )
