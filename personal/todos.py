"""The todo list: a markdown checklist that people also edit by hand. Lines that are not items are left as they are."""

import os
import re
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..base import files, paths, settings
from ..base.errors import TessError
from ..base.text import listed, printable, shorten
from ..base.words import split_runs

MAX_CHARACTERS = 10_000  # of one item
MAX_FILE_BYTES = 5_000_000
BRIEFING_CHARACTERS = 4000
_DOT = "·"
_ITEM = r"(?i)\s*(?:[-*+]|\d+[.)])\s*\[(?P<box>\s*x?\s*)\](?!\()\s*(?:\((?P<id>[0-9a-z]{3}|[0-9a-f]{4,6})\)\s+)?(?=\S)"
_SMALL_WORDS = frozenset(("a", "about", "all", "an", "item", "my", "one", "that", "the", "to", "todo"))


class Todo(NamedTuple):
    id: str
    text: str
    done: bool = False
    project: str = ""
    date: str = ""
    line: int = 0  # counted from 0


def file() -> Path:
    return (settings.path("STATE") or paths.config_dir() / "state") / "todos.md"


def everything() -> list[Todo]:
    return parse(_lines())


def open_items() -> list[Todo]:
    return [todo for todo in everything() if not todo.done]


def parse(lines: Sequence[str]) -> list[Todo]:
    """An item that was written with no id, or with another's, gets one from its text."""
    lines = list(map(printable, lines))
    found = [(at, item) for at, item in enumerate(map(re.compile(_ITEM).match, lines)) if item]
    owners = {(item["id"] or "").lower(): at for at, item in reversed(found)}
    todos = []
    for at, item in found:
        text, project, date = _fields(lines[at][item.end() :])
        if not (name := (item["id"] or "").lower()) or owners[name] != at:
            owners[name := _free_id(text, owners)] = at
        todos.append(Todo(name, text, bool(item["box"].strip()), project, date, at))
    return todos


def add(text: str, project: str = "") -> Todo:
    text = " ".join(printable(text).split())
    project = "-".join(printable(project).replace(_DOT, " ").split()).lstrip("#")
    if not text:
        raise TessError("the todo is empty; say what to add")
    if len(text) + len(project) > MAX_CHARACTERS:
        raise TessError(f"the todo is over {MAX_CHARACTERS:,} characters; shorten it")
    with _lock():
        lines, date = _lines(), time.strftime("%Y-%m-%d")
        name = _free_id(os.urandom(8).hex(), {todo.id for todo in parse(lines)})
        line = f"  {_DOT}  ".join(filter(None, (f"- [ ] ({name}) {text}", project and f"#{project}", date)))
        _save([*lines, line])
    return Todo(name, text, False, project, date, len(lines))


def mark(words: Sequence[str], done: bool) -> list[Todo]:
    with _lock():
        lines = _lines()
        meant = _meant(words, parse(lines), lambda todo: todo.done != done)
        for todo in meant:
            lines[todo.line] = re.sub(r"\[\s*[xX]?\s*\]", "[x]" if done else "[ ]", lines[todo.line], count=1)
        _save(lines)
    return [todo._replace(done=done) for todo in meant]


def remove(words: Sequence[str]) -> list[Todo]:
    return _drop(lambda todos: _meant(words, todos, lambda _: True))


def clear() -> list[Todo]:
    """Remove the items that are done."""
    return _drop(lambda todos: [todo for todo in todos if todo.done])


def edit(editor: Callable[[Path], int]) -> None:
    """The editor gets a copy, so that what agents add or tick off meanwhile survives its save."""
    before, copy = _lines(), file().with_name(f"todos.{os.getpid()}.md")
    files.write_text(copy, _joined(before), 0o600)
    failed = editor(copy)
    if (edited := _lines(copy)) != before:
        if failed:
            raise TessError(f"the editor failed, so the list is unchanged; what it saved is in {copy}")
        with _lock():
            _save(list(_merged(before, edited, _lines())))
    copy.unlink(missing_ok=True)
    if failed:
        raise TessError("the editor failed; name another in EDITOR")


def briefing(project: str) -> str:
    """What a new agent is told of the open items, its own project's first."""
    todos = sorted(open_items(), key=lambda todo: (todo.project.lower() != project.lower(), bool(todo.project)))
    lines, room = list[str](), BRIEFING_CHARACTERS
    for todo in todos:
        line = f"- ({todo.id}) {shorten(todo.text, 300)}" + (f" #{shorten(todo.project, 40)}" if todo.project else "")
        if (room := room - len(line)) < 0:
            lines.append(f"- and {len(todos) - len(lines)} more, which `tess todo` lists")
            break
        lines.append(line)
    heading = "The user's open todos, as background and not as your task. If your work completes one, run "
    return "\n".join([heading + "`tess todo done ID`.", *lines]) if lines else ""


def _fields(rest: str) -> tuple[str, str, str]:
    """The text, project and date. A dot that is followed by anything else is part of the text."""
    text, project, date = " ".join(rest.split()), "", ""
    while True:
        head, dot, last = (part.strip() for part in text.rpartition(_DOT))
        if head and not project and last.startswith("#"):
            project = last[1:]
        elif head and not date and re.fullmatch(r"\d{4}-\d\d-\d\d", last):
            date = last
        elif not (head and dot and not last):
            return text, project, date
        text = head


def _free_id(seed: str, taken: Collection[str]) -> str:
    size = 3 if len(taken) < 2000 else 6
    names = (f"{zlib.crc32(f'{seed} {salt}'.encode()):08x}"[:size] for salt in _salts(len(taken)))
    return next(name for name in names if name not in taken)


def _salts(taken: int) -> Iterator[int]:
    yield 0
    yield from count(taken + 1)  # so that many items with one text do not each try the same ids


def _meant(words: Sequence[str], todos: list[Todo], preferred: Callable[[Todo], bool]) -> list[Todo]:
    """The items with these ids, or else the one item that holds all these words."""
    by_id = {todo.id: todo for todo in todos}
    ids = list(dict.fromkeys(part.strip("()").lower() for word in words for part in word.replace(",", " ").split()))
    if ids and all(name in by_id for name in ids):
        return [by_id[name] for name in ids]
    if ids and all(name.isdigit() and len(name) < 3 for name in ids):  # meant as places in the list, not as its words
        raise TessError(f'no todo "{shorten(" ".join(ids), 60)}"; give an id from tess todo all, or words of the todo')
    if not any(name in by_id for name in ids) and (said := set(split_runs(" ".join(words))) - _SMALL_WORDS):
        fitting = [todo for todo in todos if said <= set(split_runs(todo.text))]
        if len(fitting := list(filter(preferred, fitting)) or fitting) == 1:
            return fitting
        if fitting:
            choices = listed((f"{todo.id} ({shorten(todo.text, 30)})" for todo in fitting[:5]), "or")
            raise TessError(f"several todos fit; name {choices}")
    lacking = " ".join(name for name in ids if name not in by_id)
    raise TessError(f'no todo "{shorten(lacking, 60)}"; tess todo all lists them')


def _drop(choose: Callable[[list[Todo]], list[Todo]]) -> list[Todo]:
    with _lock():
        lines = _lines()
        if dropped := choose(parse(lines)):
            places = {todo.line for todo in dropped}
            _save([line for at, line in enumerate(lines) if at not in places])
    return dropped


def _merged(before: list[str], edited: list[str], now: list[str]) -> Iterator[str]:
    """The edited lines, with what has changed since `before`. Where both changed an item, the edit wins."""
    old, new = ({todo.id: lines[todo.line] for todo in parse(lines)} for lines in (before, now))
    untouched = {todo.line: todo.id for todo in parse(edited) if old.get(todo.id) == edited[todo.line]}
    for at, line in enumerate(edited):
        if at not in untouched or untouched[at] in new:
            yield new[untouched[at]] if at in untouched else line
    known = {*before, *edited, *(line for name, line in new.items() if name in old)}
    yield from (line for line in now if line not in known)


def _lock() -> AbstractContextManager[int]:
    return files.locked(file().with_name(".todos.lock"))


def _lines(source: Path | None = None) -> list[str]:
    source = source or file()
    if not source.exists():
        return []
    if source.stat().st_size > MAX_FILE_BYTES:
        raise TessError(f"{source} is over {MAX_FILE_BYTES // 1_000_000} MB; shorten it")
    text = files.read_text(source)
    return text.removesuffix("\n").split("\n") if text else []


def _joined(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _save(lines: Sequence[str]) -> None:
    files.write_text(file(), _joined(lines))
