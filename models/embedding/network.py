"""A BERT-style network and its tokenizer, on onnxruntime."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from ...base.text import printable
from .. import runtime
from ..runtime import Floats as Floats

MAX_TOKEN_CHARACTERS = 20


class Network:
    def __init__(self, weights: Path, tokenizer: Path, max_tokens: int) -> None:
        words = Tokenizer.from_file(tokenizer)
        words.padding, words.truncation = None, Truncation(max_tokens)
        self.tokenizer = words.compile()
        self._max_characters = max_tokens * MAX_TOKEN_CHARACTERS
        self._session = runtime.load(weights)

    def run(self, texts: Iterable[str]) -> Iterator[Floats]:
        """The output for each text. They go one by one: in 8 bits, a batch would let them change each other."""
        for text in texts:
            ids = np.array([self.tokenizer.encode(self._fitting(text)).ids], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            yield self._session.run(None, feed)[0][0]

    def pieces(self, text: str) -> list[str]:
        """The tokens that `run` has an output for."""
        return list(self.tokenizer.tokenize(self._fitting(text)))

    def _fitting(self, text: str) -> str:
        return printable(text[: self._max_characters])
