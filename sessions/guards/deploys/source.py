"""A piece of shell that a command would run, and where it was found."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 300_000


class Source(NamedTuple):
    text: str
    folder: Path  # where it runs
    label: str


def text_of(file: Path) -> str:
    """The start of a text file. Anything else, or a file that cannot be read, is empty."""
    try:
        with open(file if file.is_file() else os.devnull, "rb") as source:
            start = source.read(512)
            data = b"" if b"\0" in start else start + source.read(MAX_BYTES)
    except (OSError, ValueError):
        return ""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def nearest(folder: Path, *names: str) -> Path | None:
    """The first such file in this folder or above."""
    files = (above / name for above in (folder, *folder.parents) for name in names)
    return next(filter(os.path.isfile, files), None)


def within(folder: Path, typed: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(typed.replace("\0", ""))))


def option(words: Sequence[str], *flags: str) -> str:
    """The value of the first of these flags, written as `-C x`, `-Cx` or `--dir=x`."""
    for word, after in zip(words, [*words[1:], ""], strict=False):
        if word in flags:
            return after
        for flag in flags:
            if word.startswith(start := flag + "=" * flag.startswith("--")):
                return word.removeprefix(start)
    return ""
