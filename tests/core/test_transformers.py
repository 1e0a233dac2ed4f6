import numpy as np
import pytest
import torch

import taxofit
from taxofit import Lexicon, TaxofitError
from taxofit.errors import UnavailableError
from taxofit.evaluation.loading import load_benchmarks
from taxofit.languages.english.wordnet import wordnet
from taxofit.model import data_of
from taxofit.pipeline import transformer_source as source
from taxofit.pipeline.transformer_source import choose_words
from taxofit.resources.hub import download

MINILM, GPT = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
ROBERTA = "FacebookAI/roberta-base"
WORDS = ["tiger", "unbelievably", "heart attack", "bank"]


def peer(name):
    from transformers import AutoModel, AutoTokenizer

    try:
        folder = download(name)
    except UnavailableError:
        pytest.skip(f"needs {name} from the Hugging Face hub")
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)

    def states(text, layer=-1):
        with torch.no_grad():
            return (
                model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[layer][0].numpy()
            )

    return states


@pytest.fixture
def distil(write, monkeypatch, tmp_path):
    monkeypatch.setenv("TAXOFIT_CACHE_DIR", str(tmp_path))

    def distil(name, **options):
        words = write("words.txt", "\n".join(WORDS))
        return data_of(
            taxofit.fit(f"hf:{name}", [], method="none", words=words, benchmarks=[], **options)
        ).original.vectors

    return distil


def centred(rows):
    return pytest.approx(np.array(rows) - np.mean(rows, axis=0), abs=1e-3)


@pytest.mark.parametrize(
    ("pooling", "layer", "tokens"),
    [("word", -1, slice(1, -1)), ("all", 2, slice(None)), ("first", 0, slice(1, 2)), ("last", -1, slice(-2, -1))],
)
def test_vectors_are_pooled_states_centred(distil, pooling, layer, tokens):
    states = peer(MINILM)

    assert distil(MINILM, pooling=pooling, layer=layer) == centred(
        [states(word, layer)[tokens].mean(0) for word in WORDS]
    )


def test_gpt2_sees_an_opening_token_and_a_space(distil):
    states = peer(GPT)

    assert distil(GPT) == centred([states(f"<|endoftext|> {word}")[1:].mean(0) for word in WORDS])


def test_minilm_gives_the_vectors_of_sentence_transformers(distil):
    from sentence_transformers import SentenceTransformer

    peer(MINILM)

    assert distil(MINILM) == centred(SentenceTransformer(str(download(MINILM))).encode(WORDS))


def test_roberta_scores_as_it_should_on_simlex(write, monkeypatch, tmp_path):
    monkeypatch.setenv("TAXOFIT_CACHE_DIR", str(tmp_path))
    peer(ROBERTA)
    (simlex,), _ = load_benchmarks(["simlex999"], {})
    words = write("words.txt", "\n".join(simlex.words()))
    model = taxofit.fit(f"hf:{ROBERTA}", [], method="none", words=words, benchmarks=["simlex999"])

    assert model.report["scores"]["simlex999"]["before"] == pytest.approx(0.29, abs=0.01)  # 0.03 with no space


def test_a_word_is_averaged_over_its_sentences(distil, write):
    states = peer(MINILM)
    bank = (states("The bank lends.")[2] + states("Bank on the river.")[1]) / 2
    sentences = write("text.txt", "The bank lends. Bank on the river.\nNothing here.")

    assert distil(MINILM, sentences=sentences) == centred([*(states(word)[1:-1].mean(0) for word in WORDS[:3]), bank])


def test_a_source_is_computed_once(distil, monkeypatch):
    peer(MINILM)
    first = distil(MINILM).copy()
    monkeypatch.delattr(source, "_distil")

    assert np.array_equal(distil(MINILM), first)


def test_a_layer_that_does_not_exist_is_refused(distil):
    peer(MINILM)
    with pytest.raises(TaxofitError, match="layers 0 to 6"):
        distil(MINILM, layer=7)


@pytest.mark.parametrize("name", ["hf:/etc", "hf:../model", "hf:a/b/c", "hf:./local", "hf:"])
def test_a_hub_name_is_never_a_path(name):
    with pytest.raises(TaxofitError, match="hf:ORG/MODEL"):
        taxofit.inspect(name)


def test_the_vocabulary_has_the_lexicons_words_and_common_forms():
    words = set(choose_words([wordnet(), Lexicon.from_pairs([("heart attack", "MI", "synonym")])], None))

    assert {"the", "feline", "increases", "went", "heart attack", "MI"} <= words
    assert not {"goed", "big cat"} & words
