"""Sentences with a paraphrase and an opposite, made from WordNet's senses and examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, chain, product
from random import Random

import numpy as np

from taxofit.languages.base import Contrast
from taxofit.languages.english import frames
from taxofit.languages.english.opposites import everyday_opposites
from taxofit.languages.english.wordnet import examples, inflected_forms, tagged_counts, wordnet
from taxofit.languages.english.words import FUNCTION_WORDS, NEGATION
from taxofit.lexicon.pairs import ends, only
from taxofit.lexicon.relations import Relation

_Slots = Sequence[tuple[str, str]]

_PARTS_OF_SPEECH = {"v": 0.48, "a": 0.38, "n": 0.09, "r": 0.05}
_LONGEST_EXAMPLE, _LONGEST_OBJECT = 10, 4  # words
_COMMON_NOUNS = 6000
_BETWEEN_SYNSETS = 2  # the steps of an antonym link that passes through no near-synonym


class _Urn[Item]:
    def __init__(self, weights: dict[Item, float]) -> None:
        self.items, self._cumulative = list(weights), list(accumulate(weights.values()))

    def draw(self, random: Random) -> Item:
        return random.choices(self.items, cum_weights=self._cumulative)[0]


class Contrasts:
    def __init__(self, random: Random) -> None:
        self._random, self._lexicon = random, wordnet()
        self._parts = [id[-1] for id in self._lexicon.ids]
        self._words: dict[int, dict[str, float]] = defaultdict(dict)  # of each concept, by how usual they are for it
        self._commonest: dict[str, int] = {}
        senses, uses = self._lexicon.senses.tocoo(), (tagged_counts() + 0.3) ** 0.4
        for term, concept, salience in zip(senses.row.tolist(), senses.col.tolist(), senses.data.tolist(), strict=True):
            if (word := self._lexicon.terms[term]).islower() and word not in FUNCTION_WORDS:
                self._words[concept][word] = float(uses[term]) * salience**0.7
                if salience == 1:
                    self._commonest.setdefault(word, concept)
        self._words = dict(self._words)
        self._nouns = [word for word, concept in self._commonest.items() if self._parts[concept] == "n"][:_COMMON_NOUNS]
        self._forms = defaultdict(list)
        for form, lemma in zip(inflected_forms().words, inflected_forms().lemmas.tolist(), strict=True):
            self._forms[self._lexicon.terms[lemma]].append(form)
        self._index_links()
        self._index_examples()
        groups = [(part, group) for part, each in everyday_opposites().items() for group in each]
        # A group's first pairs are its commonest.
        self._everyday = [(part, pair, group) for part, group in groups for pair in [*group, *group[:2]]]
        self._everyday_adjectives = [each for each in self._everyday if each[0] == "a"]

    def _index_links(self) -> None:
        usual = {concept: max(words.values()) for concept, words in self._words.items()}

        def links(relation: Relation, most_steps: float = np.inf) -> list[tuple[int, int]]:
            found = only(self._lexicon.concept_links, relation)
            pairs = ends(found[found["steps"] <= most_steps]).tolist()
            return [(first, second) for first, second in pairs if first in usual and second in usual]

        self._alike = defaultdict(list)
        for first, second in links(Relation.SYNONYM):
            self._alike[first].append(second)
            self._alike[second].append(first)
        # Most links are indirect, and pair each of many near-synonyms with each of many others.
        opposed, direct = links(Relation.ANTONYM), set(links(Relation.ANTONYM, most_steps=_BETWEEN_SYNSETS))
        antonyms = ends(only(self._lexicon.links, Relation.ANTONYM)).tolist()
        self._stated = {frozenset(self._lexicon.terms[term] for term in pair) for pair in antonyms}
        counts = Counter(chain.from_iterable(opposed))
        weights = {
            (a, b): (usual[a] * usual[b]) ** 0.45 * (1 if (a, b) in direct else 1 / max(counts[a], counts[b]))
            for a, b in opposed
        }
        self._opposites = {
            part: _Urn({pair: weight for pair, weight in weights.items() if self._parts[pair[0]] == part})
            for part in _PARTS_OF_SPEECH
        }
        self._direct_adjectives = _Urn({pair: weights[pair] for pair in sorted(direct) if self._parts[pair[0]] == "a"})
        self._concepts = {
            part: _Urn({concept: weight**2 for concept, weight in usual.items() if self._parts[concept] == part})
            for part in _PARTS_OF_SPEECH
        }
        self._kinds = _Urn({pair: usual[pair[0]] * usual[pair[1]] for pair in links(Relation.HYPERNYM)})

    def _index_examples(self) -> None:
        """Each example as the text before and after its word."""
        self._slots: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self._lent: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for concept, words in self._words.items():
            for example in examples()[concept]:
                if example.count(" ") < _LONGEST_EXAMPLE and not NEGATION.search(example):
                    padded = f" {example[:1].lower()}{example[1:]} "
                    if word := next((word for word in words if f" {word} " in padded), None):
                        before, _, after = padded.partition(f" {word} ")
                        self._slots[concept].append(slot := (f"{before} ".lstrip(), f" {after}".rstrip()))
                        self._lent[self._parts[concept]].append(slot)
        short = [each for each in chain.from_iterable(examples()) if each.count(" ") < _LONGEST_EXAMPLE]
        self._with_particles = list(filter(frames.PARTICLE.search, short))
        self._negatable = [each for each in short if frames.NEGATABLE.search(each) and not NEGATION.search(each)]
        predicates = [slot for slot in self._lent["a"] if re.search(r"\b(is|are|was|were) $", slot[0])]
        self._predicates = _Urn({slot: ("".join(slot).count(" ") + 1) ** -2 for slot in predicates})  # short is cheap
        self._objects = [after for _, after in self._lent["v"] if re.fullmatch(r" (the|a|my|this|these) \w+", after)]

    def stream(self, relations: Collection[int]) -> Iterator[Contrast]:
        shares = {
            Relation.ANTONYM: {self._antonym: 20, self._everyday_opposite: 36, self._particle: 7, self._reversal: 7}
            | {self._denial: 11, self._denied_example: 2, self._double_negation: 27},
            Relation.SYNONYM: {self._synonym: 3},
            Relation.HYPERNYM: {self._hypernym: 2},
        }
        kinds = _Urn({kind: share for each in shares if each in relations for kind, share in shares[each].items()})
        while kinds.items:
            contrast = kinds.draw(self._random)()
            text, near, far = (frames.inflected(each, self._forms) for each in contrast[1:4])
            if far not in (text, near):
                yield contrast._replace(text=text, near=near, far=far)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _part(self) -> str:
        return _Urn(_PARTS_OF_SPEECH).draw(self._random)

    def _word(self, concept: int) -> str:
        return _Urn(self._words[concept]).draw(self._random)

    def _verb(self) -> str:
        return self._word(self._concepts["v"].draw(self._random)).split()[0]

    def _other_word(self, concept: int, word: str) -> str:
        """One of the same sense or, less often, of a like one. It is `word` again if there is no usual one."""
        words = {other: weight / 4 for alike in self._alike[concept] for other, weight in self._words[alike].items()}
        return _Urn(words | self._words[concept] | {word: 0.15}).draw(self._random)

    def _reworded(self, text: str) -> str:
        """With a synonym for one noun, so that a paraphrase shares fewer words with a text than its opposite does."""
        nouns = [word for word in text.split() if word in self._commonest and self._parts[self._commonest[word]] == "n"]
        if not nouns or self._chance(0.5):
            return text
        noun = self._random.choice(nouns)
        return re.sub(rf"\b{re.escape(noun)}\b", self._other_word(self._commonest[noun], noun), text, count=1)

    def _frames(self, part: str, as_request: bool, slots: _Slots = ()) -> tuple[frames.Frame, frames.Frame]:
        """Two ways to say a thing, each with `{}` for its word. `slots` are the word's own examples."""
        choice = self._random.choice
        families = (frames.REQUESTS if as_request else frames.STATEMENTS)[part]
        noun, verb, rest = choice(self._nouns), self._verb(), ""
        if part == "v":
            own = [after for _, after in slots if 0 < after.count(" ") <= _LONGEST_OBJECT]
            made = f" {choice(['the', 'my', 'a', 'all', 'the ' + choice(self._nouns)])} {noun}"
            rest = choice(own) if own and self._chance(0.4) else choice([made, choice(self._objects)])
            rest = rest.replace("{", "").replace("}", "")
        family = self._random.choices(families, [len(each) ** 2 for each in families])[0]
        tail = ""
        if as_request and self._chance(0.25 if part == "v" else 0.5):
            tail = choice(frames.TAILS).format(choice(self._nouns), self._verb())

        def filled(rest: str, noun: str) -> frames.Frame:
            forms = (form.rstrip("?.") + tail if tail else form for form in choice(family))
            return frames.Frame(*(form.format("{}" + rest, noun, verb) for form in forms))

        return filled(rest, noun), filled(self._reworded(rest), self._reworded(noun))

    def _in_context(self, concept: int, word: str, near: str, far: str, as_request: bool) -> tuple[str, str, str]:
        if not as_request and self._slots[concept] and self._chance(0.5):
            before, after = self._random.choice(self._slots[concept])
            reworded = frames.with_opening(before + near + self._reworded(after), self._random)
            return before + word + after, reworded, before + far + after
        first, second = self._frames(self._parts[concept], as_request, self._slots[concept])
        return first.said.format(word), second.said.format(near), first.said.format(far)

    def _opposed(self, pairs: _Urn[tuple[int, int]]) -> list[int]:
        return self._random.sample(pairs.draw(self._random), 2)

    def _antonyms(self, concept: int, opposite: int) -> tuple[str, str]:
        """Mostly the two words that WordNet itself opposes, since those are the ones that look most alike."""
        stated = [
            pair for pair in product(self._words[concept], self._words[opposite]) if frozenset(pair) in self._stated
        ]
        return (
            self._random.choice(stated) if stated and self._chance(0.7) else (self._word(concept), self._word(opposite))
        )

    def _antonym(self) -> Contrast:
        concept, opposite = self._opposed(self._opposites[self._part()])
        word, far = self._antonyms(concept, opposite)
        as_request = self._chance(0.8)
        texts = self._in_context(concept, word, self._other_word(concept, word), far, as_request)
        return Contrast("opposite request" if as_request else "antonym", *texts)

    def _everyday_words(self, pair: list[str], group: list[list[str]]) -> tuple[str, str, str]:
        """A word, one like it, and its opposite."""
        side = self._random.randrange(2)
        return pair[side], self._random.choice(group)[side], pair[1 - side]

    def _everyday_opposite(self) -> Contrast:
        part, pair, group = self._random.choice(self._everyday)
        word, near, far = self._everyday_words(pair, group)
        first, second = self._frames(part, as_request := self._chance(0.85 if part == "v" else 0.6))
        texts = first.said.format(word), second.said.format(near), first.said.format(far)
        text, like, unlike = map(frames.with_particle_last, texts) if self._chance(0.3) else texts
        return Contrast("opposite request" if as_request else "antonym", text, like, unlike)

    def _reversal(self) -> Contrast:
        """People coin `un-` verbs freely, and a dictionary lacks the new ones."""
        word = self._word(concept := self._concepts["v"].draw(self._random))
        said, undone = self._random.sample([word, f"un{word}"], 2)
        return Contrast("opposite request", *self._in_context(concept, said, said, undone, as_request=True))

    def _particle(self) -> Contrast:
        choice, draw = self._random.choice, self._random.random()
        text = choice(self._with_particles)
        if draw < 0.35:
            text = self._frames("v", as_request=True)[0].said
            text = text.format(f"{self._verb()} {choice(['off', 'out', 'down'])}")
        elif draw < 0.75:
            opening = choice([f"{self._verb()} the ", f"should we {self._verb()} a ", "", "s~", "best "])
            ending = choice([choice(self._nouns), f"a {choice(self._nouns)}", f"ing~{self._verb()}"])
            text = f"{opening}{choice(self._nouns)} {choice(frames.PREPOSITIONS)} {ending}"
        text, far = self._random.sample([text, frames.with_opposite_particle(text)], 2)
        kind = "opposite request" if draw < 0.75 else "antonym"
        return Contrast(kind, text, frames.with_opening(self._reworded(text), self._random), far)

    def _denial(self) -> Contrast:
        if self._chance(0.5):
            part, pair, group = self._random.choice(self._everyday)
            word, near, _ = self._everyday_words(pair, group)
        else:
            word = self._word(concept := self._concepts[part := self._part()].draw(self._random))
            near = self._other_word(concept, word)
        (first, second), side = self._frames(part, self._chance(0.3)), self._random.randrange(2)
        return Contrast("negation", first[side].format(word), second[side].format(near), first[1 - side].format(word))

    def _denied_example(self) -> Contrast:
        said = self._random.choice(self._negatable)
        denied, reworded = frames.negated(said, self._random), frames.with_opening(self._reworded(said), self._random)
        if self._chance(0.5):
            return Contrast("negation", said, reworded, denied)
        return Contrast("negation", denied, frames.negated(reworded, self._random), said)

    def _double_negation(self) -> Contrast:
        """`not good` is nearer to `bad` than to `good` or to `not bad`."""
        if self._chance(0.3):
            word, antonym = self._random.sample(self._random.choice(self._everyday_adjectives)[1], 2)
        else:
            word, antonym = self._antonyms(*self._opposed(self._direct_adjectives))
        frame, side = self._frames("a", as_request=False)[0], self._random.randrange(2)
        if self._chance(0.5):
            said = "{}".join(part.replace("{", "").replace("}", "") for part in self._predicates.draw(self._random))
            said += self._random.choice(["", "."])
            frame = frames.Frame(said, frames.negated(said, self._random))
        far = self._random.choice([frame[side].format(antonym), frame[1 - side].format(word)])
        texts = frame[side].format(word), frame[1 - side].format(antonym), far
        text, like, unlike = map(frames.contracted, texts) if self._chance(0.5) else texts
        return Contrast("negation", text, like, unlike)

    def _synonym(self) -> Contrast:
        part = self._part()
        word = self._word(concept := self._concepts[part].draw(self._random))
        stranger = self._word(self._concepts[part].draw(self._random))
        texts = self._in_context(concept, word, self._other_word(concept, word), stranger, self._chance(0.5))
        return Contrast("synonym", *texts, 1.0)

    def _hypernym(self) -> Contrast:
        concept, parent = self._kinds.draw(self._random)
        stranger = self._word(self._concepts[self._parts[concept]].draw(self._random))
        texts = self._in_context(concept, self._word(concept), self._word(parent), stranger, self._chance(0.5))
        depths = self._lexicon.taxonomy.depth[[parent, concept]]
        return Contrast("hypernym", *texts, float(2 * depths[0] / np.sum(depths)))
