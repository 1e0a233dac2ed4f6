"""A model folder mapped into memory. Queries, exports and scores are functions of this."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers import Tokenizer

from taxofit.constraints.concept_graph import ConceptGraph
from taxofit.constraints.concepts import Concepts
from taxofit.constraints.kinship import Kinship
from taxofit.constraints.relatives import Relatives
from taxofit.encoders.bag import BagOfTokens, Encoder
from taxofit.encoders.pieces import PieceSplitter, TokenTable
from taxofit.encoders.transformer import OnnxEncoder
from taxofit.encoders.words import WordSplitter
from taxofit.errors import InputError
from taxofit.languages import language_named
from taxofit.search.lists import RowLists
from taxofit.search.space import Space
from taxofit.store import format_1
from taxofit.store.folder import REPORT, TOKENIZER, TUNED_FOLDER, read_manifest
from taxofit.store.relation_classifier import RelationClassifier
from taxofit.support.array_files import map_arrays
from taxofit.support.arrays import Ints
from taxofit.support.atomic import expand_home
from taxofit.support.perceptron import Perceptron
from taxofit.vectors.vocabulary import MISSING, Vocabulary

_QUICK_SEARCH_BYTES = 3e7  # about a millisecond's reading


class ModelData:
    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self._is_format_1 = manifest.get("format_version") == 1
        self.folder, self.manifest = folder, format_1.upgrade_manifest(manifest) if self._is_format_1 else manifest
        self.language = language_named(self.manifest["language"])
        self.vocabulary = Vocabulary(map_arrays(folder, "vocabulary"))
        self.spaces = {name: Space(folder, name, tuning) for name, tuning in manifest["indexes"].items()}
        self.fitted, self.original = self.spaces["fitted"], self.spaces["original"]
        self.projections = map_arrays(folder, "projection")  # LexSub's
        # For each space, if hypernyms were fitted: the HyperScores at which a guess is likelier right than wrong.
        self.thresholds: dict[str, dict[str, float]] = self.manifest["entailment_thresholds"]
        if self._is_format_1:
            self.relatives = format_1.read_relatives(folder)
            self.graph, self.kinship = ConceptGraph.of([], []), format_1.kinship_of(self.relatives)
            self.concepts = Concepts.of(self.graph, [], len(self.vocabulary))
            self.label_lists = RowLists.unclustered(np.empty(0, int))
        else:
            self.relatives = Relatives(map_arrays(folder, "relatives"))
            self.graph, self.kinship = ConceptGraph(map_arrays(folder, "graph")), Kinship(map_arrays(folder, "kinship"))
            self.concepts = Concepts(self.graph, map_arrays(folder, "concepts"))
            self.label_lists = RowLists(**map_arrays(folder, "label_lists"))
        self.words = WordSplitter(self.vocabulary, self.language)
        self.encodes_any_text = (folder / TOKENIZER).exists()  # an unknown word then falls into known pieces
        self.has_transformer = (folder / TUNED_FOLDER).exists()
        self.reads_negation: bool = manifest.get("reads_negation", False)  # in the fitted space

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        path = expand_home(folder).resolve()
        return cls(path, read_manifest(path))

    @cached_property
    def classifier(self) -> RelationClassifier:
        network = Perceptron(**map_arrays(self.folder, "classifier"))
        return RelationClassifier.of_format_1(network) if self._is_format_1 else RelationClassifier(network)

    @property
    def has_fitted_hypernyms(self) -> bool:
        return "fitted" in self.thresholds

    @cached_property
    def report(self) -> dict[str, Any]:
        return json.loads((self.folder / REPORT).read_bytes())

    @cached_property
    def searches_quickly(self) -> bool:
        return all(space.search_cost <= _QUICK_SEARCH_BYTES for space in self.spaces.values())

    @cached_property
    def _bags(self) -> dict[str, BagOfTokens]:
        if not self.encodes_any_text:
            return {name: self.words.bag(space.vectors) for name, space in self.spaces.items()}
        splitter = PieceSplitter(Tokenizer.from_file(str(self.folder / TOKENIZER)))
        tables = {name: TokenTable(**map_arrays(self.folder, f"tokens.{name}")) for name in self.spaces}
        return {name: tables[name].bag(splitter, space.vectors) for name, space in self.spaces.items()}

    @cached_property
    def _transformers(self) -> dict[str, OnnxEncoder]:
        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        return {name: OnnxEncoder(self.folder / f"{name}.onnx", tokenizer) for name in self.spaces}

    def bag(self, space: str) -> BagOfTokens:
        return self._bags[self.space(space).name]

    def encoder(self, space: str) -> Encoder:
        return self._transformers[self.space(space).name] if self.has_transformer else self.bag(space)

    def prepared(self) -> Self:
        """Load now what would be loaded on first use, so that no query waits and none needs the folder."""
        _ = self.report, self.classifier, self.words.phrases, self.encoder("fitted")
        _ = [space.is_indexed for space in self.spaces.values()]
        return self

    def space(self, name: str) -> Space:
        if name not in self.spaces:
            raise InputError(f"This model has no space {name!r}. It has {', '.join(self.spaces)}.")
        return self.spaces[name]

    def rows_of(self, words: Iterable[str]) -> Ints:
        """The distinct rows of the known words."""
        rows = np.unique(self.vocabulary.find_all(list(words)))
        return rows[rows != MISSING]
