"""The sentence encoder: texts that mean the same get vectors that point the same way."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import TessError
from .. import downloads

if TYPE_CHECKING:
    from .network import Floats, Network

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
ADAPTER = Path(__file__).with_name("adapter.npz")
SIZE = 384
MAX_TOKENS = 256


def ready() -> bool:
    return all(downloads.location(REPO, file).exists() for file in FILES)


def prepare(progress: downloads.Progress = downloads.unseen) -> None:
    """Fetch the model and try it. Damaged files are removed, so that the next try fetches them again."""
    if not downloads.intact(REPO, FILES[0]):
        downloads.discard(REPO, merged_name())  # it was merged with other weights
    for file in FILES:
        downloads.fetch(REPO, file, progress)
    try:
        encode(["hello"])
    except Exception:
        downloads.discard(REPO, *FILES)
        raise
    try:
        tuned()
    except TessError:
        downloads.discard(REPO, merged_name())
        tuned()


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
    return tuned().tokenizer.token_to_id(word) is not None


@cache
def load() -> "Network":
    """The hub's model, which compares short texts with each other."""
    return _open(lambda hub: hub)


@cache
def tuned() -> "Network":
    """The same, tuned to match what somebody remembers of a conversation with its passages."""
    return _open(_merged)


def _open(graph: Callable[[Path], Path]) -> "Network":
    from .network import Network

    hub, tokenizer = (downloads.require(REPO, file) for file in FILES)
    try:
        return Network(graph(hub), tokenizer, MAX_TOKENS)
    except OSError:
        raise
    except Exception as error:  # none of the libraries has one class for its errors
        raise TessError(f"the model in {downloads.location(REPO)} is damaged; run tess setup") from error


def _merged(hub: Path) -> Path:
    if not (file := downloads.location(REPO, merged_name())).exists():
        from . import adapter

        with downloads.making(file) as draft:
            adapter.merge(hub, ADAPTER, draft)
        for older in set(file.parent.glob("tuned-*.onnx")) - {file}:
            older.unlink(missing_ok=True)
    return file


def merged_name() -> str:
    return f"tuned-{zlib.crc32(ADAPTER.read_bytes()):08x}.onnx"
