"""Whole jobs on a GPU, with the same job on a CPU as their peer. They download nothing."""

from pathlib import Path

import numpy as np
import pytest
import torch

import taxofit
from taxofit.languages import ENGLISH
from taxofit.methods import TABLE_METHODS
from taxofit.support.arrays import cosine
from tests import hub, toy
from tests.core.test_encoder_tuning import LIST, TEXTS
from tests.core.test_hub_models import save_sentence_model

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]

DISEASES = Path(__file__).parents[1] / "fixtures" / "diseases.obo"


def on_both(*arguments, **options):
    """The GPU goes first, or it would find a transformer's answers in the cache."""
    models = [taxofit.fit(*arguments, device=device, benchmarks=[], **options) for device in ("cuda", "cpu")]
    assert [model.report["device"].split()[0] for model in models] == ["cuda", "cpu"]
    return models


@pytest.fixture
def sentences(monkeypatch, tmp_path, write):
    """While they are in use, hf:org/model is a tiny transformer."""
    with hub.serving() as server:
        hub.use(server, monkeypatch, tmp_path)
        server.push(save_sentence_model(tmp_path / "model"))
        yield write("sentences.txt", "\n".join(ENGLISH.sentences()[:300]))


def change(model, texts):
    return (model.encode(texts) - model.encode(texts, space="original")).ravel()


@pytest.mark.parametrize("method", [method for method in TABLE_METHODS if method != "none"])
def test_a_method_changes_similarities_as_on_a_cpu(toy_files, method):
    def changes(model):
        pairs = [(a, b) for a in toy.WORDS for b in toy.WORDS]
        return np.array([model.similarity(*pair) - model.similarity(*pair, space="original") for pair in pairs])

    on_gpu, on_cpu = map(changes, on_both(toy_files.vectors, [toy_files.lexicon], method=method))

    # A GPU draws other random numbers. Two seeds on a CPU agree at 0.83 for lexsub, and at 0.93 or more otherwise.
    assert cosine(on_cpu, on_gpu) > (0.75 if method == "lexsub" else 0.9)


def test_a_transformers_tokens_learn_an_ontology_as_on_a_cpu(sentences, write):
    words = write("words.txt", "\n".join(ENGLISH.common_words()[:500]))
    on_gpu, on_cpu = on_both("hf:org/model", [DISEASES], words=words)
    texts = ["heart attack", "myocardial infarction", "a disease of the lung"]

    assert cosine(change(on_cpu, texts), change(on_gpu, texts)) > 0.9


def test_a_transformer_is_tuned_and_saved_as_on_a_cpu(sentences):
    params = {"steps": 10, "encoder_rate": 1e-3, "drift_budget": 1}
    on_gpu, on_cpu = on_both("hf:org/model", [LIST], method="df-encoder", params=params, words=sentences)

    assert cosine(change(on_cpu, TEXTS), change(on_gpu, TEXTS)) > 0.9
