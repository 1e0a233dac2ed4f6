"""From what a user typed to a vector, and to the lexicons' terms and concepts."""

from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from taxofit.choices import LONGEST_TEXT, Match
from taxofit.encoders.words import words_in
from taxofit.errors import InputError, NegationError, UnknownWordError
from taxofit.search.space import Space
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats, lengths
from taxofit.vectors.vocabulary import MISSING


class Form(TypedDict):
    """What stood for a word that was asked about."""

    form: str
    match: Match
    skipped: NotRequired[list[str]]  # a phrase's unknown words


class Word(NamedTuple):
    data: ModelData
    form: str  # as the model has it, or the words of a composed phrase joined by ` + `
    match: Match
    row: int  # MISSING for a text, or a term that only a lexicon has
    parts: list[int]  # its own row, or those of a text's words
    terms: tuple[int, ...] = ()  # the lexicons' terms for it, where no row stands for them
    text: str | None = None  # to be encoded, where no row stands for it
    concept: int | None = None  # if it was asked for by id
    skipped: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.data.graph.terms[self.terms[0]] if self.terms else self.form

    @property
    def has_vector(self) -> bool:
        return bool(self.parts) or self.text is not None

    def as_form(self) -> Form:
        if self.match == "composed":
            return {"form": self.form, "match": self.match, "skipped": list(self.skipped)}
        return {"form": self.form, "match": self.match}

    def vector(self, space: Space) -> Floats:
        if self.text is not None:
            if space is not self.data.fitted and (negation := self.data.language.negation_in(self.text)):
                raise NegationError(self.text, negation)
            # Length means breadth, and a phrase is no broader than any of its words.
            length = space.lengths[self.parts].min() if self.parts else np.float32(1)
            return self.data.encoder(space.name).encode([self.text])[0] * length
        if not self.parts:
            raise UnknownWordError(self.form, self.data.vocabulary.suggest(self.form))
        return space.vectors[self.parts[0]]

    def length(self, space: Space) -> Floats:
        return lengths(self.vector(space)) if self.row == MISSING else space.lengths[self.row]

    def direction(self, space: Space) -> Floats:
        vector = self.vector(space)
        return vector / (lengths(vector) if self.row == MISSING else space.lengths[self.row])


WordLike = str | Word


def word_at(data: ModelData, row: int) -> Word:
    return Word(data, data.vocabulary[row], "exact", row, [row])


def look_up(data: ModelData, text: WordLike, suggest: bool = True) -> Word:
    """The exact form, else an id, else another spelling, else the text encoded, else a term with no vector."""
    if isinstance(text, Word):
        return text
    if not isinstance(text, str):
        raise InputError(f"A word is a string, and not {text!r}.")
    vocabulary, row = data.vocabulary, data.vocabulary.find(text := text[:LONGEST_TEXT])
    if row != MISSING and (form := vocabulary[row]) == text:
        return Word(data, form, "exact", row, [row])
    if (concept := data.concepts.find(text)) != MISSING and (row == MISSING or data.concepts.id(concept) == text):
        return _concept(data, concept)
    words = words_in(text)
    if row == MISSING and words:  # punctuation is no part of a word
        row = vocabulary.find(" ".join(words))
    terms = _unmatched_terms(data, text, row)
    if row != MISSING:
        match: Match = "case" if vocabulary[row].casefold() == text.strip().casefold() else "separator"
        return Word(data, vocabulary[row], match, MISSING if terms else row, [row], terms)
    negation = None if data.reads_negation else data.language.negation_in(text)
    if not negation and (encoded := _encoded(data, text, words)):
        return encoded._replace(terms=terms)
    if terms:
        return Word(data, data.graph.terms[terms[0]], "lexicon", MISSING, [], terms)
    if negation:
        raise NegationError(text, negation)
    raise UnknownWordError(text, vocabulary.suggest(text) if suggest else ())


def _concept(data: ModelData, concept: int) -> Word:
    """It has the vector of its first label that has one, but only its own facts."""
    graph = data.graph
    terms = [term for term in (int(graph.preferred[concept]), *graph.labels[concept]) if term != MISSING]
    rows = [row for row in graph.term_rows[terms].tolist() if row >= 0][:1]
    label = data.concepts.label(concept)
    word = Word(data, label, "id", rows[0] if rows else MISSING, rows, tuple(terms[:1]), concept=concept)
    if not rows and (encoded := _encoded(data, label, words_in(label))):
        return word._replace(parts=encoded.parts, text=label)
    return word


def _encoded(data: ModelData, text: str, words: list[str]) -> Word | None:
    """None if nothing of substance in the text is known."""
    tokens = data.words.tokens_of(words)
    rows = list(dict.fromkeys(row for some in tokens for row in some))
    content = [row for row in rows if data.vocabulary[row].lower() not in data.language.function_words]
    if data.encodes_any_text:
        return Word(data, text, "encoded", MISSING, content or rows, text=text)
    skipped = tuple(word for word, some in zip(words, tokens, strict=True) if not some)
    if not content and (skipped or not rows):
        return None
    form = " + ".join(data.vocabulary.words(rows))
    return Word(data, form, "composed", MISSING, content or rows, text=text, skipped=skipped)


def _unmatched_terms(data: ModelData, text: str, row: int) -> tuple[int, ...]:
    graph = data.graph
    terms = [term for term in graph.terms.spellings(text) if graph.term_rows[term] == MISSING]
    if row != MISSING:  # only the user's own spelling then outranks the row: their `US` is not `us`
        terms = [term for term in terms if graph.terms[term] == text and graph.is_users(term)]
    return tuple(terms)
