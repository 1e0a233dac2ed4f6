"""Fill a model folder from a finished fit."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.constraints.kinship import Kinship
from taxofit.constraints.relatives import Relatives
from taxofit.lexicon.pairs import having
from taxofit.lexicon.relations import Relation
from taxofit.pipeline.entailment_thresholds import entailment_examples, entailment_thresholds
from taxofit.pipeline.fitter import Outcome
from taxofit.pipeline.relation_classifier import relation_classifier
from taxofit.pipeline.setup import Setup
from taxofit.pipeline.texts import TextModel
from taxofit.search.lists import RowLists
from taxofit.search.space import Space
from taxofit.store.data import ModelData
from taxofit.store.folder import TOKENIZER
from taxofit.support.array_files import map_array, save_arrays, save_matrix
from taxofit.support.arrays import blocks
from taxofit.support.cpus import usable_cpus

_SMALLEST_INDEXED = 20_000  # below this a scan is as quick


def save_parts(folder: Path, setup: Setup, outcome: Outcome, texts: TextModel) -> list[str]:
    """Store the words, the constraints and the fitted vectors. Returns the names of the model's spaces."""
    size, dimensions = setup.original.shape
    save_arrays(folder, "vocabulary", setup.constraint_set.vocabulary.arrays)
    lemmas, graph = setup.forms.lemma_of_each(size), setup.concepts.graph
    save_arrays(folder, "relatives", Relatives.of(setup.known, lemmas).arrays)
    save_arrays(folder, "graph", graph.arrays)
    save_arrays(folder, "kinship", Kinship.of(graph, lemmas).arrays)
    save_matrix(folder, "fitted", (size, dimensions), (outcome.vectors[block] for block in blocks(size)))
    save_arrays(folder, "concepts", setup.concepts.arrays)
    lists = RowLists.of(np.unique(setup.concepts.label_rows), Space(folder, "fitted").directions)
    save_arrays(folder, "label_lists", lists._asdict())
    if texts.splitter:
        texts.splitter.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    for space, table in texts.tables.items():
        save_arrays(folder, f"tokens.{space}", table._asdict())
    if not outcome.projections:
        return ["fitted", "original"]
    fitted, projection = map_array(folder, "fitted"), outcome.projections["synonym"]
    save_arrays(folder, "projection", outcome.projections)
    save_matrix(folder, "subspace", (size, projection.shape[1]), (fitted[block] @ projection for block in blocks(size)))
    return ["fitted", "original", "subspace"]


def calibrate(data: ModelData, setup: Setup, map_trust: float, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Store the relation classifier. If hypernyms were fitted, also find each space's entailment thresholds."""
    classifier, about_classifier = relation_classifier(data, setup.user_rows, seed)
    save_arrays(data.folder, "classifier", classifier._asdict())
    thresholds, about_entailment = {}, {}
    if having(setup.used, Relation.HYPERNYM).any():
        true, near_misses = entailment_examples(setup.known, data.original, seed)
        for space in data.fitted, data.original:
            thresholds[space.name], about_entailment[space.name] = entailment_thresholds(data, space, true, near_misses)
        if not map_trust:  # the vectors of words outside the lexicons then say nothing of their breadth
            for case in "uncovered", "ruled_out":
                thresholds["fitted"].pop(case, None)
    return thresholds, {"entailment": about_entailment, "relation_classifier": about_classifier}


def build_indexes(folder: Path, spaces: list[str], words: int) -> dict[str, Any]:
    """Each space's search settings, or None where it is scanned. Spaces are indexed side by side."""
    if words < _SMALLEST_INDEXED:
        return dict.fromkeys(spaces)
    threads = str(max(1, usable_cpus() // len(spaces)))
    environment = os.environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
    command = [sys.executable, "-P", "-m", "taxofit.search.index_building", str(folder)]
    pipe = subprocess.PIPE
    builders = {
        space: subprocess.Popen([*command, space], stdout=pipe, stderr=pipe, env=environment, text=True)
        for space in spaces
    }
    try:
        outputs = {space: builder.communicate() for space, builder in builders.items()}
    finally:
        for builder in builders.values():
            builder.kill()
    tunings = {}
    for space, (output, errors) in outputs.items():
        tunings[space] = None if builders[space].returncode else json.loads(output)
        if builders[space].returncode:  # the fit is worth more than its index
            reason = errors.strip().rpartition("\n")[2] or "it was killed, perhaps for lack of memory"
            logging.getLogger(__name__).warning("The %s space has no index, and will be scanned: %s", space, reason)
    return tunings
