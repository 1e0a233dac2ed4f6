"""The tokens of a model from a transformer: its tokenizer's word pieces, and whole words of the table."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers

from taxofit.encoders.bag import BagOfTokens, Splitter
from taxofit.support.arrays import Floats, Ints, lengths
from taxofit.vectors.vocabulary import MISSING

_WHOLE_WORD_SCORE = -8.0  # in a unigram model: likelier than any two pieces together
# With no word order, the `t` of `can't` would be read as that of `T cell`.
_RESPELLINGS = {
    r"\bcan['\x{2019}]t\b": "can not",
    r"\bwon['\x{2019}]t\b": "will not",
    r"\Bn['\x{2019}]t\b": " not",
    r"\b['\x{2019}](?:s|d|m|ll|re|ve)\b": "",
    r"\s+": " ",
}


class PieceSplitter(Splitter):
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.size = tokenizer, tokenizer.get_vocab_size()
        self._is_word_piece = isinstance(tokenizer.model, models.WordPiece)

    def units(self, text: str) -> list[str]:
        return text.split() if text.isascii() else text.encode(errors="ignore").decode().split()

    def tokens_of(self, units: list[str]) -> list[list[int]]:
        whole = [self._whole_token(unit) for unit in units]
        cut = iter(self._cut([unit for unit, token in zip(units, whole, strict=True) if token is None]))
        return [next(cut) if token is None else [token] for token in whole]

    def _whole_token(self, unit: str) -> int | None:
        """WordPiece takes the longest token first, so a plain word that is one needs no tokenising."""
        is_plain = self._is_word_piece and unit.isascii() and unit.isalpha()
        return self.tokenizer.token_to_id(unit.lower()) if is_plain else None

    def _cut(self, units: list[str]) -> list[list[int]]:
        if len(units) < 64:  # waking the tokenizer's threads would take longer than the work
            return [self.tokenizer.encode(unit, add_special_tokens=False).ids for unit in units]
        return [each.ids for each in self.tokenizer.encode_batch_fast(units, add_special_tokens=False)]


class TokenTable(NamedTuple):
    """The tokens in one space. A whole word has its row's direction, so that words and texts cannot drift apart."""

    rows: Ints  # for each token: its row in the table of words, or MISSING if it is only a piece
    places: Ints  # for each token: its row in `pieces`
    pieces: Floats  # directions
    weights: Floats

    @classmethod
    def of(cls, rows: Ints, token_vectors: Floats) -> "TokenTable":
        weights, is_piece = np.linalg.vector_norm(token_vectors, axis=1), rows == MISSING
        directions = token_vectors[is_piece] / lengths(token_vectors[is_piece])[:, None]
        places = (np.cumsum(is_piece) - 1).astype(np.int32)
        return cls(rows.astype(np.int32), places, directions.astype(np.float16), weights.astype(np.float32))

    def bag(self, splitter: PieceSplitter, vectors: Floats) -> BagOfTokens:
        def token_vectors(tokens: Ints) -> Floats:
            rows = self.rows.take(tokens)
            found = vectors.take(rows, axis=0)
            found[rows == MISSING] = self.pieces.take(self.places.take(tokens[rows == MISSING]), axis=0)
            found *= (self.weights.take(tokens) / lengths(found))[:, None]
            return found

        return BagOfTokens(splitter, token_vectors)


def plain_tokenizer(source: Tokenizer) -> Tokenizer:
    """A transformer's tokenizer, changed to spell a word in one way whatever its case and its place in a text."""
    config = json.loads(source.to_str()) | {"post_processor": None, "truncation": None, "padding": None}
    tokenizer = Tokenizer.from_str(json.dumps(config))
    steps = [normalizers.Lowercase(), *(normalizers.Replace(Regex(old), new) for old, new in _RESPELLINGS.items())]
    steps.append(normalizers.Strip())
    if '"ByteLevel"' in json.dumps(config["pre_tokenizer"]):  # these take the space before a word as a part of it
        steps.append(normalizers.Prepend(" "))
    tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
    return tokenizer


def spelling(tokenizer: Tokenizer, word: str) -> str | None:
    """The token that a word would be, or None if the tokenizer always cuts it."""
    normal = tokenizer.normalizer.normalize_str(word)
    parts = tokenizer.pre_tokenizer.pre_tokenize_str(normal) if tokenizer.pre_tokenizer else [(normal, None)]
    return parts[0][0] if len(parts) == 1 and " " not in word else None


def with_tokens(tokenizer: Tokenizer, tokens: Sequence[str]) -> Tokenizer:
    """Add whole words to the tokenizer's own model, where they cost no time. Existing tokens keep their numbers."""
    config = json.loads(tokenizer.to_str())
    model: dict[str, Any] = config["model"]
    numbered = sorted(tokenizer.get_vocab().items(), key=lambda token: token[1])
    known = dict(numbered)
    new = [token for token in dict.fromkeys(tokens) if token not in known]
    if model["type"] == "Unigram":
        special = [token for token, number in numbered if number >= len(model["vocab"])]
        model["vocab"] += [[token, _WHOLE_WORD_SCORE] for token in [*special, *new]]
    else:
        model["vocab"] = known | {token: numbered[-1][1] + 1 + place for place, token in enumerate(new)}
        if model["type"] == "BPE":
            model["ignore_merges"] = True
    return Tokenizer.from_str(json.dumps(config))
