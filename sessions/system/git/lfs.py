"""The contents of Git LFS files, which lie beside git's objects and are deleted by `git lfs prune`."""

import os
import re
from pathlib import Path

from . import config, storage
from .command import git

_MAX_POINTER_BYTES = 1024


def keep(common: Path, folder: Path, *walks: str) -> None:
    """Put in the folder what the repository has of the files in these walks, each the input of a `rev-list`."""
    if (store := _store(common)).is_dir():
        for oid in _named_in(common, walks):
            if (file := store / oid[:2] / oid[2:4] / oid).exists():
                storage.share(file, folder / oid)


def give_back(common: Path, folder: Path) -> None:
    if folder.is_dir():
        store = _store(common)
        for oid in os.listdir(folder):
            storage.share(folder / oid, store / oid[:2] / oid[2:4] / oid)


def _store(common: Path) -> Path:
    return common / config.read(common).get("lfs.storage", "lfs") / "objects"


def _named_in(repo: Path, walks: tuple[str, ...]) -> set[str]:
    small = ("--objects", "--no-object-names", f"--filter=blob:limit={_MAX_POINTER_BYTES}", "--missing=allow-any")
    objects = "".join(git(repo, "rev-list", *small, "--stdin", stdin=walk) + "\n" for walk in walks)
    kinds = git(repo, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=objects)
    blobs = "".join(f"{line.removesuffix(' blob')}\n" for line in kinds.splitlines() if line.endswith(" blob"))
    return set(
        re.findall(r"^oid sha256:([0-9a-f]{64})\r?$", git(repo, "cat-file", "--batch", stdin=blobs), re.MULTILINE)
    )
