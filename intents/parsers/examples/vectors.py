"""The sentence encoder's vectors for texts that rarely change, kept beside the encoder."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile
from zlib import crc32

import numpy as np

from ....models import downloads
from ....models.embedding import encoder

if TYPE_CHECKING:
    from ....models.embedding.network import Floats

SPARE_ROWS = 2000  # kept for texts that are no longer asked for


def of(name: str, texts: Sequence[str]) -> "Floats":
    """A row for each text. Only those that the named store lacks are encoded."""
    return _of(downloads.location(encoder.REPO, f"{name}.npz"), tuple(texts))


@lru_cache(maxsize=4)
def _of(file: Path, texts: tuple[str, ...]) -> "Floats":
    keys = [len(text) << 32 | crc32(text.encode("utf-8", "replace")) for text in texts]
    known = _load(file)
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known = known if len(known) < len(keys) + SPARE_ROWS else {key: known[key] for key in keys if key in known}
        known |= dict(zip(new, encoder.encode(list(new.values())), strict=True))
        with suppress(OSError), downloads.making(file) as draft:
            np.savez(draft, keys=np.array(list(known)), rows=np.array(list(known.values())))
    return np.array([known[key] for key in keys], np.float32)


def _load(file: Path) -> dict[int, "Floats"]:
    try:
        with np.load(file) as stored:
            return dict(zip(stored["keys"].tolist(), stored["rows"], strict=True))
    except (OSError, EOFError, ValueError, KeyError, BadZipFile):
        return {}
