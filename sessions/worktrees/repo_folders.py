"""The repositories in and below the folders of TESS_REPO_DIRS."""

import os
import shlex
from collections import deque
from contextlib import suppress
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from ..system.git import layout

DEPTH = 5
MAX_FOLDERS = 50_000
_PASSED_OVER = ("node_modules", "Library")


def search(depth: int = DEPTH) -> list[Path]:
    """Main checkouts, the nearest first. Links, dot folders and what lies within a repository are passed over."""
    waiting, found = deque((root, 0) for root in _roots()), list[Path]()
    for _ in range(MAX_FOLDERS):
        if not waiting:
            break
        folder, level = waiting.popleft()
        with suppress(OSError):
            if checkout := layout.at(folder):
                found.append(checkout.project)
            if level < depth and not (checkout and level):
                below = (entry for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False))
                names = sorted(e.name for e in below if not e.name.startswith(".") and e.name not in _PASSED_OVER)
                waiting.extend((folder / name, level + 1) for name in names)
    return list(dict.fromkeys(found))


def _roots() -> list[Path]:
    written = settings.get("REPO_DIRS")
    try:
        words = [written] if os.path.isdir(os.path.expanduser(written)) else shlex.split(written)
    except ValueError:
        raise TessError("TESS_REPO_DIRS has a quote that is not closed; quote each folder that has spaces") from None
    return [Path(os.path.expanduser(word)).resolve() for word in words]
