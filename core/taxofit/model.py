"""A fitted model, as its users see it: a thin face over the queries and the exports."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Concatenate

from taxofit.choices import (
    DEFAULT_DIFF_K,
    DEFAULT_FORMAT,
    DEFAULT_K,
    DEFAULT_MIN_SCORE,
    DEFAULT_RULE_K,
    DEFAULT_SPACE,
    ExportFormat,
    Lengths,
    SpaceName,
)
from taxofit.errors import InputError, checks_arguments
from taxofit.exports.options import Export
from taxofit.exports.targets import render
from taxofit.queries.analogy import ANALOGY
from taxofit.queries.base import Query
from taxofit.queries.concepts import CONCEPT, LINK, PLACE, Link, link_many
from taxofit.queries.diff import moved_most
from taxofit.queries.entailment import ENTAILMENT
from taxofit.queries.hierarchy import HYPERNYMS, HYPONYMS
from taxofit.queries.movement import MOVEMENT
from taxofit.queries.neighbors import NEIGHBORS
from taxofit.queries.relation import RELATION
from taxofit.queries.similarity import SIMILARITY, similarities
from taxofit.queries.vector import VECTOR
from taxofit.store.data import ModelData
from taxofit.store.folder import MANIFEST
from taxofit.support.arrays import Floats, Ints
from taxofit.support.atomic import expand_home, new_folder
from taxofit.vectors.vocabulary import MISSING

QUERIES: list[Query[..., Any, Any]] = []  # those of `Model`, for which the routes and the commands are made


def _method[**Arguments, Result](
    query: Query[Arguments, Result, Any],
) -> Callable[Concatenate["Model", Arguments], Result]:
    def method(self: "Model", /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return query.call(self._data, arguments, keywords)

    QUERIES.append(query)
    return query.lend_signature(method)


class Model:
    """Word vectors before and after fitting, with the facts of their lexicons. `load` and `fit` give one.

    A query raises `UnknownWordError` for a word that it cannot answer for, and another `TaxofitError` for a wrong
    argument. `word in model` says whether a word has a row.
    """

    similarity = _method(SIMILARITY)
    neighbors = _method(NEIGHBORS)
    analogy = _method(ANALOGY)
    entailment = _method(ENTAILMENT)
    relation = _method(RELATION)
    hypernyms = _method(HYPERNYMS)
    hyponyms = _method(HYPONYMS)
    vector = _method(VECTOR)
    movement = _method(MOVEMENT)
    link = _method(LINK)
    place = _method(PLACE)
    concept = _method(CONCEPT)

    def __init__(self, data: ModelData) -> None:
        self._data = data

    def __repr__(self) -> str:
        return f"<Model {self._data.manifest['spec']['method']}, {len(self._data.vocabulary):,} words>"

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._data.vocabulary.find(word) != MISSING

    @property
    def folder(self) -> Path:
        """Where its files are."""
        return self._data.folder

    @cached_property
    def words(self) -> list[str]:
        """Every word, in the order of the vectors."""
        return self._data.vocabulary.words(range(len(self._data.vocabulary)))

    @property
    def report(self) -> dict[str, Any]:
        """What was read and matched, the losses, the time taken, and the scores before and after."""
        return self._data.report

    @checks_arguments
    def rows_of(self, words: Iterable[str]) -> Ints:
        """Look up a long allow-list once.

        Args:
            words: The list. Unknown words are passed over.

        Returns:
            Something to pass as `among` to any number of queries.
        """
        return self._data.rows_of(_word_list(words))

    @checks_arguments
    def encode(self, texts: Iterable[str] | str, *, space: SpaceName = DEFAULT_SPACE) -> Floats:
        """Vectors for any texts, in the same space as the words. No text is refused.

        Args:
            texts: A list, or one text. Only the first 20,000 characters of each are read.
            space: `fitted`, `original`, or LexSub's `subspace`.

        Returns:
            One float32 unit row for each text, or just the row for a lone text. It is zero if nothing is known.
        """
        vectors = self._data.encoder(space).encode([texts] if isinstance(texts, str) else _word_list(texts))
        return vectors[0] if isinstance(texts, str) else vectors

    @checks_arguments
    def link_many(
        self,
        texts: Iterable[str],
        k: int = DEFAULT_K,
        *,
        min_score: float | None = None,
        under: str | None = None,
        space: SpaceName = DEFAULT_SPACE,
    ) -> list[list[Link]]:
        """`link` for many mentions at once, which is many times quicker than one by one.

        Args:
            texts: The mentions.
            k, min_score, under, space: As for `link`.
        """
        options = LINK.checked({"k": k, "min_score": min_score, "under": under, "space": space})
        return link_many(self._data, _word_list(texts), **options)

    @checks_arguments
    def similarities(self, pairs: Iterable[Sequence[str]], *, space: SpaceName = DEFAULT_SPACE) -> Floats:
        """The cosines of many pairs at once.

        Args:
            pairs: Two words each, as in `[("hot", "cold"), ("hot", "warm")]`.
            space: `fitted`, `original`, or LexSub's `subspace`.

        Returns:
            One cosine for each pair, which is NaN if a word is unknown.
        """
        return similarities(self._data, list(pairs), space)

    @checks_arguments
    def diff(
        self, other: "Model | None" = None, k: int = DEFAULT_DIFF_K, *, among: Iterable[str] | None = None
    ) -> list[dict[str, Any]]:
        """The words that moved most.

        Args:
            other: An earlier model to compare with. By default, this one's original vectors.
            k: How many words.
            among: Only these words.

        Returns:
            For each `word`, how far it `moved` (1 - cosine), and its neighbours `before` and `after`.
        """
        if not (isinstance(k, int) and k >= 1):
            raise InputError(f"k must be 1 or more, not {k!r}.")
        before = None if other is None else data_of(other)
        return moved_most(self._data, before, k, None if among is None else self.rows_of(among))

    @checks_arguments
    def export(
        self,
        path: str | Path,
        format: ExportFormat = DEFAULT_FORMAT,
        *,
        space: SpaceName = DEFAULT_SPACE,
        terms: Iterable[str] | None = None,
        lengths: Lengths | None = None,
        unit: bool = False,
        restore_prefix: bool = False,
        min_score: float = DEFAULT_MIN_SCORE,
        k: int = DEFAULT_RULE_K,
        hyponyms: bool = False,
    ) -> None:
        """Write a file for another tool. It appears whole or not at all.

        Args:
            path: The file, which is replaced if it exists; or a new folder, for a format that is one.
            format: `npz`, `word2vec`, `word2vec-binary`, `glove` or `textattack` for vectors; `solr` or
                `elasticsearch` for search rules; `suggestions` for a table of doubtful rules to review;
                `model2vec` or `sentence-transformers` for a folder that encodes texts in those libraries.
            space: The vectors to write, or to score pairs with.
            terms: Only these words. Rules of your own are always kept.
            lengths: For vectors: `fitted` lengths carry entailment, and `original` ones suit tools that average
                words. By default npz has `fitted`, TextAttack `unit`, and the others `original`.
            unit: The same as `lengths="unit"`.
            restore_prefix: For vectors: put back a prefix, such as /c/en/, that reading stripped.
            min_score: For rules: the least cosine of a pair that is not your own.
            k: For rules: the most expansions of a term, besides your own pairs.
            hyponyms: For rules: also expand a term to its narrower terms, one way.
        """
        options = {name: value for name, value in locals().items() if name in Export.model_fields}
        render(self._data, Export.parse(**options)).save(expand_home(path))

    @checks_arguments
    def save(self, folder: str | Path) -> None:
        """Copy the model.

        Args:
            folder: A new or empty folder, which appears whole or not at all.
        """
        with new_folder(expand_home(folder)) as draft:
            for name in MANIFEST, *self._data.manifest["files"]:
                shutil.copyfile(self.folder / name, draft / name)


@checks_arguments
def load(folder: str | Path) -> Model:
    """Open a model. Its matrices are mapped and not read, so this is quick whatever its size.

    Args:
        folder: One that `fit` or `Model.save` wrote, with this release or an earlier one.
    """
    return Model(ModelData.open(folder))


def data_of(model: Model) -> ModelData:
    """For the rest of the library, and not for users."""
    if not isinstance(model, Model):
        raise InputError(f"Give a model from `taxofit.load` or `taxofit.fit`, and not {model!r}.")
    return model._data


def _word_list(words: Iterable[str]) -> list[str]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise InputError(f"Give a list of words, as in [{words!r}].")
    listed = list(words)
    if others := [word for word in listed if not isinstance(word, str)]:
        raise InputError(f"Give only strings, and not {others[0]!r}.")
    return listed
