"""The sentence encoder: texts that mean the same get vectors that point the same way."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...base.errors import TessError
from .. import downloads

if TYPE_CHECKING:
    from .network import Floats, Network

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
SIZE = 384
MAX_TOKENS = 256


def ready() -> bool:
    return all(downloads.location(REPO, file).exists() for file in FILES)


def prepare(progress: downloads.Progress = downloads.unseen) -> None:
    """Fetch the model and try it. Damaged files are removed, so that the next try fetches them again."""
    for file in FILES:
        downloads.fetch(REPO, file, progress)
    try:
        encode(["hello"])
    except Exception:
        downloads.discard(REPO, *FILES)
        raise


def encode(texts: Sequence[str]) -> "Floats":
    """One row of length 1 per text, so that a dot product is a cosine."""
    import numpy as np

    vectors = np.zeros((len(texts), SIZE), np.float32)
    for at, tokens in enumerate(load().run(texts)):
        vectors[at] = tokens.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def knows(word: str) -> bool:
    """Whether a lower-case word is one of the 20,000 or so that the model has whole."""
    return load().tokenizer.token_to_id(word) is not None


@cache
def load() -> "Network":
    from .network import Network

    weights, tokenizer = (downloads.require(REPO, file) for file in FILES)
    try:
        return Network(weights, tokenizer, MAX_TOKENS)
    except Exception as error:  # neither library has one class for its errors
        raise TessError(f"the model in {downloads.location(REPO)} is damaged; run tess setup") from error
