"""Scores on real vectors, which `benchmarks/build_glove.py` makes.

Each floor says where it comes from, and is never lowered to let a test pass. TOLERANCE allows for other CPUs.
"""

from pathlib import Path

import gensim
import numpy as np
import pytest

import taxofit
from taxofit.languages.english.wordnet import wordnet
from taxofit.languages.english.words import plural

TOLERANCE = 0.01
SETS = "simlex999", "simverb3000", "men", "hyperlex", "bless", "wbless", "bibless"


def shortfalls(model, **floors):
    scores = {name: model.report["scores"][name]["after"] for name in floors}
    return {name: score for name, score in scores.items() if score < floors[name] - TOLERANCE}


def test_unfitted_scores_match_the_reference(glove_model):
    """SimLex is the figure published for GloVe Common Crawl. The others are what release 0.1.0 measured."""
    before = [glove_model.report["scores"][name]["before"] for name in SETS]

    assert before == pytest.approx([0.407, 0.275, 0.804, 0.150, 0.437, 0.500, 0.353], abs=0.005)


def test_the_default_with_wordnet(glove_model):
    """The BLESS floors are the best of Yang et al. 2025, Table 3. The others are the targets of release 0.1.0."""
    assert not shortfalls(glove_model, **dict(zip(SETS, [0.72, 0.66, 0.77, 0.70, 0.97, 0.89, 0.84], strict=True)))


def test_the_default_with_fallows(glove):
    """The targets of release 0.1.0."""
    model = taxofit.fit(glove, ["wordnet", "fallows"])
    cogalex = taxofit.evaluate(model, ["cogalex5"])["scores"]["cogalex5"]["details"]["both_spaces"]

    assert not shortfalls(model, simlex999=0.75, simverb3000=0.70, men=0.76)
    assert cogalex["subtask1"] >= 0.80 - TOLERANCE
    assert cogalex["subtask2"] >= 0.55 - TOLERANCE


def test_words_that_no_constraint_names(glove):
    """The mean of three seeds, since one seed's score strays as far as the tolerance.

    These floors are what release 0.1.0 measured, and only guard against a fall. Its targets were 0.60 and 0.50.
    """
    options = {"params": {"disjoint": True}, "benchmarks": SETS[:2]}
    reports = [taxofit.fit(glove, ["wordnet", "fallows"], seed=seed, **options).report for seed in range(3)]

    for name, floor in {"simlex999": 0.58, "simverb3000": 0.495}.items():
        assert np.mean([report["scores"][name]["after"] for report in reports]) >= floor - TOLERANCE


def test_the_papers_method_reaches_its_targets_and_leads_lear(glove):
    """The targets of release 0.1.0 with WordNet alone. The paper, with more constraints, leads LEAR by 0.07."""
    df, lear = (taxofit.fit(glove, method=method) for method in ("df", "lear"))
    lead = taxofit.evaluate(df, ["simlex999"], against=lear)["against"]["simlex999"]

    assert not shortfalls(df, simlex999=0.66, simverb3000=0.62, bless=0.965, wbless=0.88, bibless=0.83)
    assert lead["difference"] >= 0.03 - TOLERANCE
    assert lead["p_value"] < 0.05


def test_forms_follow_their_lemmas(glove_model):
    opposites = [
        "increases decreases",
        "buying selling",
        "won lost",
        "bigger smaller",
        "accepted rejected",
        "loves hates",
    ]
    nouns = ["dog", "car", "city", "church", "idea", "bottle", "doctor", "river"]

    assert glove_model.similarities([pair.split() for pair in opposites]).max() <= 0.2
    assert glove_model.similarities([(noun, plural(noun)) for noun in nouns]).min() >= 0.8
    assert glove_model.entailment("tigers", "animals").entails


def test_function_words_keep_their_neighbours(glove_model):
    def nearest(word, space):
        return {near.word for near in glove_model.neighbors(word, space=space)}

    kept = [
        len(nearest(word, "fitted") & nearest(word, "original"))
        for word in ["at", "or", "in", "he", "is", "it", "who", "can"]
    ]

    assert np.mean(kept) >= 6
    assert not {"loo", "lavatory", "crockery"} & (nearest("john", "fitted") | nearest("china", "fitted"))


def test_default_analogies_are_as_good_as_the_original_vectors_on_word2vecs_questions(glove_model):
    lines = (Path(gensim.__file__).parent / "test" / "test_data" / "questions-words.txt").read_text().lower()
    questions = [line.split() for line in lines.splitlines()[::6] if all(word in glove_model for word in line.split())]
    original, default = (
        np.mean(
            [
                glove_model.analogy(a, b, c, 1, **how)[0].word == d
                for a, b, c, d in (q for q in questions if len(q) == 4)
            ]
        )
        for how in ({"space": "original"}, {})
    )

    assert default >= original - 0.05
    assert glove_model.analogy("man", "king", "woman")[0].word == "queen"


def test_bats(glove_model):
    """The unfitted scores and the floor are those of release 0.1.0."""
    bats = taxofit.evaluate(glove_model, ["bats"])["scores"]["bats"]
    unfitted = [category["3cosadd"]["before"] for category in bats["categories"].values()]

    assert unfitted == pytest.approx([0.122, 0.090, 0.112, 0.166, 0.238, 0.158, 0.354], abs=0.005)
    assert bats["default"] >= 0.45


def test_a_small_lexicon_moves_its_own_pairs_and_harms_nothing_else(glove, glove_model):
    common = set(glove_model.words[300:8000])
    stated = [pair for pair in wordnet().pairs if common.issuperset(pair[:2])]
    stated = [stated[place] for place in np.random.default_rng(0).choice(len(stated), 200, replace=False)]
    model = taxofit.fit(glove, [taxofit.Lexicon.from_pairs(stated)], benchmarks=["men"])

    def obeys(a, b, relation):
        change = model.similarity(a, b) - model.similarity(a, b, space="original")
        if relation == "hypernym":
            return np.linalg.norm(model.vector(a)) < np.linalg.norm(model.vector(b))
        return change < 0 if relation == "antonym" else change > 0

    assert np.mean([obeys(*pair) for pair in stated]) >= 0.98
    assert model.report["scores"]["men"]["before"] - model.report["scores"]["men"]["after"] < 0.01
    assert model.report["map"]["trust"] == 0


def test_a_word_spelled_by_ear_gets_the_right_suggestion(glove_model):
    with pytest.raises(taxofit.TaxofitError, match=r"Did you mean.*'elephant'"):
        glove_model.neighbors("elefant")


def test_moby_raises_similarity_and_keeps_relatedness(glove, resource):
    resource("lexicons/moby-words.txt")
    report = taxofit.fit(glove, ["moby", "wordnet", "fallows"], benchmarks=["simlex999", "simverb3000", "men"]).report

    # The prototype with these lexicons reached 0.766, 0.728 and 0.756; a seed moves each by about 0.005.
    floors = {"simlex999": 0.76, "simverb3000": 0.72, "men": 0.75}
    assert [name for name, floor in floors.items() if report["scores"][name]["after"] < floor] == []
