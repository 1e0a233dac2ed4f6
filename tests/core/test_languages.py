import numpy as np
import pytest

import taxofit
from taxofit import Embeddings, TaxofitError
from taxofit.languages.english.moby import parse_moby
from taxofit.languages.english.wordnet import wordnet
from taxofit.vectors.vocabulary import Vocabulary

# Princeton's offsets for dog, animal, hot, cold and sell; and the interlingual ids of example and information.
TAB = "# Toy\tdeu\n" + "".join(
    f"{synset}\tdeu:lemma\t{word}\n"
    for synset, word in [("02084071-n", "Hund"), ("00015388-n", "Tier"), ("01247240-a", "heiß"), ("01251128-a", "kalt")]
)
LMF = "<LexicalResource><Lexicon language='de'>{}</Lexicon></LexicalResource>"
ENTRY = (
    "<LexicalEntry><Lemma writtenForm='{0}'/><Sense id='{0}' synset='{1}'/></LexicalEntry><Synset id='{1}' ili='{1}'/>"
)


def table(*words):
    return Embeddings(list(words), np.random.default_rng(0).normal(size=(len(words), 8)))


def test_a_wordnet_in_another_language_inherits_the_hierarchy_and_the_antonyms(write):
    model = taxofit.fit(table("hund", "tier", "heiß", "kalt"), write("wn.tab", TAB), language="de")

    assert model.relation("hund", "tier").relation == "hypernym"
    assert model.relation("heiß", "kalt").relation == "antonym"
    assert [each.word for each in model.hypernyms("Hund")] == ["tier"]
    assert (model.report["language"], model.report["scores"]) == ("de", {})


def test_german_nouns_are_not_taken_for_names_of_english_words(write):
    entries = ENTRY.format("Kind", "i67469") + ENTRY.format("Hand", "i67447") + ENTRY.format("Gift", "i67447")

    report = taxofit.inspect(table("kind", "hand", "gift"), write("wn.xml", LMF.format(entries)))

    assert (report["language"], report["lexicons"][0]["matched"]) == ("de", 3)
    assert (report["constraints"]["synonym"], report["constraints"]["hypernym"]) == (1, 2)


def test_the_default_lexicon_is_the_languages_wordnet(resource):
    resource("lexicons/omw/wn-data-ita.tab")

    (lexicon,) = taxofit.inspect(table("cane", "animale", "caldo", "freddo"), language="it")["lexicons"]

    assert (lexicon["name"], lexicon["pairs"]["antonym"]) == ("omw-it", 1)
    with pytest.raises(TaxofitError, match=r"no wordnet for the language 'fi'.*it"):
        taxofit.inspect(table("koira", "kissa"), language="fi")


def test_every_synset_of_the_italian_wordnet_has_its_id_here(resource):
    lines = resource("lexicons/omw/wn-data-ita.tab").read_text("utf-8").splitlines()[1:]

    assert {line.split("\t")[0] for line in lines} <= set(wordnet().ids)


def test_a_word_finds_its_own_letters_in_another_case():
    words = ["masse", "maße", "straße", "istanbul", "\u0131\u015f\u0131k"]

    assert Vocabulary.of(words).find_all(["Masse", "Maße", "STRASSE", "İstanbul", "I\u015f\u0131k"]).tolist() == [
        0,
        1,
        2,
        3,
        4,
    ]


def test_moby_keeps_the_pairs_in_which_each_word_lists_the_other():
    assert parse_moby("big,large,grand,huge\nlarge,big\ngrand,large\n").pairs == [("big", "large", "synonym")]
