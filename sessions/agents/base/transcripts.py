"""Finding the latest of something in an agent's own log, which may be large and is still being written."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

TAIL_BYTES = 8_000_000


def lines_with(file: Path | str, words: str) -> Iterator[bytes]:
    """The whole lines that hold these words, from the last one back. A missing file has none."""
    import mmap

    if not (os.path.isfile(file) and os.path.getsize(file)):
        return
    with open(file, "rb") as source, mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as text:
        end, floor = text.rfind(b"\n"), max(len(text) - TAIL_BYTES, 0)
        while end > 0 and (at := text.rfind(words.encode(), floor, end)) >= 0:
            end = text.rfind(b"\n", 0, at) + 1
            yield text[end : text.find(b"\n", at)]


def records_with(file: Path | str, words: str) -> Iterator[dict[str, Any]]:
    for line in lines_with(file, words):
        with suppress(ValueError):  # a full disk cuts lines short
            yield json.loads(line)
