"""The `hf:ORG/MODEL` source: a transformer's static vectors, computed once and cached."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.errors import InputError
from taxofit.languages import ENGLISH, language_of
from taxofit.languages.base import Language
from taxofit.lexicon.lexicon import Lexicon
from taxofit.pipeline.spec import JobSpec, hub_model
from taxofit.pipeline.teacher import Teacher
from taxofit.resources.hub import download
from taxofit.settings import Settings
from taxofit.support.arrays import Floats, Mask
from taxofit.support.delimited import read_terms
from taxofit.support.text_files import read_text
from taxofit.training.transformers.mentions import find_mentions
from taxofit.training.transformers.sentence_model import is_sentence_model
from taxofit.vectors.embeddings import Embeddings, check_size

_FEWEST_FOR_A_MEAN, _FEWEST_GENERAL_WORDS = 50, 1000


def transformer_embeddings(
    spec: JobSpec,
    given: Mapping[str, Any],
    lexicons: Sequence[Lexicon],
    language: Language | None,
    on_progress: Callable[[float], None],
) -> tuple[Embeddings, Teacher]:
    """The words' vectors, and the transformer that gave them."""
    name = spec.embeddings
    words = choose_words(lexicons, read_terms(given[spec.words]) if spec.words else None, language)[: spec.max_words]
    if len(words) < 2:
        raise InputError("A transformer source needs two words or more. Give one word to a line in `words`.")
    check_size(name, len(words), 1, Settings.read())
    text = read_text(given[spec.sentences]) if spec.sentences and not spec.configured_method().tunes_encoder else ""
    folder = download(*hub_model(name))
    pinned = _pin(spec, folder)
    teacher = Teacher(name, pinned, folder)
    stacked = teacher.remembered((words, text), lambda: _distil(teacher, words, text, on_progress))
    vectors, teacher.centre = stacked[:-1], stacked[-1].copy()
    # The mean of an ontology's labels is their subject, and taking it away would make all other words alike.
    terms = {term for lexicon in lexicons if not lexicon.is_dictionary for term in lexicon.terms}
    if terms and (general := np.array([word not in terms for word in words])).sum() >= _FEWEST_GENERAL_WORDS:
        offset = vectors.mean(axis=0, where=general[:, None])
        vectors -= offset
        teacher.centre += offset
    how = "the model's own pooling" if pinned.pooling == "model" else f"layer {pinned.layer}, pooling {pinned.pooling}"
    how += "" if spec.configured_method().tunes_encoder else ", centred"
    return Embeddings(words, vectors, [f"revision {folder.name[:12]}, {how}"], name), teacher


def choose_words(lexicons: Sequence[Lexicon], listed: list[str] | None, language: Language | None = None) -> list[str]:
    """The user's terms, then the user's list or else the language's common words and the dictionaries' single ones."""
    words = [term for lexicon in lexicons if not lexicon.is_dictionary for term in lexicon.terms]
    if listed is not None:
        return list(dict.fromkeys([*listed, *words]))
    guessed = dict.fromkeys(language_of(_words_of(lexicon)) for lexicon in lexicons) or [ENGLISH]
    for each in [language] if language else guessed:
        words += each.common_words()
    single = [term for lexicon in lexicons if lexicon.is_dictionary for term in lexicon.terms if " " not in term]
    words += single if language and not language.capitals_mark_names else map(str.lower, single)
    return list(dict.fromkeys(words))


def _words_of(lexicon: Lexicon) -> list[str]:
    """An ontology's labels are mostly phrases, and its lone words mostly jargon, which says little of its language."""
    return [word for term in lexicon.terms[:: len(lexicon.terms) // 1000 + 1] for word in term.split()]


def _pin(spec: JobSpec, folder: Path) -> JobSpec:
    pooling, layer = spec.pooling, spec.layer
    if spec.configured_method().tunes_encoder:
        pooling = "model"
    elif pooling == "auto":
        pooling = "model" if layer is None and not spec.sentences and is_sentence_model(folder) else "word"
    if pooling != "model" and layer is None:
        layer = -1
    embeddings = f"hf:{hub_model(spec.embeddings).repository}@{folder.name}"
    return spec.model_copy(update={"embeddings": embeddings, "pooling": pooling, "layer": layer})


def _distil(teacher: Teacher, words: list[str], text: str, on_progress: Callable[[float], None]) -> Floats:
    """The words' vectors, centred, and then one more row with their mean."""
    if text:
        vectors, in_context = _pool_words(teacher, words, text, on_progress)
    else:
        vectors, in_context = teacher.pool(words, on_progress), np.zeros(len(words), bool)
    # States share a large mean, which differs between words alone and words in context.
    overall = vectors.mean(axis=0)
    for group in in_context, ~in_context:
        vectors[group] -= vectors[group].mean(axis=0) if group.sum() >= _FEWEST_FOR_A_MEAN else overall
    return np.vstack([vectors, overall])


def _pool_words(
    teacher: Teacher, words: list[str], text: str, on_progress: Callable[[float], None]
) -> tuple[Floats, Mask]:
    """Average each word over its sentences, and say which had any. A word that is in none is encoded alone."""
    spec = teacher.spec
    layer, pooling = -1 if spec.layer is None else spec.layer, spec.pooling
    sentences, mentions = find_mentions(words, text)
    mentioned = {mention.row for mention in mentions}
    in_sentences = sum(map(len, sentences))
    in_lone_words = sum(len(word) for row, word in enumerate(words) if row not in mentioned)
    split = in_sentences / (in_sentences + in_lone_words)  # the sentences' share of the work

    vectors, counts = teacher.transformer.pool_mentions(
        sentences, mentions, len(words), layer, pooling, lambda share: on_progress(share * split)
    )
    vectors /= np.maximum(counts, 1)[:, None]
    alone = np.flatnonzero(counts == 0)
    vectors[alone] = teacher.pool([words[row] for row in alone], lambda share: on_progress(split + share * (1 - split)))
    return vectors, counts > 0
