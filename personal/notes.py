"""Choosing a note, adding to one, and listing people and companies."""

import fcntl
import json
import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal

from ..base.errors import TessError, unknown
from ..base.text import folded, nearest, printable, shorten
from ..base.user import User
from . import front_matter, vault
from .reminder import Reminder
from .vault import Note

Kind = Literal["people", "companies"]
MAX_LINE_CHARACTERS = 100_000
MOST_OFFERED = 9
HUB_NOTES = {"now": "NOW", "log": "Log"}
TAGS: dict[Kind, set[str]] = {
    "people": {"person", "profile", "contact"},
    "companies": {"company", "org", "startup", "vendor", "account"},
}
_NEW_TAG: dict[Kind, str] = {"people": "person", "companies": "company"}
_CODE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
_OPEN_BOX = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])[ \t]*\[ \][ \t]+(\S.*)"


@dataclass(frozen=True)
class Page:
    name: str
    path: str
    description: str
    tags: frozenset[str]
    text: str


def page(note: Note) -> Page:
    parts = front_matter.split(note.read())
    return Page(parts.title or note.name, note.path, parts.description, parts.tags, parts.body.strip("\n"))


def find(user: User, name: str) -> Note:
    """By its name, then by part of its name, then by what it says."""
    everything = vault.notes()
    found = vault.named(name, everything) or vault.containing(vault.checked(name), everything)
    if not found:
        raise unknown("note", name, (note.name for note in everything), "tess add NAME -- TEXT starts one")
    return _one(user, name, found)


def brief() -> Note:
    found = _in_hub("now", vault.notes())
    if not found:
        raise TessError(f"there is no brief; write {vault.hub() / 'NOW.md'}")
    return found[0]


def log() -> Note:
    found = _in_hub("log", vault.notes())
    if not found:
        raise TessError("the log is empty; start it with tess log TEXT")
    return found[0]


def hub_note() -> Note | None:
    """The hub's `hub.md`, or else a note of that name elsewhere."""
    everything = vault.notes()
    return next(iter(_in_hub("hub", everything) or [note for note in everything if note.name.lower() == "hub"]), None)


def of_hub() -> list[Note]:
    return [note for note in vault.notes() if Path(note.path).is_relative_to(vault.hub())]


def of_kind(kind: Kind) -> list[Page]:
    return sorted(map(page, _filed(kind)), key=lambda found: folded(found.name))


def one_of(user: User, kind: Kind, name: str) -> Note:
    """A person or a company, by name. A note that is not filed as one counts only by its whole name."""
    filed = _filed(kind)
    found = _called(name, filed) or _called(name, vault.notes()) or vault.named(name, filed)
    if not found:
        step = f"tess {_NEW_TAG[kind]} NAME -- TEXT starts a note"
        raise unknown(_NEW_TAG[kind], name, (note.name for note in filed), step)
    return _one(user, name, found)


def describe(user: User, kind: Kind, name: str, text: str) -> tuple[Note, bool]:
    """Start the note of a person or a company, or add a line to the one of exactly that name. Says if it is new."""
    name, lines = vault.checked(name), _dated(text)
    found = _called(name, _filed(kind))
    note = _one(user, name, found) if found else _create(f"{kind.title()}/{name}", _NEW_TAG[kind], shorten(text, 200))
    _append(Path(note.path), lines)
    return note, not found


def reminders() -> list[Reminder]:
    """Every checkbox that is not ticked, outside code blocks."""
    texts = ((note, note.read()) for note in vault.notes() if os.access(note.path, os.R_OK))
    return [
        Reminder(item.strip(), note.name)
        for note, text in texts
        if "[ ]" in text
        for item in re.findall(_OPEN_BOX, re.sub(_CODE, "", text))
    ]


def add(user: User, name: str, text: str) -> tuple[Note, bool]:
    """Append a dated line. Returns the note, and whether it is a new one."""
    lines, name = _dated(text), vault.checked(name)
    existing = _to_extend(user, name)
    note = existing or _create(name)
    _append(Path(note.path), lines)
    return note, not existing


def _dated(text: str) -> list[str]:
    if len(text) > MAX_LINE_CHARACTERS:
        raise TessError(f"the text is over {MAX_LINE_CHARACTERS:,} characters; put it in the note with an editor")
    first, *others = printable(text).strip().split("\n")
    if not first:
        raise TessError("there is nothing to add; put the text after --")
    return [f"- {datetime.now():%Y-%m-%d %H:%M} — {first}", *(f"  {line}" for line in others)]


def _filed(kind: Kind) -> list[Note]:
    """The notes in a folder of that name, or with one of its tags."""
    mention = re.compile(rf"(?:\A\s*---.*?\btags?\s*:.*?|#)(?:{'|'.join(TAGS[kind])})\b", re.DOTALL | re.IGNORECASE)
    return [
        note
        for note in vault.notes()
        if os.access(note.path, os.R_OK)
        and (
            kind in folded(note.key.rpartition("/")[0]).split()
            or (mention.search(note.read()) and page(note).tags & TAGS[kind])
        )
    ]


def _called(name: str, among: list[Note]) -> list[Note]:
    """Those whose whole name it is."""
    wanted = folded(vault.checked(name).rpartition("/")[2])
    return [note for note in vault.named(name, among) if folded(note.name) == wanted]


def _to_extend(user: User, name: str) -> Note | None:
    """Never a note that merely mentions the name. A slip of the pen or the ear is a question."""
    everything = vault.notes()
    if name.lower() in HUB_NOTES:
        return next(iter(_in_hub(name.lower(), everything)), None)
    if found := vault.named(name, everything, whole_words=True):
        return _one(user, name, found)
    near = nearest(name, {note.name for note in everything}) if user.interactive else None
    if near is None:
        return None
    chosen = user.choose(f'There is no note "{name}". Where does it go?', [near, "a new note"])
    if chosen is None:
        raise TessError("no note was chosen")
    return None if chosen else _one(user, near, vault.named(near, everything))


def _in_hub(name: str, among: list[Note]) -> list[Note]:
    return [note for note in among if note.name.lower() == name and Path(note.path).parent == vault.hub()]


def _one(user: User, name: str, found: list[Note]) -> Note:
    if len(found) > MOST_OFFERED:
        raise TessError(f'{len(found)} notes fit "{shorten(name, 60)}", such as {found[0].key}; give more of the name')
    chosen = user.choose(f'Which note do you mean by "{name}"?', [note.key for note in found]) if found[1:] else 0
    if chosen is None:
        raise TessError("no note was chosen")
    return found[chosen]


def _create(name: str, tag: str = "", description: str = "") -> Note:
    hub = vault.hub()
    inside = HUB_NOTES.get(name.lower()) or (name if "/" in name else f"Inbox/{name}")
    file = hub / f"{inside}.md"
    if not file.resolve().is_relative_to(hub):
        raise TessError(f"{file} leads out of the vault through a link; choose another name")
    file.parent.mkdir(parents=True, exist_ok=True)
    title, about = (json.dumps(value, ensure_ascii=False) for value in (file.stem, description))
    header = f"---\ntitle: {title}\ntags: [{tag}]\ncreated: {datetime.now():%Y-%m-%d}\ndescription: {about}\n---\n\n"
    with _extending(file) as out:
        if not out.tell():
            out.write(header.encode())
    return Note(inside, str(file))


def _append(file: Path, lines: list[str]) -> None:
    """In place, after the last byte, with the file's own line ends."""
    with _extending(file) as out:
        out.seek(0)
        before = out.read()
        if before.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise TessError(f"{file} is not UTF-8 text; save it as UTF-8")
        end = found[0] if (found := re.search(rb"\r\n?|\n", before)) else b"\n"
        opening = end if before.removeprefix(BOM_UTF8) and not before.endswith((b"\n", b"\r")) else b""
        out.write(opening + b"".join(line.encode() + end for line in lines))


@contextmanager
def _extending(file: Path) -> Iterator[BinaryIO]:
    """Locked, and at its end. What a full disk cuts short is taken back, with the file if it is new."""
    new = not file.exists()
    with file.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        size = os.fstat(lock.fileno()).st_size
        try:
            with file.open("a+b") as out:
                yield out
        except OSError as error:
            lock.truncate(size)
            if new and not size:
                file.unlink()
            raise TessError(f"{file}: {error.strerror}; nothing was added") from None
