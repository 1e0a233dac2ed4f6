"""The `hf:ORG/MODEL` source: a transformer's static vectors, computed once and cached."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]
from xxhash import xxh3_128_hexdigest

from taxofit.arrays import Floats
from taxofit.delimited import read_terms
from taxofit.distill.vocabulary import Mention, choose_words, find_mentions
from taxofit.errors import InputError, UnavailableError
from taxofit.lexicon.graph import Lexicon
from taxofit.resources.cache import cached
from taxofit.settings import Settings
from taxofit.spec import JobSpec
from taxofit.training.device import choose_device
from taxofit.unpacking import read_text
from taxofit.vectors.embeddings import Embeddings, check_size

# No code and no pickles are ever downloaded.
_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]


def transformer_embeddings(
    spec: JobSpec, given: Mapping[str, Any], lexicons: Sequence[Lexicon], on_progress: Callable[[float], None]
) -> Embeddings:
    words = choose_words(lexicons, read_terms(given[spec.words]) if spec.words else None)[: spec.max_words]
    if len(words) < 2:
        raise InputError("A transformer source needs two words or more. Give one word to a line in `words`.")
    check_size(spec.embeddings, len(words), 1, Settings.read())
    text = read_text(given[spec.sentences]) if spec.sentences else ""
    folder = _download(spec.embeddings.removeprefix("hf:"))

    def build(draft: Path) -> None:
        with draft.open("wb") as stream:
            np.save(stream, _distil(spec, folder, words, text, on_progress))

    recipe = repr((1, spec.embeddings, folder.name, spec.layer, spec.pooling, words, text))
    vectors = np.load(cached(f"distilled/{xxh3_128_hexdigest(recipe.encode())}.npy", build))
    notes = [f"revision {folder.name[:12]}, layer {spec.layer}, pooling {spec.pooling}, centred"]
    return Embeddings(words, vectors, notes, spec.embeddings)


def _download(repository: str) -> Path:
    """Through the hub's client only: `from_pretrained` would also accept a local folder of that name."""
    disable_progress_bars()
    try:
        token = None if Settings.read().hf_use_token else False
        return Path(snapshot_download(repository, allow_patterns=_FILES + _WEIGHTS, token=token))
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        raise UnavailableError(
            f"hf:{repository} could not be downloaded ({type(error).__name__}). Check the name and the network. "
            "A private or gated model needs TAXOFIT_HF_USE_TOKEN."
        ) from error


def _distil(spec: JobSpec, folder: Path, words: list[str], text: str, on_progress: Callable[[float], None]) -> Floats:
    """Average each word over its sentences. A word that is in none is encoded alone."""
    from taxofit.distill.encoder import Encoder  # transformers is slow to import, and a cached source needs none of it

    device = choose_device(Settings.read().device_for(spec.device))
    encoder = Encoder(spec.embeddings, folder, spec.layer, spec.pooling, device)
    vectors, counts = encoder.encode(*find_mentions(words, text), len(words), lambda share: on_progress(share / 2))
    vectors /= np.maximum(counts, 1)[:, None]
    alone = np.flatnonzero(counts == 0)
    mentions = [Mention(place, place, 0, len(words[row])) for place, row in enumerate(alone)]
    vectors[alone] = encoder.encode([words[row] for row in alone], mentions, len(alone), on_progress)[0]
    # States share a large mean, which differs between words alone and words in context.
    overall = vectors.mean(axis=0)
    for group in counts > 0, counts == 0:
        vectors[group] -= vectors[group].mean(axis=0) if group.sum() >= 50 else overall
    return vectors
