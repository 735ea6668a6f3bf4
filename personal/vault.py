"""The notes vault: which notes there are, and finding one by name or by content."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import settings
from ..base.errors import TessError
from ..base.text import folded, shorten, unaccented

MAX_NAME_BYTES = 200


class Note(NamedTuple):
    key: str
    """Its path in the vault, without `.md`."""
    path: str

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    def read(self) -> str:
        return Path(self.path).read_text(encoding="utf-8-sig", errors="replace")


def default() -> Path:
    """It counts only if it is there. macOS asks before a program looks in Documents, so only notes verbs do."""
    return Path.home() / "Documents/tess-vault"


def is_on() -> bool:
    return bool(settings.get("VAULT")) or os.path.isdir(default())


def root() -> Path:
    folder = settings.path("VAULT") or (default() if os.path.isdir(default()) else None)
    if folder is None:
        raise TessError("notes are off; set TESS_VAULT to a folder of markdown notes")
    if not folder.is_dir():
        raise TessError(f"TESS_VAULT is {folder}, which is not a folder; correct the setting")
    return folder.resolve()


def hub() -> Path:
    return (settings.path("HUB") or root() / "hub").resolve()


def notes() -> list[Note]:
    """Every note of the vault, and of a hub that was set outside it."""
    vault = root()
    return sorted(
        note for top in [vault, *([] if hub().is_relative_to(vault) else [hub()])] for note in _walk(top, top)
    )


def checked(name: str) -> str:
    """A name as people write it, `[[Acme]]` or `Acme.md` too, if it stays inside the vault."""
    bare = re.sub(r"(?i)\.md$", "", name.strip().removeprefix("[[").removesuffix("]]")).strip()
    hidden = any(not part or part.startswith((".", "~")) for part in re.split(r"[/\\]", bare))
    if hidden or not bare.isprintable() or len(bare.encode()) > MAX_NAME_BYTES:
        raise TessError(f'"{shorten(name, 60)}" cannot name a note; give a name inside the vault, such as Acme')
    return bare


def named(name: str, among: list[Note], *, whole_words: bool = False) -> list[Note]:
    """The notes of that name, or else those that have it as part of theirs."""
    name = checked(name)
    wanted = folded(name) or name
    texts = [note.key if "/" in name else note.name for note in among]
    hits = [
        (note, text, f" {plain} ")
        for note, text in zip(among, texts, strict=True)
        if wanted in (plain := folded(text) or text)
    ]
    tiers = (
        [note for note, text, _ in hits if _composed(text) == _composed(name)],
        [note for note, _, plain in hits if plain == f" {wanted} "],
        [note for note, _, plain in hits if f" {wanted} " in plain],
        [] if whole_words else [note for note, _, _ in hits],
    )
    return next(filter(None, tiers), [])


def containing(words: str, among: list[Note]) -> list[Note]:
    wanted = unaccented(words)
    return [note for note in among if os.access(note.path, os.R_OK) and wanted in unaccented(note.read())]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _walk(top: Path, folder: Path | str, lead: str = "") -> Iterator[Note]:
    """Dot folders are passed over, and so is a link that leads out of the vault."""
    if not os.access(folder, os.R_OK | os.X_OK):
        return
    for entry in [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]:
        leads_out = entry.is_symlink() and not Path(os.path.realpath(entry.path)).is_relative_to(top)
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(top, entry.path, f"{lead}{entry.name}/")
        elif entry.name[-3:].lower() == ".md" and not leads_out and entry.is_file():
            yield Note(lead + entry.name[:-3], entry.path)
