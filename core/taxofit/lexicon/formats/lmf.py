"""Wordnets in the Global WordNet Association's WN-LMF."""

import re
from collections import defaultdict
from xml.etree import ElementTree

from taxofit.errors import InputError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Relation
from taxofit.lexicon.rules import Rule, oriented

# WN-LMF names what the target is to the source: `holo_part` leads from a part to its whole.
_LINKS = {
    **dict.fromkeys(["hypernym", "instance_hypernym"], Relation.HYPERNYM),
    **dict.fromkeys(["hyponym", "instance_hyponym"], Relation.HYPONYM),
    **dict.fromkeys(["holo_part", "holo_member", "holo_substance", "holonym"], Relation.MERONYM),
    **dict.fromkeys(["mero_part", "mero_member", "mero_substance", "meronym"], Relation.HOLONYM),
    "similar": Relation.SYNONYM,
    "antonym": Relation.ANTONYM,
}


def recognises(source: LexiconText) -> bool:
    return "<LexicalResource" in source.head


def read(source: LexiconText) -> Lexicon:
    """The words are those of one language. Its synsets also take the links of others with the same interlingual id."""
    name = source.file.name
    try:
        resource = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", source.text))
        language = _language(source, resource)
        labels, antonyms = _words([each for each in resource if each.get("language") == language])
        ilis = {synset.attrib["id"]: synset.get("ili", "") for synset in resource.iter("Synset")}
        links = [
            (synset.attrib["id"], link.attrib["target"], _LINKS[link.attrib["relType"]])
            for lexicon in resource
            for synset in lexicon
            for link in synset.iterfind("SynsetRelation")
            if link.attrib["relType"] in _LINKS
        ]
    except ElementTree.ParseError as error:
        raise InputError(f"{name} is not valid WN-LMF: {error}.") from None
    except KeyError as error:
        raise InputError(f"{name} is not valid WN-LMF: the attribute {error} is missing.") from None
    ilis = {id: ili for id, ili in ilis.items() if re.fullmatch(r"i\d+", ili)}
    own = {ili: id for id, ili in ilis.items() if id in labels}

    def in_language(id: str) -> str:
        return id if id in labels else own.get(ilis.get(id, ""), id)

    relations = [oriented(in_language(first), in_language(second), relation) for first, second, relation in links]
    wordnet = Lexicon.from_concepts(name, labels, relations, antonyms, wordnet_ids=ilis if labels else None)
    wordnet.language = language
    return wordnet


def _language(source: LexiconText, resource: ElementTree.Element) -> str | None:
    tags = list(dict.fromkeys(lexicon.get("language") for lexicon in resource.findall("Lexicon") or resource))
    wanted = [tag for tag in tags if tag and source.speaks(tag)]
    if len(tags) > 1 and not wanted:
        raise InputError(f"{source.file.name} has no words in {source.language!r}. Set `language` to one of {tags}.")
    return next(iter(wanted or tags), None)


def _words(lexicons: list[ElementTree.Element]) -> tuple[dict[str, list[str]], list[Rule]]:
    """Each synset's words, and the antonyms, which are stated between senses."""
    senses = [
        (" ".join(lemma.attrib["writtenForm"].split()), sense)
        for lexicon in lexicons
        for entry in lexicon.iterfind("LexicalEntry")
        for lemma in entry.iterfind("Lemma")
        if lemma.attrib["writtenForm"].strip()
        for sense in entry.iterfind("Sense")
    ]
    words = {sense.attrib["id"]: word for word, sense in senses}
    labels, antonyms = defaultdict(list), []
    for word, sense in senses:
        labels[sense.attrib["synset"]].append(word)
        antonyms += [
            Rule(word, words[link.attrib["target"]], Relation.ANTONYM)
            for link in sense.iterfind("SenseRelation[@relType='antonym']")
            if link.attrib["target"] in words
        ]
    return dict(labels), antonyms
