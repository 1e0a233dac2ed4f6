"""Each kind of model that the hub may hold, built tiny and served from a local stand-in."""

import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import pre_tokenizers
from xxhash import xxh3_128_hexdigest

import taxofit
from taxofit.errors import InputError
from taxofit.model import data_of
from taxofit.training.transformers.transformer import Transformer
from tests.hub import SIZES, WORDS, edit, save, serving, tokenizer, use

NAME = "hf:org/model"
SPACED = [f" {word}" for word in WORDS]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with serving() as hub:
        use(hub, monkeypatch, tmp_path)
        yield hub


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def fit(hub, write):
    defaults = {"lexicons": [], "method": "none", "benchmarks": [], "words": write("words.txt", "\n".join(WORDS))}
    return lambda embeddings=NAME, **options: taxofit.fit(embeddings, **defaults | options)


def centred(rows):
    return pytest.approx(np.array(rows) - np.mean(rows, axis=0), abs=1e-4)


def states(folder, text, layer=-1):
    ids = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True)
    return output.hidden_states[layer][0].numpy()


@pytest.mark.parametrize(
    ("options", "spelling", "tokens"),
    [
        pytest.param({}, " {}", slice(1, -1), id="as RoBERTa"),
        pytest.param({"template": "$A"}, "<s> {}", slice(1, None), id="as GPT-2"),
        pytest.param({"template": "$A", "bos_token": None}, "</s> {}", slice(1, None), id="as Qwen"),
        pytest.param({"template": "<s> $A"}, " {}", slice(1, None), id="as Llama 3"),
        pytest.param({"pre_tokenizer": pre_tokenizers.Metaspace()}, "{}", slice(1, -1), id="adds its own space"),
    ],
)
def test_a_lone_word_is_spelled_as_in_running_text(hub, fit, folder, options, spelling, tokens):
    hub.push(save(folder, tokens=tokenizer(**options)))

    assert data_of(fit()).original.vectors == centred(
        [states(folder, spelling.format(word))[tokens].mean(0) for word in WORDS]
    )


def test_a_chat_models_word_follows_the_end_of_a_text_and_not_the_start_of_a_turn(hub, fit, folder):
    tokens = tokenizer(template="$A")
    tokens.add_special_tokens({"pad_token": "<|endoftext|>"})
    hub.push(save(folder, tokens=tokens))

    assert data_of(fit()).original.vectors == centred(
        [states(folder, f"<|endoftext|> {word}")[1:].mean(0) for word in WORDS]
    )


def test_the_first_word_of_a_sentence_gets_its_space(hub, fit, folder, write):
    hub.push(save(folder))
    lone = [states(folder, f" {word}")[1:-1].mean(0) for word in WORDS]
    lone[WORDS.index("bank")] = states(folder, " bank in a word")[1]

    assert data_of(fit(sentences=write("text.txt", "\tbank in a word"))).original.vectors == centred(lone)


def test_progress_rises_through_sentences_and_then_lone_words(hub, fit, folder, write):
    hub.push(save(folder))
    updates = []
    fit(sentences=write("text.txt", "a bank"), on_progress=updates.append)
    reading = [update.progress for update in updates if update.stage == "reading"]

    assert len(reading) == 4  # the start, the sentence, and lone words of two lengths
    assert (np.diff(reading) > 0).all()


def test_vectors_cached_by_the_first_release_are_passed_over(hub, fit, folder, tmp_path):
    recipe = repr((1, NAME, hub.push(save(folder)), -1, "word", WORDS, ""))
    (cache := tmp_path / "cache" / "distilled").mkdir(parents=True)
    np.save(cache / f"{xxh3_128_hexdigest(recipe.encode())}.npy", np.eye(len(WORDS), dtype=np.float32))

    assert data_of(fit(pooling="word", layer=-1)).original.vectors.shape == (len(WORDS), 16)


def change_weights(folder, change):
    path = folder / "model.safetensors"
    save_file(change(load_file(path)), path, metadata={"format": "pt"})


def drop_weights(folder, prefix):
    change_weights(folder, lambda weights: {key: each for key, each in weights.items() if not key.startswith(prefix)})


def drop_files(folder, pattern):
    for path in folder.glob(pattern):
        path.unlink()


def as_clip(folder):
    config = transformers.CLIPConfig(text_config=SIZES | {"vocab_size": 400}, vision_config=SIZES)
    save(folder, transformers.CLIPModel(config))


def t5_config():
    return transformers.T5Config(vocab_size=400, d_model=16, d_ff=16, d_kv=8, num_layers=2, num_heads=2)


def as_byt5(folder):
    drop_files(folder, "tokenizer*")
    save(folder, transformers.T5Model(t5_config()), transformers.ByT5Tokenizer())


def as_dpr(folder):
    save(folder, transformers.DPRContextEncoder(transformers.DPRConfig(vocab_size=400, **SIZES)))


def with_few_embeddings(folder):
    save(folder, transformers.BertModel(transformers.BertConfig(vocab_size=100, **SIZES)))


def with_nan(folder):
    change_weights(folder, lambda weights: weights | {"embeddings.LayerNorm.bias": torch.full([16], torch.nan)})


FAULTS = {
    "weights are missing, such as 'encoder.layer.1": lambda folder: drop_weights(folder, "encoder.layer.1"),
    "do not have the shape": lambda folder: edit(folder / "config.json", intermediate_size=32),
    "weights cannot be read": lambda folder: (folder / "model.safetensors").write_bytes(b"cut off"),
    "no safetensors weights": lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"),
    "tokenizer files are missing": lambda folder: drop_files(folder, "tokenizer*"),
    "config.json is missing": lambda folder: drop_files(folder, "config.json"),
    "code of its own, which": lambda folder: edit(
        folder / "config.json", model_type="x", auto_map={"AutoModel": "x.X"}
    ),
    "does not know its model type": lambda folder: edit(folder / "config.json", model_type="x"),
    "its weights only 100": with_few_embeddings,
    "gives NaN": with_nan,
    "needs images": as_clip,
    "no fast tokenizer": as_byt5,
    "no hidden state": as_dpr,
}


@pytest.mark.parametrize("cause", FAULTS)
def test_an_unusable_model_is_refused_with_the_cause_and_nothing_is_cached(hub, fit, folder, tmp_path, cause):
    FAULTS[cause](save(folder))
    hub.push(folder)

    with pytest.raises(InputError, match=cause) as refusal:
        fit()
    assert str(tmp_path) not in str(refusal.value)
    assert not list(tmp_path.glob("cache/distilled/*.npy"))
    assert "pytorch_model.bin" not in hub.downloaded


def test_an_unused_pooler_may_be_missing(hub, fit, folder):
    hub.push(save(folder))
    whole = data_of(fit()).original.vectors
    drop_weights(folder, "pooler")
    hub.push(folder)

    assert np.array_equal(data_of(fit()).original.vectors, whole)


def test_an_unused_decoder_may_be_missing(hub, fit, folder):
    hub.push(save(folder, transformers.T5EncoderModel(t5_config())))

    assert data_of(fit(pooling="model")).original.vectors == centred(SentenceTransformer(str(folder)).encode(SPACED))


def test_the_reports_spec_repeats_the_run_after_the_branch_has_moved(hub, fit, folder):
    commit = hub.push(save(folder), "v1.0", "refs/pr/1")
    first = fit()
    hub.push(save(folder, seed=1))

    assert first.report["spec"]["embeddings"] == f"{NAME}@{commit}"
    assert not np.allclose(data_of(fit()).original.vectors, data_of(first).original.vectors)
    for again in fit(**first.report["spec"]), fit(f"{NAME}@v1.0"), fit(f"{NAME}@refs/pr/1"):
        assert again.report["spec"] == first.report["spec"]
        assert np.array_equal(data_of(again).original.vectors, data_of(first).original.vectors)


def test_a_revision_that_does_not_exist_is_named(hub, fit, folder):
    hub.push(save(folder))

    with pytest.raises(InputError, match="no branch, tag or commit 'v2'"):
        fit(f"{NAME}@v2")


@pytest.mark.parametrize("revision", ["", "/etc", "../main", "a/../b", "a//b", "a/./b", "a\\b", "~", "a@b", "a/"])
def test_a_revision_is_never_a_path(fit, revision):
    with pytest.raises(InputError, match="hf:ORG/MODEL@REVISION"):
        fit(f"{NAME}@{revision}")


def save_sentence_model(folder, mode="mean", layers=(), include_prompt=True, **options):
    transformer = modules.Transformer(str(save(folder.with_name("plain"))))
    pooling = modules.Pooling(16, mode, include_prompt=include_prompt)
    SentenceTransformer(modules=[transformer, pooling, *layers], device="cpu", **options).save(
        str(folder), create_model_card=False
    )
    return folder


PROMPT = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
MODES = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
SENTENCE_MODELS = {
    "one pooling": lambda folder: save_sentence_model(folder, "cls"),
    "every pooling": lambda folder: save_sentence_model(folder, MODES),
    "prompt": lambda folder: save_sentence_model(folder, MODES, **PROMPT),
    "prompt left out": lambda folder: save_sentence_model(folder, MODES, include_prompt=False, **PROMPT),
    "dense and normalize": lambda folder: save_sentence_model(
        folder, layers=[modules.Dense(16, 8), modules.Dense(8, 4, False, None, use_residual=True), modules.Normalize()]
    ),
    "fewer dimensions": lambda folder: save_sentence_model(folder, truncate_dim=4),
    "lower case": lambda folder: edit(save_sentence_model(folder) / "sentence_bert_config.json", do_lower_case=True),
    "length": lambda folder: edit(save_sentence_model(folder) / "sentence_bert_config.json", max_seq_length=4),
    "older flags": lambda folder: (save_sentence_model(folder) / "1_Pooling" / "config.json").write_text(
        json.dumps({"word_embedding_dimension": 16, "pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True})
    ),
}


@pytest.mark.parametrize("kind", SENTENCE_MODELS)
def test_a_sentence_model_is_followed_by_default(hub, fit, folder, kind):
    SENTENCE_MODELS[kind](folder)
    hub.push(folder)
    model = fit()
    texts = WORDS if "prompt" in kind else SPACED  # the prompt ends with a space

    assert data_of(model).original.vectors == centred(SentenceTransformer(str(folder)).encode(texts))
    assert model.report["spec"]["pooling"] == "model"


@pytest.mark.parametrize(
    "options", [{"pooling": "word"}, {"layer": -1}, {"layer": 1}, {"pooling": "word", "layer": -1}]
)
def test_a_chosen_pooling_or_layer_leaves_the_models_own_steps_out(hub, fit, folder, options):
    hub.push(save_sentence_model(folder, "cls", [modules.Dense(16, 8)], **PROMPT))
    layer = options.get("layer", -1)

    assert data_of(fit(**options)).original.vectors == centred(
        [states(folder, f" {word}", layer)[1:-1].mean(0) for word in WORDS]
    )


@pytest.mark.parametrize("options", [{"layer": 1}, {"sentences": "text.txt"}])
def test_the_models_own_pooling_takes_no_layer_and_no_sentences(fit, options):
    with pytest.raises(InputError, match="Drop `layer` and `sentences`"):
        fit(pooling="model", **options)


STEP_FAULTS = {
    "2_Dense has no safetensors": lambda dense: (dense / "model.safetensors").rename(dense / "pytorch_model.bin"),
    "do not fit together": lambda dense: drop_weights(dense, "linear.bias"),
    "code of its own": lambda dense: edit(dense / "config.json", activation_function="own.Activation"),
    "modules are Transformer, Pooling, LSTM": lambda dense: (path := dense.with_name("modules.json")).write_text(
        path.read_text().replace('.Dense"', '.LSTM"')
    ),
    "not directly inside": lambda dense: (path := dense.with_name("modules.json")).write_text(
        path.read_text().replace("2_Dense", "../2_Dense")
    ),
}


@pytest.mark.parametrize("cause", STEP_FAULTS)
def test_steps_that_cannot_be_followed_are_refused_with_a_way_out(hub, fit, folder, cause):
    STEP_FAULTS[cause](save_sentence_model(folder, layers=[modules.Dense(16, 8)]) / "2_Dense")
    hub.push(folder)

    with pytest.raises(InputError, match=f"{cause}.*Set `pooling` to `word`"):
        fit()
    assert data_of(fit(pooling="word")).original.vectors.shape == (len(WORDS), 16)


@pytest.mark.parametrize("kind", ["dense and normalize", "plain", "causal"])
def test_any_texts_get_the_vectors_of_sentence_transformers(folder, kind):
    causal = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(vocab_size=400, max_position_embeddings=64, **SIZES)
    )
    (SENTENCE_MODELS | {"plain": save, "causal": lambda folder: save(folder, causal)})[kind](folder)
    texts, shares = ["a tiger in the bank", "", " bank ", "tiger " * 600, "tiger", "虎"], []

    vectors = Transformer(NAME, folder, torch.device("cpu")).embed(texts, shares.append)

    assert vectors == pytest.approx(SentenceTransformer(str(folder)).encode(texts), abs=1e-4)
    assert 0 < shares[0] < shares[-1] == 1


def test_a_download_takes_a_timeout_of_many_years(hub, fit, folder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 10**9)
    hub.push(save(folder))

    assert len(fit().words) == len(WORDS)
