"""English as a `Language`, answered from WordNet and a few word lists."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from random import Random

import numpy as np

from taxofit.languages.base import Contrast, Inflections, Language, Senses
from taxofit.languages.english.contrasts import Contrasts
from taxofit.languages.english.frames import QUESTIONS
from taxofit.languages.english.offensive import is_offensive
from taxofit.languages.english.opposites import invites_contrast
from taxofit.languages.english.senses import WordNetSenses
from taxofit.languages.english.wordnet import (
    definitions,
    examples,
    inflected_forms,
    ordinary_words,
    tagged_counts,
    wordnet,
)
from taxofit.languages.english.words import FUNCTION_WORDS, GLUE_WORDS, NEGATION, plural, stem
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING, Vocabulary

_SAMPLE, _FEWEST_TO_JUDGE, _LEAST_ORDINARY_SHARE = 2000, 20, 0.4
_USES_PER_FORM = 0.25  # of a lemma's occurrences, roughly
_DEFINITION_STRIDE = 5  # definitions are many, and less like what people write than examples are
_QUESTION_WORDS = range(11, 24)
_UNSEEN_USES = 0.5  # for a word that SemCor never tags


@cache
def _sentences() -> list[str]:
    return [*chain.from_iterable(examples()), *definitions()[::_DEFINITION_STRIDE]]


class English(Language):
    function_words, glue_words = FUNCTION_WORDS, GLUE_WORDS
    is_offensive, stem = staticmethod(is_offensive), staticmethod(stem)

    def recognises(self, words: Iterable[str]) -> bool:
        sample = [word.lower() for word in islice(words, _SAMPLE) if word.isalpha() and len(word) > 3]
        ordinary = sum(map(self.is_ordinary, sample))
        return len(sample) < _FEWEST_TO_JUDGE or ordinary > _LEAST_ORDINARY_SHARE * len(sample)

    def is_ordinary(self, word: str) -> bool:
        return word in ordinary_words()

    def common_words(self) -> list[str]:
        forms = inflected_forms()
        uses = Counter(dict(zip(wordnet().terms, tagged_counts().tolist(), strict=True)))
        uses.update(dict(zip(forms.words, (_USES_PER_FORM * forms.counts).tolist(), strict=True)))
        tagged = [word.lower() for word, count in uses.most_common() if count and " " not in word]
        return [*sorted(filter(str.isalpha, FUNCTION_WORDS)), *tagged]

    def sentences(self) -> list[str]:
        return _sentences()

    def contrasts(self, relations: Collection[int], random: Random) -> Iterator[Contrast]:
        return Contrasts(random).stream(relations)

    def invites_contrast(self, text: str) -> bool:
        return invites_contrast(text)

    def long_questions(self, count: int, random: Random) -> list[str]:
        meanings = (
            text.partition(";")[0] for text, id in zip(definitions(), wordnet().ids, strict=True) if id[-1] == "n"
        )
        long = [text for text in meanings if text.count(" ") in _QUESTION_WORDS and "(" not in text]
        return [random.choice(QUESTIONS).format(text) for text in random.sample(long, count)]

    def negation_in(self, text: str) -> str | None:
        return found[0] if (found := NEGATION.search(text)) else None

    def inflections(self, vocabulary: Vocabulary, user_rows: Ints) -> Inflections:
        forms, term_rows = inflected_forms(), vocabulary.find_exact(wordnet().terms)
        jargon = [word for word in vocabulary.words(user_rows.tolist()) if not self.is_ordinary(word)]
        rows = vocabulary.find_exact([*forms.words, *map(plural, jargon)])
        lemmas = np.concatenate([term_rows[forms.lemmas], vocabulary.find_exact(jargon)])
        uses = _USES_PER_FORM * np.concatenate([forms.counts, np.zeros(len(jargon))]) + _UNSEEN_USES
        # `building` is mostly a noun of its own, `said` mostly a form of `say`: SemCor's counts tell which.
        other_uses = np.zeros(len(vocabulary))
        other_uses[term_rows[term_rows != MISSING]] = tagged_counts()[term_rows != MISSING] + _UNSEEN_USES
        known = (rows != MISSING) & (lemmas != MISSING)
        return Inflections(rows[known], lemmas[known], uses[known], other_uses[rows[known]])

    def senses(self, vocabulary: Vocabulary) -> Senses:
        return WordNetSenses(vocabulary)
