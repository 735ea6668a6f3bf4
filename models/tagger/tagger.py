"""The embedded parser's network: a hub encoder and tess's own adapter, merged once and run on onnxruntime."""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base.errors import TessError
from ...base.text import printable
from .. import downloads
from ..downloads import Progress, unseen

if TYPE_CHECKING:
    from ..runtime import Floats

REPO = "sentence-transformers/all-MiniLM-L12-v2"
CHECKPOINT, VOCABULARY = "model.safetensors", "tokenizer.json"
ADAPTER = Path(__file__).with_name("tagger.npz")
LABELS = ADAPTER.with_suffix(".json")  # what its outputs stand for
FIRST, LAST, UNKNOWN = 101, 102, 100  # BERT's [CLS], [SEP] and [UNK]
MAX_PIECES = 6  # of one word; the rest of a hash or a long identifier says nothing new
_INDEX_BYTES = 1 << 16


def ready() -> bool:
    return all(downloads.location(REPO, file).exists() for file in (CHECKPOINT, VOCABULARY))


def prepare(progress: Progress = unseen) -> None:
    """Fetch the encoder, merge the adapter into it, and run it once."""
    if not downloads.intact(REPO, CHECKPOINT):
        downloads.discard(REPO, _graph_file().name)  # it was merged with other weights
    for file in (VOCABULARY, CHECKPOINT):
        downloads.fetch(REPO, file, progress)
    try:
        _session()
    except TessError:
        downloads.discard(REPO, _graph_file().name)
    scores(["status"], [0])


def tokens(words: Sequence[str], hints: Sequence[int]) -> tuple[list[int], list[int], list[int]]:
    """The token ids of a sentence, the hint of each token, and how many tokens each word has."""
    split = [pieces(word) for word in words]
    ids = [FIRST, *(piece for some in split for piece in some), LAST]
    marks = [0, *(hint for hint, some in zip(hints, split, strict=True) for _ in some), 0]
    return ids, marks, [len(some) for some in split]


def scores(words: Sequence[str], hints: Sequence[int]) -> "Floats":
    """A row for each word: the mean of its tokens' outputs."""
    import numpy as np

    ids, marks, sizes = tokens(words, hints)
    feed = {"ids": ids, "hints": marks, "places": range(len(ids))}
    output = _session().run(None, {name: np.array([row], np.int64) for name, row in feed.items()})[0][0, 1:-1]
    counts = np.array(sizes, np.float32)[:, None]
    return (np.add.reduceat(output, np.cumsum([0, *sizes[:-1]])) / counts).astype(np.float32)


def vocabulary() -> list[str]:
    """The encoder's tokens. Whole words come roughly in order of frequency."""
    ids = _tokenizer().get_vocab()
    return sorted(ids, key=ids.get)


@lru_cache(maxsize=65536)
def pieces(word: str) -> Sequence[int]:
    return _tokenizer().encode(printable(word[:99]), add_special_tokens=False).ids[:MAX_PIECES] or [UNKNOWN]


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    file = downloads.require(REPO, VOCABULARY)
    try:
        tokenizer = Tokenizer.from_file(file)
    except Exception as error:  # the library has no error class of its own
        raise TessError(f"{file} is damaged; run tess setup") from error
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


@cache
def _session() -> Any:
    from .. import runtime

    file = _graph_file()
    try:
        if not file.exists():
            _merge(file)
        return runtime.load(file, optimize=False)  # it is written fused
    except (TessError, OSError):
        raise
    except Exception as error:  # onnxruntime's and safetensors' errors share no other base
        raise TessError(f"the parser's model in {file.parent} is damaged; run tess setup") from error


def _graph_file() -> Path:
    """Named by the end of the adapter, where a zip file lists the checksums of all its members."""
    with ADAPTER.open("rb") as file:
        file.seek(-_INDEX_BYTES, 2)
        return downloads.location(REPO, f"tagger-{zlib.crc32(file.read()):08x}.onnx")


def _merge(file: Path) -> None:
    from . import adapter, graph

    checkpoint = downloads.require(REPO, CHECKPOINT)
    if not downloads.intact(REPO, CHECKPOINT):
        raise TessError(f"{checkpoint} is not the file that tess's parser was trained on; run tess setup")
    weights = adapter.apply(ADAPTER, adapter.read_base(checkpoint))
    with downloads.making(file) as draft:
        graph.write(weights, draft)
    for older in set(file.parent.glob("tagger-*.onnx")) - {file}:
        older.unlink(missing_ok=True)
