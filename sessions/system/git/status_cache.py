"""`git status` of many small checkouts, without running git for one in which nothing has changed.

An answer is stored with a digest of the change times of all that git looked at, and is used only while that holds.
"""

import json
import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ....base import paths
from ....base.files import write_text
from . import config, work
from .layout import Checkout
from .work import Status

MOST_ENTRIES = 1500  # in a larger checkout git is the faster
SETTLED_SECONDS = 2  # a file system's coarsest clock: a second change within it may leave the same time
_OWN_FILES = "index", "HEAD", "logs/HEAD", "config.worktree", "info/sparse-checkout"
_RULE_FILES = ".gitignore", ".gitattributes"  # they count even when they are ignored themselves

Times = list[tuple[int, int]]
"""The inode and change time of each file."""


class Statuses:
    """The cache, for one listing of checkouts in these repositories."""

    def __init__(self, commons: Iterable[Path]) -> None:
        self._rules = {common: _rules(common) for common in commons}
        self._stored: dict[str, Any] = {}
        self._new: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            self._stored = dict(json.loads(_file().read_bytes()))

    def known(self, checkout: Checkout, head: str) -> Status | None:
        with suppress(KeyError, ValueError, TypeError):
            digest, fields = self._stored[str(checkout.top)]
            if digest and digest == self._digest(checkout, head, fields["ignored"], time.time()):
                return Status(**fields)
        return None

    def read(self, checkout: Checkout, head: str) -> Status:
        """From git. `head` is the commit that is checked out."""
        began, status = time.time(), work.status(checkout.top, ignored=True)
        digest = self._digest(checkout, head, status.ignored, began)
        if digest or str(checkout.top) in self._stored:
            self._new[str(checkout.top)] = (digest, vars(status)) if digest else None
        return status

    def save(self) -> None:
        if self._new:
            kept = {top: entry for top, entry in self._stored.items() if os.path.isdir(top)}
            with suppress(OSError):
                write_text(
                    _file(), json.dumps({top: entry for top, entry in (kept | self._new).items() if entry}), 0o600
                )

    def _digest(self, checkout: Checkout, head: str, ignored: Collection[str], moment: float) -> str:
        """Empty if git has to be asked each time, or if anything changed just before `moment` or since."""
        rules, top = self._rules.get(checkout.common), str(checkout.top)
        with suppress(OSError):
            if rules and head and (times := _times_below(top, {f"{top}/{path.rstrip('/')}" for path in ignored})):
                times += _times(f"{checkout.git_dir}/{name}" for name in _OWN_FILES)
                if max(changed for _, changed in times) < (moment - SETTLED_SECONDS) * 1e9:
                    return _hash(rules, head, times)
        return ""


def _rules(common: Path) -> str:
    """A digest of what a repository's checkouts share. Empty if their settings differ by branch."""
    settings = config.read(common)
    usual = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    files = [
        os.path.expanduser(settings.get(f"core.{key}file") or f"{usual}/git/{name}")
        for key, name in (("excludes", "ignore"), ("attributes", "attributes"))
    ]
    if any(key.startswith("includeif.onbranch:") for key in settings):
        return ""
    return _hash(settings, files, _times([*files, f"{common}/info/exclude", f"{common}/info/attributes"]))


def _times(files: Iterable[str]) -> Times:
    found = []
    for file in files:
        try:
            found.append(((status := os.stat(file)).st_ino, status.st_ctime_ns))
        except OSError:
            found.append((0, 0))
    return found


def _times_below(top: str, ignored: Collection[str]) -> Times:
    """None at all for a checkout that is large, or that holds another repository."""
    found, folders = _times([top]), [top]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.path in ignored and entry.name not in _RULE_FILES:
                    continue
                if len(found) > MOST_ENTRIES or (entry.name == ".git" and folder != top):
                    return []
                if entry.name != ".git":
                    found.append(((status := entry.stat(follow_symlinks=False)).st_ino, status.st_ctime_ns))
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    return found


def _hash(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def _file() -> Path:
    return paths.cache_dir() / "statuses.json"
