"""Wordnets in the Global WordNet Association's WN-LMF."""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import wn.lmf

from taxofit.errors import InputError
from taxofit.lexicon.graph import Lexicon, Rule
from taxofit.lexicon.pairs import Relation
from taxofit.lexicon.relation_names import meaning_of
from taxofit.unpacking import UserFile

# WN-LMF names what the target is to the source: `holo_part` leads from a part to its whole.
_LINKS = {
    **dict.fromkeys(["hypernym", "instance_hypernym"], "hypernym"),
    **dict.fromkeys(["hyponym", "instance_hyponym"], "hyponym"),
    **dict.fromkeys(["holo_part", "holo_member", "holo_substance", "holonym"], "meronym"),
    **dict.fromkeys(["mero_part", "mero_member", "mero_substance", "meronym"], "holonym"),
    "similar": "synonym",
    "antonym": "antonym",
}


def read_lmf(file: UserFile, text: str) -> Lexicon:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "wordnet.xml")).write_text(text, encoding="utf-8")
        try:
            lexicons: list[Any] = wn.lmf.load(path, progress_handler=None)["lexicons"]
        except Exception as error:  # wn reports a missing attribute with `assert`
            raise InputError(f"{file.name} is not valid WN-LMF: {error or 'an attribute is missing'}.") from None
    senses = [
        (entry["lemma"]["writtenForm"], sense)
        for lexicon in lexicons
        for entry in lexicon.get("entries", [])
        if entry.get("lemma")
        for sense in entry.get("senses", [])
        if "synset" in sense
    ]
    words = {sense["id"]: word for word, sense in senses}
    labels, antonyms = defaultdict(list), []
    for word, sense in senses:
        labels[sense["synset"]].append(word)
        antonyms += [
            Rule(word, words[link["target"]], Relation.ANTONYM)
            for link in sense.get("relations", [])
            if link["relType"] == "antonym" and link["target"] in words
        ]
    relations = [
        (link["target"], synset["id"], meaning[0]) if meaning[1] else (synset["id"], link["target"], meaning[0])
        for lexicon in lexicons
        for synset in lexicon.get("synsets", [])
        for link in synset.get("relations", [])
        if (meaning := meaning_of(_LINKS.get(link["relType"], "")))
    ]
    wordnet = Lexicon.from_concepts(file.name, labels, relations, antonyms)
    wordnet.general = True
    return wordnet
