"""Fetch a model's files from the Hugging Face hub."""

from pathlib import Path

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import RevisionNotFoundError
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from taxofit.errors import InputError, UnavailableError
from taxofit.settings import Settings

# No code and no pickles are ever downloaded.
_TOKENIZER = ["tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.model"]
_MODEL = ["config.json", "model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]
_SENTENCE_MODEL = [
    *("modules.json", "config_sentence_transformers.json", "sentence_*_config.json"),
    *("[1-9]*/config.json", "[1-9]*/model.safetensors"),
]
_LONGEST_WAIT_SECONDS = 24 * 3600


def download(repository: str, revision: str | None = None) -> Path:
    """The folder of the model's files, which is named after their commit.

    Through the hub's client only: `from_pretrained` would also accept a local folder of that name.
    """
    disable_progress_bars()
    # A timeout that is meant as "for ever" overflows the system call that waits for the connection.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    token = None if Settings.read().hf_use_token else False
    patterns = _TOKENIZER + _MODEL + _SENTENCE_MODEL
    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns, token=token))
    except RevisionNotFoundError as error:
        raise InputError(f"hf:{repository} has no branch, tag or commit {revision or 'main'!r}.") from error
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        raise UnavailableError(
            f"hf:{repository} could not be downloaded ({type(error).__name__}). Check the name and the network. "
            "A private or gated model needs TAXOFIT_HF_USE_TOKEN."
        ) from error
