"""A model as the files that other tools read."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, Self

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from taxofit.arrays import Floats, Ints, blocks
from taxofit.choices import DEFAULT_FORMAT, DEFAULT_SPACE, ExportFormat, SpaceName
from taxofit.errors import InputError, explain
from taxofit.model.model import Model
from taxofit.model.neighbors import first_allowed
from taxofit.model.synonym_rules import expansions
from taxofit.vectors.writing import binary_chunks, npy_chunks, text_chunks, zip_chunks

SUFFIXES = {"npz": "npz", "word2vec-binary": "bin", "elasticsearch": "json", "textattack": "zip"}
_BLOCK = 1024
_TEXTATTACK_NEIGHBORS = 50


class Export(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: ExportFormat = DEFAULT_FORMAT
    space: SpaceName = DEFAULT_SPACE
    unit: bool = Field(False, description="Scale rows to length 1. That erases entailment, which lengths carry.")
    restore_prefix: bool = Field(False, description="Put back a prefix, such as /c/en/, that reading stripped.")
    terms: list[str] | None = Field(None, description="Export only these words.")
    min_score: float = Field(0.7, ge=-1, le=1, description="Rules: the least cosine for a pair that is not your own.")
    k: int = Field(5, ge=0, le=100, description="Rules: the most expansions of a term, besides your own pairs.")
    hyponyms: bool = Field(False, description="Rules: also expand a term to its narrower terms, one way.")

    @classmethod
    def parse(cls, **options: Any) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            raise InputError(f"Cannot export. {explain(error.errors())}.") from None

    @property
    def suffix(self) -> str:
        return SUFFIXES.get(self.format, "txt")

    def chunks(self, model: Model) -> Iterator[bytes]:
        """Check the request at once, and produce the file lazily."""
        terms = None if self.terms is None else model.rows_of(self.terms)
        if terms is not None and not len(terms):
            raise InputError(f"The model has none of the {len(self.terms or []):,} terms. Give one term to a line.")
        if self.format in ("solr", "elasticsearch"):
            return self._rules(model, terms)
        rows = np.arange(len(model.vocabulary)) if terms is None else terms
        shape = len(rows), model.space(self.space).vectors.shape[1]
        words, vectors = self._words(model, rows), self._vectors(model, rows)
        if self.format == "textattack":
            return self._textattack(model, rows, shape)
        if self.format == "npz":
            longest = max(max(map(len, block)) for block in self._words(model, rows))
            members = {
                "words.npy": npy_chunks(shape[:1], f"<U{longest}", words),
                "vectors.npy": npy_chunks(shape, "<f4", vectors),
            }
            return zip_chunks(dict(members))
        header = [] if self.format == "glove" else [b"%d %d\n" % shape]
        write = binary_chunks if self.format == "word2vec-binary" else text_chunks
        return chain(header, write(zip(words, vectors, strict=True)))

    def _words(self, model: Model, rows: Ints) -> Iterator[list[str]]:
        prefix = model.manifest["prefix"] if self.restore_prefix else ""
        for block in blocks(len(rows), _BLOCK):
            yield [prefix + word for word in model.vocabulary.words(rows[block].tolist())]

    def _vectors(self, model: Model, rows: Ints) -> Iterator[Floats]:
        space, unit = model.space(self.space), self.unit or self.format == "textattack"
        for block in blocks(len(rows), _BLOCK):
            yield space.directions(rows[block]) if unit else space.vectors[rows[block]]

    def _rules(self, model: Model, terms: Ints | None) -> Iterator[bytes]:
        """Always `term => term, others`, which says just what it means, whatever the engine's `expand` is."""
        from taxofit.lexicon.solr import escape

        # The engine knows a term as the user spelled it, which may not be as the vectors do.
        spellings = dict(zip(model.vocabulary.find_all(self.terms or []).tolist(), self.terms or [], strict=True))
        found = (
            [escape(spellings.get(row) or model.vocabulary[row].replace("_", " ")) for row in rule]
            for rule in expansions(model, terms, self.min_score, self.k, self.hyponyms)
        )
        # An analyser reduces bare punctuation to nothing, and the engine then rejects the whole file.
        rules = (
            f"{rule[0]} => {', '.join(rule)}" for rule in found if all(any(map(str.isalnum, term)) for term in rule)
        )
        if self.format == "solr":
            while some := list(islice(rules, _BLOCK)):
                yield "".join(f"{rule}\n" for rule in some).encode(errors="replace")
        else:
            yield orjson.dumps({"synonyms_set": [{"synonyms": rule} for rule in rules]})

    def _textattack(self, model: Model, rows: Ints, shape: tuple[int, int]) -> Iterator[bytes]:
        """The four arguments of TextAttack's `WordEmbedding`."""
        rankings = model.space(self.space).widening_each(rows, _TEXTATTACK_NEIGHBORS)

        def neighbor_rows() -> Iterator[Ints]:
            for block in blocks(len(rows), _BLOCK):
                # With too few words to go round, a row is filled up with the word itself, which swaps nothing.
                table = np.repeat(rows[block, None], _TEXTATTACK_NEIGHBORS + 1, axis=1)
                for line in table:
                    near = first_allowed(model.relatives, line[0], _TEXTATTACK_NEIGHBORS, next(rankings))[0]
                    line[1 : len(near) + 1] = near
                yield np.searchsorted(rows, table)

        words = list(chain.from_iterable(self._words(model, rows)))
        yield from zip_chunks(
            {
                "embedding_matrix.npy": npy_chunks(shape, "<f4", self._vectors(model, rows)),
                "word2index.json": [orjson.dumps({word: place for place, word in enumerate(words)})],
                "index2word.json": [orjson.dumps(words)],
                "nn_matrix.npy": npy_chunks((len(rows), _TEXTATTACK_NEIGHBORS + 1), "<i4", neighbor_rows()),
            }
        )
