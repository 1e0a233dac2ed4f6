"""A sentence transformer in ONNX Runtime, which needs no torch."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from taxofit.choices import LONGEST_TEXT
from taxofit.support.arrays import Floats, blocks, unit
from taxofit.support.cpus import usable_cpus

_TOKENS_PER_BATCH = 512


class OnnxEncoder:
    def __init__(self, path: Path, tokenizer: Tokenizer) -> None:
        """The tokenizer adds the model's prompt, and cuts texts as the source does."""
        import onnxruntime  # slow to import, and most models have no use for it

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cpus()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._tokenizer = tokenizer
        self._width = self._run([tokenizer.encode("a").ids]).shape[1]

    def _run(self, ids: list[list[int]]) -> Floats:
        return self._session.run(None, {"ids": np.array(ids, np.int64)})[0]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts of one token count run together, so that nothing is spent on padding."""
        readable = [text[:LONGEST_TEXT].encode(errors="ignore").decode().strip() for text in texts]
        ids = [each.ids for each in self._tokenizer.encode_batch_fast(readable)]
        by_size = defaultdict(list)
        for place, text in enumerate(readable):
            if text and ids[place]:
                by_size[len(ids[place])].append(place)
        vectors = np.zeros((len(texts), self._width), np.float32)
        for size, places in by_size.items():
            for block in blocks(len(places), max(1, _TOKENS_PER_BATCH // size)):
                vectors[places[block]] = self._run([ids[place] for place in places[block]])
        return unit(vectors)
