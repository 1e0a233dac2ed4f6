"""The texts whose vectors `df-encoder` must leave where they were."""

from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from taxofit.errors import InputError
from taxofit.lexicon.pairs import having
from taxofit.lexicon.relations import Relation
from taxofit.pipeline.setup import Setup
from taxofit.support.arrays import blocks, unit
from taxofit.training.transformers.mentions import split_sentences
from taxofit.training.transformers.tuning import Targets

_MOST_HELD, _FEWEST_HELD = 1000, 10
_SENTENCES_PER_QUESTION, _SENTENCES_PER_PASSAGE = 3, 10
_TOPIC_POOL, _TOPIC_WORDS, _PASSAGE_WORDS = 14_000, 400, (40, 110)
_GLUE_CHANCE = 0.6


@dataclass
class Sentences:
    """From the language and from the user. Those `held` only measure drift."""

    own: list[str]
    training: list[str]
    held: dict[str, list[str]]

    @classmethod
    def of(cls, setup: Setup, text: str, count: int) -> Self:
        own, language = split_sentences(text), setup.language
        if text and len(set(own)) < 2 * _FEWEST_HELD:
            raise InputError(f"`sentences` has {len(set(own))} different ones, and needs {2 * _FEWEST_HELD} or more.")
        sources = {"general": language.sentences(), "yours": own}
        if not any(sources.values()):
            raise InputError("df-encoder has ordinary sentences only for English. Give your own in `sentences`.")
        held, rest = {}, {name: list[str]() for name in sources}
        for name, texts in sources.items():
            if texts := list(dict.fromkeys(texts)):
                Random(0).shuffle(texts)
                size = min(len(texts) // 2, _MOST_HELD, max(count, 200))
                held[name], rest[name] = texts[:size], texts[size:][: count // 2 if own else count]
        general = rest["general"]
        if (having(setup.used, Relation.ANTONYM) & ~setup.used["from_user"]).any():
            # Told both to move a request and to keep one like it, the model would only learn to tell the two apart.
            general = [each for each in general if not language.invites_contrast(each)]
        questions = language.long_questions(len(general) // _SENTENCES_PER_QUESTION, Random(0))
        training = [*rest["yours"], *general[len(questions) :], *questions]
        Random(0).shuffle(training)
        return cls(rest["yours"], training, held)


def passages(setup: Setup, sentences: Targets, count: int) -> list[str]:
    """Long texts on one subject: in turn, a sentence's nearest others, and a word's."""
    half = min(count // 2 + 1, len(sentences.texts))
    return [text for pair in zip(_of_sentences(sentences, half), _of_words(setup, half), strict=True) for text in pair]


def _of_sentences(sentences: Targets, count: int) -> list[str]:
    nearest = np.concatenate(
        [
            np.argsort(-sentences.vectors[block] @ sentences.vectors.T)[:, :_SENTENCES_PER_PASSAGE]
            for block in blocks(count, 256)
        ]
    )
    return [". ".join(sentences.texts[place] for place in places) for places in nearest.tolist()]


def _of_words(setup: Setup, count: int) -> list[str]:
    """These have the words that tuning moves, in a setting where they must count as they did."""
    random = Random(0)
    in_use = (word for text in setup.language.sentences()[::100] for word in text.split())
    glue = [word for word in in_use if word in setup.language.function_words] or [""]
    directions, texts = unit(setup.original[:_TOPIC_POOL]), []
    for _ in range(count):
        near = np.argsort(-directions @ directions[random.randrange(len(directions))])[:_TOPIC_WORDS]
        rows = [near[int(random.random() ** 2 * len(near))] for _ in range(random.randint(*_PASSAGE_WORDS))]
        words = setup.constraint_set.vocabulary.words(rows)
        texts.append(
            " ".join(f"{word} {random.choice(glue)}" if random.random() < _GLUE_CHANCE else word for word in words)
        )
    return texts
