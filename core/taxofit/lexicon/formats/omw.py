"""The Open Multilingual Wordnet's tab files, which give words for the synsets of WordNet 3.0."""

import re
from collections import defaultdict

from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.lexicon import Lexicon

_LINE = re.compile(r"(\d{8}-[nvasr])\t(?:[\w-]+:)?([\w:]+)\t?([^\t]*)")
# The Chinese wordnet marks a particle with `+`, and the Arabic one has vowel signs that ordinary text lacks.
_MARKS = re.compile(r"\+(?=[的地])|[\u064b-\u0652]")
_PLACEHOLDERS = "GAP!", "PSEUDOGAP!"  # where the language has no word


def recognises(source: LexiconText) -> bool:
    return bool(_LINE.match(source.sample[0]))


def read(source: LexiconText) -> Lexicon:
    labels = defaultdict(list)
    for number, line in enumerate(source.text.split("\n"), 1):
        if found := _LINE.match(line):
            word = " ".join(_MARKS.sub("", found[3]).replace("_", " ").split())
            if found[2] == "lemma" and word and word not in _PLACEHOLDERS:
                labels[found[1].replace("s", "a")].append(word)
        elif line.strip() and not line.startswith("#"):
            raise source.file.error(number, f"expected a synset, a kind and a word, with tabs, not {line[:60]!r}.")
    return Lexicon.from_concepts(source.file.name, dict(labels), [], wordnet_ids={id: id for id in labels})
