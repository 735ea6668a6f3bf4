"""Reading, writing and locking files."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from . import privacy
from .errors import TessError


def read_text(file: Path, most: int | None = None, otherwise: str = "shorten it") -> str:
    """A file that a person saved, without its byte-order mark and with plain line ends, of at `most` characters."""
    try:
        with file.open(encoding="utf-8-sig") as source:
            text = source.read(most and most + 1)
    except UnicodeDecodeError:
        raise TessError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    if most and len(text) > most:
        raise TessError(f"{file} is over {most:,} characters; {otherwise}")
    return text


def write_text(file: Path, text: str, mode: int | None = None) -> None:
    """Replace a file whole or not at all. A link is followed, and permissions stay unless `mode` is given.

    In tess's own folders, only the user can read it.
    """
    own, file = privacy.is_own(file), file.resolve()
    private(file.parent) if own else file.parent.mkdir(parents=True, exist_ok=True)
    if kept := mode is None and file.exists():
        mode = file.stat().st_mode & 0o777
    mode = (mode or 0o600) & 0o700 if own else mode
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666), "wb") as out:
            if kept:
                os.fchmod(out.fileno(), mode or 0)  # whatever the umask
            out.write(text.encode("utf-8", "surrogateescape"))
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def private(folder: Path) -> Path:
    """Make a folder, and any that are missing above it, so that only the owner can read them."""
    if not folder.is_dir():
        (private(folder.parent) / folder.name).mkdir(mode=0o700, exist_ok=True)
    return folder


def appending(file: Path) -> BinaryIO:
    """Open a file of tess's own to add to it. If it is new, only the user can read it."""
    private(file.parent)
    return open(file, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600))


@contextmanager
def locked(file: Path, *, wait: bool = True) -> Iterator[int]:
    """Hold a lock that ends with the process. Yields its descriptor or, without `wait`, 0 if another has it."""
    with appending(file) as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = handle.fileno()
        except BlockingIOError:
            held = 0
        yield held
