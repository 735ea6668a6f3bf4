"""A session's work: its diff, its files, and comments on their lines as one message."""

import os
import re
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pygments.lexer import Lexer

from ....base.errors import TessError
from ....base.text import count, marked, shorten
from ....sessions.shipping import target
from ....sessions.store import records
from ....sessions.system.git.command import fields, git
from ....sessions.worktrees import diff
from ....sessions.worktrees.feature import Worktree
from ..orders import Comment
from . import markup

MAX_LINES = 20_000  # of a diff, or of one file
MAX_WIDTH = 2000
MAX_FILE_BYTES = 1_000_000
MAX_PATHS = 50_000
COLOUR_SECONDS = 2  # what is left after that is plain
_HUNK = r"(?m)^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@(.*)\n"
DiffRow = tuple[str, int, int, markup.Spans]
"""`+`, `-`, a space or `@`; the line's number before and after, or 0; and its text."""


def changes(session: str) -> dict[str, Any]:
    files, commits, bases, room = [], [], [], MAX_LINES
    diffs = [(lead, diff.of(tree, patch=True)) for lead, tree in _trees(session).items()]
    deadline = time.monotonic() + COLOUR_SECONDS
    for lead, found in diffs:
        commits += [shorten(subject, 200) for subject in found.commits]
        bases.append(found.base)
        for change, patch in diff.by_file(found):
            fits = (length := patch.count("\n")) <= room
            room -= length * fits
            lexer = markup.lexer_for(Path(change.path).name) if fits and time.monotonic() < deadline else None
            rows = list(_rows(patch, lexer)) if fits else []
            note = (
                "Too long to show with the rest" if not fits else "Binary file" if change.binary else "No lines changed"
            )
            facts = {
                "path": _shown(lead + change.path),
                "was": _shown(change.was),
                "fate": _fate(patch),
                "added": change.added,
                "removed": change.removed,
            }
            files.append(facts | {"rows": rows, "note": "" if rows else note})
    return {"files": files, "commits": commits, "base": ", ".join(dict.fromkeys(bases))}


def tree(session: str) -> dict[str, Any]:
    paths = sorted(lead + path for lead, each in _trees(session).items() for path in _listed(each))
    return {"paths": paths[:MAX_PATHS], "more": len(paths[MAX_PATHS:])}


def file(session: str, path: str) -> dict[str, Any]:
    """Only one that git lists, so never an ignored one, and never through a link."""
    for lead, each in _trees(session).items():
        if path.startswith(lead) and (inside := _listed(each).get(path.removeprefix(lead))):
            raw = _read(each.path, inside)
            if b"\0" in raw:
                return {"path": path, "rows": [], "note": "Binary file"}
            lines = raw[:MAX_FILE_BYTES].decode("utf-8-sig", "replace").removesuffix("\n").split("\n")
            shown = markup.coloured(list(map(_shown, lines[:MAX_LINES])), markup.lexer_for(Path(path).name))
            note = f"Only the first {len(shown):,} lines are shown" if raw[MAX_FILE_BYTES:] or lines[MAX_LINES:] else ""
            return {"path": path, "rows": [(" ", 0, at, spans) for at, spans in enumerate(shown, 1)], "note": note}
    raise TessError(f'the worktree has no file "{shorten(path, 100)}"')


def message(comments: Sequence[Comment], general: str) -> str:
    parts = [f"I reviewed your changes, and have {count(len(comments), 'comment')}."]
    for comment in sorted(comments, key=lambda comment: (comment.path, comment.line)):
        place = f"{shorten(comment.path, 500)}:{comment.line}" + " (a line that you removed)" * comment.removed
        place += " (a line that has changed since)" * comment.outdated
        quoted = [f"> {code}"] if (code := shorten(comment.code, 200)) else []
        parts.append("\n".join([place, *quoted, comment.text.strip()]))
    return "\n\n".join([*parts, *filter(None, [general.strip()])])


def _trees(session: str) -> dict[str, Worktree]:
    """By what their paths begin with."""
    if not (record := records.by_id(session)) or record.closed:
        raise TessError("that session has gone")
    trees = target.Target(record.name, (record,), target.place_of(record)).worktrees()
    return {f"{each.repo}/" if trees[1:] else "": each for each in trees}


def _listed(each: Worktree) -> dict[str, str]:
    """Each path by how it is shown, without the env files and dependencies that tess would never commit."""
    known, deleted, new = (
        set(fields(git(each.path, "ls-files", "-z", *flags)))
        for flags in ((), ("--deleted",), ("--others", "--exclude-standard"))
    )
    there = (known - deleted) | {path for path in new if not diff.never_committed(path)}
    return {_shown(path): path for path in sorted(there)}


def _fate(patch: str) -> str:
    """What happened to the file itself, which its lines do not show."""
    found: list[tuple[str, str]] = re.findall(r"(?m)^(new file|deleted file|new) mode (\d+)$", patch)
    if len(found) != 1:
        return "changed type" if found else ""
    what, mode = found[0]
    if what == "new":
        return "now executable" if int(mode, 8) & stat.S_IXUSR else "no longer executable"
    return what.removesuffix(" file")


def _read(top: Path, path: str) -> bytes:
    """Each step is opened from the one before, so that an agent cannot put a link in its place meanwhile."""
    with ExitStack() as stack:
        stack.callback(os.close, place := os.open(top, os.O_RDONLY | os.O_DIRECTORY))
        try:
            for part in path.split("/"):
                if part == "..":
                    raise FileNotFoundError
                stack.callback(
                    os.close, place := os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place)
                )
        except OSError as error:
            why = "is not there" if isinstance(error, FileNotFoundError) else "is behind a link, or cannot be read"
            raise TessError(f"{shorten(path, 100)} {why}") from None
        if not stat.S_ISREG(os.fstat(place).st_mode):
            raise TessError(f"{shorten(path, 100)} is not a plain file")
        with open(place, "rb", closefd=False) as source:
            return source.read(MAX_FILE_BYTES + 1)


def _shown(line: str) -> str:
    """A character that could hide or reorder code shows as a mark, so that the reader knows of it."""
    line = line.removesuffix("\r")
    return marked(line if len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]}… ({len(line):,} characters)")


def _rows(patch: str, lexer: Lexer | None) -> Iterator[DiffRow]:
    parts = re.split(_HUNK, patch)[1:]
    for first_old, first_new, heading, rest in zip(*[iter(parts)] * 4, strict=True):
        old, new = int(first_old), int(first_new)
        body = rest.partition("\ndiff --git ")[0]
        lines = [(line[:1] or " ", _shown(line[1:])) for line in body.rstrip("\n").split("\n") if line[:1] != "\\"]
        removes = any(sign == "-" for sign, _ in lines)
        before = iter(markup.coloured([text for sign, text in lines if sign != "+"], lexer if removes else None))
        after = iter(markup.coloured([text for sign, text in lines if sign != "-"], lexer))
        yield "@", 0, 0, [("", shorten(heading, 120))]
        for sign, _ in lines:
            was, now = next(before) if sign != "+" else [], next(after) if sign != "-" else []
            yield sign, old * (sign != "+"), new * (sign != "-"), was if sign == "-" else now
            old, new = old + (sign != "+"), new + (sign != "-")
