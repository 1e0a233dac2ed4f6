"""Read the bundled WordNet with NLTK, and boil it down to arrays."""

import re
import tarfile
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from taxofit.languages.english.words import GLUE_WORDS, inflections
from taxofit.lexicon.pairs import Pairs, make_pairs, pairs_of, resolve
from taxofit.lexicon.relations import Relation
from taxofit.resources.catalogue import BUNDLED
from taxofit.support.collector import collector_paused

_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# An id is a place in a file. Debian's copy mends two entries, which moves these later ones by so many bytes.
_MOVED = {"a": (range(1_681_478, 10**8), 1), "v": (range(613_036, 2_422_967), 18)}


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to NLTK's own download of WordNet, which need not exist."""


@contextmanager
def open_wordnet() -> Iterator[Any]:
    """NLTK's reader on a private copy, since it refuses files that are linked or shared."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        with tarfile.open(BUNDLED / "wordnet" / "wordnet-3.0.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        # Debian leaves this file out. NLTK needs its 45 rows, and we never ask for their names.
        Path(folder, "lexnames").write_text("".join(f"{number} lexfile 0\n" for number in range(45)))
        nltk.data.path.append(folder)
        try:
            yield _Reader(folder, None)
        finally:
            nltk.data.path.remove(folder)


def _rows(reader: Any, file: str) -> list[list[str]]:
    return [line.split() for line in Path(reader.root.path, file).read_text().splitlines()]


def _term(lemma: Any) -> str:
    return str(lemma.name()).replace("_", " ")


def _id(synset: Any) -> str:
    """Princeton's, which other wordnets and tools use."""
    part, offset = synset.pos().replace("s", "a"), synset.offset()
    moved, shift = _MOVED.get(part, ((), 0))
    return f"{offset - shift * (offset in moved):08}-{part}"


def compile_wordnet() -> dict[str, Any]:
    with collector_paused(), open_wordnet() as reader:
        synsets = list(reader.all_synsets())
        tagged = {key: int(count) for key, _, count in _rows(reader, "cntlist.rev")}
        senses = [
            (_term(lemma), concept, _count(tagged, lemma), _rank(reader, lemma))
            for concept, synset in enumerate(synsets)
            for lemma in synset.lemmas()
        ]
        frequency: Counter[str] = Counter()
        for term, _, count, _ in senses:
            frequency[term] += count
        terms = {term: number for number, (term, _) in enumerate(frequency.most_common())}
        forms = _forms(reader, synsets, senses, terms)
        return {
            "terms": "\n".join(terms).encode(),
            "senses": np.array([(terms[term], *rest) for term, *rest in senses], np.int32),
            "links": _term_links(synsets, terms),
            "concept_links": _concept_links(synsets),
            "glosses": _glosses(synsets, terms, {form: lemma for form, lemma, _ in reversed(forms)}),
            "ids": "\n".join(map(_id, synsets)).encode(),
            "definitions": "\n".join(synset.definition() for synset in synsets).encode(),
            "examples": "\n".join("\t".join(synset.examples()) for synset in synsets).encode(),
            "forms": "\n".join(form for form, _, _ in forms).encode(),
            "form_lemmas": np.array([(lemma, count) for _, lemma, count in forms], np.int32),
        }


def _count(tagged: dict[str, int], lemma: Any) -> int:
    """How often the sense is tagged in SemCor. NLTK's `count` would search the file each time."""
    return tagged.get(lemma.key(), 0)


def _rank(reader: Any, lemma: Any) -> int:
    """The sense's place among those of its word and part of speech, from 1."""
    synset = lemma.synset()
    offsets = reader._lemma_pos_offset_map[lemma.name().lower()][synset.pos().replace("s", "a")]
    return int(offsets.index(synset.offset())) + 1


def _term_links(synsets: list[Any], terms: dict[str, int]) -> Pairs:
    links = []
    for synset in synsets:
        head, *others = (terms[_term(lemma)] for lemma in synset.lemmas())
        links += [(head, other, Relation.SYNONYM) for other in others]
        parents = sorted(synset.hypernyms())  # NLTK keeps them in a set, whose order differs between processes
        links += [(head, terms[_term(parent.lemmas()[0])], Relation.HYPERNYM) for parent in parents]
        links += [
            (terms[_term(lemma)], terms[_term(opposite)], Relation.ANTONYM)
            for lemma in synset.lemmas()
            for opposite in lemma.antonyms()
        ]
    return resolve(make_pairs(*np.transpose(links)))[0]


def _concept_links(synsets: list[Any]) -> Pairs:
    numbers = {synset.name(): number for number, synset in enumerate(synsets)}
    links = []
    for number, synset in enumerate(synsets):
        alike = synset.similar_tos() + synset.verb_groups() + (synset.also_sees() if synset.pos() == "a" else [])
        for others, relation, steps in (
            (synset.hypernyms() + synset.instance_hypernyms(), Relation.HYPERNYM, 1),
            (synset.part_holonyms() + synset.member_holonyms() + synset.substance_holonyms(), Relation.MERONYM, 1),
            (alike, Relation.SYNONYM, 2),
        ):
            links += [(number, numbers[other.name()], relation, steps) for other in others]
        # Antonymy is stated between two words, and spreads to their synsets and those synsets' satellites.
        links += [
            (numbers[near.name()], numbers[far.name()], Relation.ANTONYM, 2 + (near != synset) + (far != opposite))
            for opposite in {antonym.synset() for lemma in synset.lemmas() for antonym in lemma.antonyms()}
            for near in [synset, *synset.similar_tos()]
            for far in [opposite, *opposite.similar_tos()]
        ]
    first, second, relations, distances = np.unique(links, axis=0).T
    return resolve(make_pairs(first, second, relations, steps=distances))[0]


def _forms(
    reader: Any, synsets: list[Any], senses: list[tuple[str, int, int, int]], terms: dict[str, int]
) -> list[tuple[str, int, int]]:
    """(form, lemma, the lemma's SemCor count in that part of speech), likelier lemmas first."""
    irregular = defaultdict(list)
    for part, file in _PARTS_OF_SPEECH.items():
        for form, *lemmas in _rows(reader, f"{file}.exc"):
            for lemma in lemmas:
                irregular[lemma, part].append(form)
    counts: Counter[tuple[str, str]] = Counter()
    for term, concept, count, _ in senses:
        if term.isalpha() and term.islower() and len(term) > 1:
            counts[term, synsets[concept].pos().replace("s", "a")] += count
    return [
        (form, terms[lemma], count)
        for (lemma, part), count in counts.most_common()
        for form in inflections(lemma, part, irregular[lemma, part])
    ]


def _glosses(synsets: list[Any], terms: dict[str, int], lemmas: dict[str, int]) -> Pairs:
    """The content words of each definition."""
    found = [
        (concept, term)
        for concept, synset in enumerate(synsets)
        for word in dict.fromkeys(re.findall(r"\b[a-z]{3,}", synset.definition()))
        if word not in GLUE_WORDS and (term := terms.get(word, lemmas.get(word))) is not None
    ]
    return pairs_of(found, Relation.GLOSS)
