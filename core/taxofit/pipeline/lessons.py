"""What a transformer is shown in each step of tuning."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

import numpy as np

from taxofit.evaluation.drift import nearest_others
from taxofit.evaluation.texts import Embed
from taxofit.languages.base import Contrast
from taxofit.lexicon.pairs import Pairs, ends, having, join, only
from taxofit.lexicon.relations import Relation
from taxofit.methods.df_encoder import DynamicFittingEncoder
from taxofit.methods.df_plus import FLAT_SIMILARITY
from taxofit.pipeline.setup import Setup
from taxofit.support.arrays import Floats
from taxofit.training.transformers.mentions import find_mentions
from taxofit.training.transformers.tuning import Step, Targets

_CONTRASTS, _WORDS, _SENTENCES, _RUN = 32, 80, 16, 2  # in a step; sentences come in runs of near neighbours
_DICTIONARY_TURNS = 3  # for each of the user's contrasts
_PARAPHRASE_FLOOR, _LISTED_FLOOR = 0.75, 0.98
_STRANGER_MARGIN = 0.1  # times the Wu-Palmer similarity
# People rate a statement and its denial as fairly alike, and a request and its opposite as not.
_MARGIN_SHARES = {"antonym": 0.6, "listed opposite": 0.8, "negation": 0.5}
_LISTED_MARGIN = 0.35  # with less, synonyms meet by all listed terms coming to count for nothing
_LONGEST_FRAME = 14  # words
_RANK_OFFSET = 3000
_MENDING_FROM, _MENDING_PASSAGES = 0.88, 4  # the last, small steps undo most of what long texts suffered
_EMBEDDED_AT_ONCE = 1024


def user_pairs(setup: Setup) -> Pairs:
    pairs = join([setup.used, only(setup.known, Relation.FORBIDDEN)])
    return pairs.compress(pairs["from_user"] & (pairs["steps"] == 1) & ~having(pairs, Relation.MERONYM))


@dataclass
class Lessons:
    setup: Setup
    method: DynamicFittingEncoder
    sentences: Sequence[str]  # the user's own, to lend to their terms

    def contrasts(self, seed: int) -> Iterator[Contrast]:
        setup, random = self.setup, Random(seed)
        relations = np.unique(setup.used["relation"][~setup.used["from_user"]]).tolist()
        streams = [setup.language.contrasts(relations, random)] * _DICTIONARY_TURNS if relations else []
        if len(pairs := user_pairs(setup)):
            streams.append(self._listed(pairs, random))
        while streams:
            for stream in list(streams):
                if contrast := next(stream, None):
                    yield contrast
                else:
                    streams.remove(stream)

    def _listed(self, pairs: Pairs, random: Random) -> Iterator[Contrast]:
        """A term goes in a sentence of the user's that has it, or else in place of a word of any sentence."""
        vocabulary, language = self.setup.constraint_set.vocabulary, self.setup.language
        short = [text for text in [*self.sentences, *language.sentences()] if text.count(" ") < _LONGEST_FRAME]
        terms = vocabulary.words(np.unique(ends(pairs)).tolist())
        own, mentions = find_mentions(terms, "\n".join(self.sentences))
        slots = defaultdict(list)
        for row, place, start, end in mentions:
            slots[terms[row]].append((own[place][:start], own[place][end:]))

        def slot(term: str) -> tuple[str, str]:
            if slots[term] and random.random() < 0.5:
                return random.choice(slots[term])
            text = random.choice(short) if short and random.random() < 0.9 else ""
            words = [found for found in re.finditer(r"\w+", text) if found[0].lower() not in language.function_words]
            return (text[: (word := random.choice(words)).start()], text[word.end() :]) if words else ("", "")

        related = {frozenset(vocabulary.words(pair)) for pair in ends(pairs).tolist()}
        while True:
            pair = pairs[random.randrange(len(pairs))]
            relation, both = Relation(pair["relation"]), vocabulary.words([pair["first"], pair["second"]])
            term, other = both if relation is Relation.HYPERNYM else random.sample(both, 2)
            if (stranger := random.choice(terms)) == term or frozenset((term, stranger)) in related:
                stranger = vocabulary[random.randrange(len(vocabulary))]
            before, after = slot(term)
            text, swapped, unrelated = (before + word + after for word in (term, other, stranger))
            if relation is Relation.SYNONYM:
                yield Contrast("listed synonym", text, swapped, unrelated, 1.0)
            elif relation is Relation.HYPERNYM:
                similarity = float(np.nan_to_num(pair["similarity"], nan=FLAT_SIMILARITY))
                yield Contrast("hypernym", text, swapped, unrelated, similarity)
            else:
                yield Contrast("listed opposite", text, text, swapped)

    def steps(
        self, count: int, embed: Embed, words: Floats, ordinary: Targets, passages: Targets, seed: int
    ) -> Iterator[Step]:
        """`embed` is the source's, and `words` has a target for each row of the table."""
        vocabulary, random = self.setup.constraint_set.vocabulary, np.random.default_rng(seed)
        contrasts, neighbours = _with_subjects(self.contrasts(seed), embed), nearest_others(ordinary.vectors, _RUN - 1)
        has_dictionary = not self.setup.used["from_user"].all()
        chances = np.cumsum(1 / (np.arange(len(words)) + _RANK_OFFSET) ** 2)  # common words come first
        order = cycle(range(len(passages.texts)))
        for step in range(count):
            long = list(islice(order, 1 if step < _MENDING_FROM * count else _MENDING_PASSAGES))
            drawn, subjects = zip(*islice(contrasts, _CONTRASTS), strict=True)
            size = _WORDS if has_dictionary else _WORDS // 8
            rows = np.searchsorted(chances, random.random(size) * chances[-1])
            firsts = random.integers(len(ordinary.texts), size=_SENTENCES // _RUN)
            kept = [*firsts.tolist(), *neighbours[firsts].ravel().tolist()]
            margins, floors = np.array([self._demands(contrast) for contrast in drawn], np.float32).T
            yield Step(
                [contrast.text for contrast in drawn],
                [contrast.near for contrast in drawn],
                [contrast.far for contrast in drawn],
                margins,
                floors,
                np.array(subjects),
                Targets(vocabulary.words(rows.tolist()), words[rows]),
                Targets([ordinary.texts[place] for place in kept], ordinary.vectors[kept]),
                Targets([passages.texts[each] for each in long], passages.vectors[long]),
            )

    def _demands(self, contrast: Contrast) -> tuple[float, float]:
        """The margin, and the least cosine of the nearer text."""
        floor = {"listed synonym": _LISTED_FLOOR, "hypernym": 0}.get(contrast.kind, _PARAPHRASE_FLOOR)
        if contrast.similarity is None:
            return self.method.opposite_margin * _MARGIN_SHARES.get(contrast.kind, 1), floor
        margin = _LISTED_MARGIN if contrast.kind == "listed synonym" else _STRANGER_MARGIN
        return margin * contrast.similarity, floor


def _with_subjects(contrasts: Iterator[Contrast], embed: Embed) -> Iterator[tuple[Contrast, Floats]]:
    """A text and its opposite are about one thing, which the source already knows."""
    while drawn := list(islice(contrasts, _EMBEDDED_AT_ONCE)):
        for contrast, vector in zip(drawn, embed([each.text for each in drawn]), strict=True):
            yield contrast, vector * (contrast.similarity is None)
