"""Encoding any text, and handing the encoder to other libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

import taxofit
from taxofit.choices import LONGEST_TEXT
from taxofit.errors import UnknownWordError
from taxofit.evaluation.loading import load_benchmarks
from taxofit.support.arrays import unit
from tests import hub, toy

TEXTS = [
    "a cheap sofa",
    "The tiger, and the LION!",
    "heart attack",
    "heart  attack\tor wolf",
    "c++ price",
    "unheard cat",
]


def trained(model, pre_tokenizer, decoder, trainer):
    backend = Tokenizer(model)
    backend.pre_tokenizer, backend.decoder = pre_tokenizer, decoder
    backend.train_from_iterator([*toy.TOPICS, *TEXTS, "abcdefghijklmnopqrstuvwxyz"], trainer)
    return PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", unk_token="<unk>")


SMALL = {"vocab_size": 90, "special_tokens": ["<pad>", "<unk>"], "show_progress": False}
TOKENIZERS = {
    "bytes": hub.tokenizer,
    "word pieces": lambda: trained(
        models.WordPiece(unk_token="<unk>"),
        pre_tokenizers.BertPreTokenizer(),
        decoders.WordPiece(),
        trainers.WordPieceTrainer(**SMALL),
    ),
    "unigram": lambda: trained(
        models.Unigram(),
        pre_tokenizers.Metaspace(),
        decoders.Metaspace(),
        trainers.UnigramTrainer(unk_token="<unk>", **SMALL),
    ),
}


@pytest.fixture(scope="module", params=["a file", *TOKENIZERS])
def model(request, toy_model, toy_files, tmp_path_factory):
    if request.param == "a file":
        return toy_model
    folder = tmp_path_factory.mktemp("hub")
    (words := folder / "words.txt").write_text("\n".join(toy.WORDS))
    with hub.serving() as server, pytest.MonkeyPatch.context() as patch:
        hub.use(server, patch, folder)
        server.push(hub.save(folder / "model", tokens=TOKENIZERS[request.param]()))
        return taxofit.fit("hf:org/model", [toy_files.lexicon], words=words, benchmarks=[])


@given(st.lists(st.text(st.characters(), max_size=20) | st.sampled_from(TEXTS), max_size=5))
def test_no_text_is_refused_and_each_is_encoded_as_if_alone(model, texts):
    vectors = model.encode(texts)

    assert (vectors.dtype, len(vectors)) == (np.float32, len(texts))
    for text, vector in zip(texts, vectors, strict=True):
        assert vector == pytest.approx(model.encode(text), abs=1e-5)
        assert np.linalg.norm(vector) == pytest.approx(float(vector.any()), abs=1e-5)


def test_empty_unreadable_and_huge_texts(model):
    huge = "tiger " * LONGEST_TEXT + "sofa " * 1_000_000

    assert not model.encode(["", " \n", "...", "\ud800"]).any()
    assert model.encode(huge) @ model.encode("tiger") > 0.9999


@pytest.mark.parametrize("space", ["fitted", "original"])
def test_words_and_texts_share_a_space(model, space):
    for word in "tiger", "cheap":
        assert model.encode(f"{word.upper()}.", space=space) == pytest.approx(
            unit(model.vector(word, space=space)), abs=1e-3
        )


def test_what_is_fitted_carries_over_to_phrases(model):
    def cosine(space):
        return model.encode("cheap sofa", space=space) @ model.encode("inexpensive couch", space=space)

    assert cosine("fitted") > cosine("original")


def test_both_libraries_load_the_export_and_give_the_same_vectors(model, tmp_path):
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    model.export(tmp_path / "static", "model2vec")

    for peer in StaticModel.from_pretrained(tmp_path / "static"), SentenceTransformer(str(tmp_path / "static")):
        assert peer.encode(TEXTS) == pytest.approx(model.encode(TEXTS), abs=1e-3)


def test_a_phrases_neighbours_are_not_its_own_words(model):
    assert not {"cheap", "sofa"} & {near.word for near in model.neighbors("cheap sofa.", 10)}


@pytest.mark.parametrize("text", ["not cheap", "isn't cheap", "never hot", "no sofa", "without a leg", "non-toxic cat"])
def test_a_word_query_refuses_a_negation(model, text):
    with pytest.raises(UnknownWordError, match="negat"):
        model.similarity(text, "cheap")


def test_a_file_models_text_is_the_sum_of_its_words_directions(toy_model):
    expected = unit(unit(toy_model.vector("tiger")) + 2 * unit(toy_model.vector("sofa")))

    assert toy_model.encode("Tiger: unheard sofa, sofa") == pytest.approx(expected, abs=1e-6)


def test_common_words_weigh_little(glove_model):
    assert glove_model.encode("it is the sofa") @ glove_model.encode("sofa") > 0.95


def test_a_users_sentence_pairs_are_a_benchmark(toy_files, write):
    rows = ["a hot sofa,the hot sofa,5", "a cheap table,a cheap tiger,3", "the wolf and dog,the cold weather,0"]
    pairs = write("pairs.csv", "\n".join(["sentence1,sentence2,score", *rows]))

    score = taxofit.fit(toy_files.vectors, [toy_files.lexicon], benchmarks=[pairs]).report["scores"]["pairs.csv"]

    assert (score["pairs"], score["before"], score["after"]) == (3, 1, 1)


def test_a_users_choices_and_searches_are_benchmarks(toy_files, write):
    choices = ["a hot sofa\tthe hot sofa\tthe cold wolf"] * 3 + ["the big wolf\tone red sofa\ta big wolf"]
    searches = [
        "Document,notes,Query",
        "a sofa is here,,the red sofa",
        "a wolf is here,seen,the big wolf",
        "a hot one here,,an odd one",
    ]
    files = (
        write("choices.tsv", "\n".join(["request\tparaphrase\topposite", *choices])),
        write("searches.csv", "\n".join(searches)),
    )

    scores = taxofit.fit(toy_files.vectors, [toy_files.lexicon], benchmarks=files).report["scores"]

    assert scores["choices.tsv"]["after"] == 3 / 4
    assert scores["searches.csv"]["after"] == pytest.approx(2 / 3, abs=1e-4)  # no word of the last query is known


def test_the_catalogues_choices_and_searches_have_their_published_sizes(resource):
    resource("texts/cranfield")
    choices, searches = load_benchmarks(["semantoneg", "cranfield"], {})[0]

    assert (len(choices.pairs), len(searches.documents), len(dict(searches.pairs))) == (3152, 1400, 225)
