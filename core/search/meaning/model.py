"""Turns a text into a vector, with an ONNX sentence model."""

import json
import mmap
from binascii import crc32
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from core import letters, strings
from core.search.meaning.files import Files, Missing

Vector = NDArray[np.float32]
_MOST_TOKENS = 256
_MOST_TOKENS_A_LETTER = 0.6
_LETTERS_IN_AN_IDEOGRAPH = 1.6
_UNRELATED = (
    "The invoice is due on Friday.",
    "Otters sleep on their backs.",
    "Compile with warnings on.",
    "It snowed.",
)


class Model:
    def __init__(self, files: Files) -> None:
        with open(files.weights, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as weights:
            settings = Path(files.tokenizer).read_bytes()
            self.key = f"{crc32(weights, crc32(settings)):08x}"  # another model's vectors are of no use
        tokenizer: Any = Tokenizer.from_str(json.dumps(json.loads(settings) | {"truncation": None, "padding": None}))
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(files.weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._unknown = self._tokenizer.encode("\ua000").ids[-2]  # a letter of Yi, which few models have
        self.size = len(self.embed(_UNRELATED[0]))

    def embed(self, text: str) -> Vector:
        """Of length 1. Texts go one at a time, since in a batch a quantised model's results depend on each other."""
        *ids, last = self._tokenizer.encode(strings.encodable(text) or ".").ids or [0]
        row = np.array([[*ids[: _MOST_TOKENS - 1], last]], dtype=np.int64)
        given = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        mean: Vector = np.atleast_2d(output).mean(axis=0).astype(np.float32)
        return mean / (np.linalg.norm(mean) or np.float32(1))

    def can_read(self, text: str) -> bool:
        """A model spells out what it does not know, or gives it one token, and finds all such texts alike."""
        words = " ".join(word for word in letters.words(text[:500]) if not word.isdigit())
        ids = self._tokenizer.encode(words).ids[1:-1]
        length = sum(_LETTERS_IN_AN_IDEOGRAPH if each >= "\u3000" else 1 for each in words.replace(" ", ""))
        return bool(ids) and ids.count(self._unknown) <= len(ids) / 4 and len(ids) <= _MOST_TOKENS_A_LETTER * length

    def embed_each(self, texts: Sequence[str], threads: int) -> Iterator[Vector]:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(self.embed, texts)

    @cached_property
    def chance(self) -> float:
        """How alike it finds unrelated texts. That is about 0 for some models, and 0.7 for others."""
        vectors = np.array([self.embed(each) for each in _UNRELATED])
        return float(np.clip((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean(), 0, 0.9))


@lru_cache(maxsize=1)
def load(files: Files) -> Model:
    try:
        return Model(files)
    except Exception as error:  # both libraries raise errors of many types
        why = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise Missing(
            f"The model at {files.weights} cannot be used: {why}.",
            "Delete its files and run `ox index`, or name another with `ox config set search.model`.",
        ) from None
