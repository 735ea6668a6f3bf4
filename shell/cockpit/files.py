"""A worktree's files: fuzzy search, highlighted code, and the diff of each changed one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from ...base.display import Cell, Line, Span, Style
from ...base.errors import explain
from ...base.user import Choice
from ...sessions.shipping import target
from ...sessions.system.git.command import fields, git
from ...sessions.worktrees import diff
from .desk import Desk
from .page import Sheet, among

MAX_BYTES = 200_000
HINT = "type to search · ↑↓ move · PgUp PgDn scroll · Enter opens · Esc leaves"
STYLES: dict[token._TokenType, Style] = {
    token.Comment: "dim",
    token.Keyword: "accent",
    token.Name.Tag: "accent",
    token.String: "good",
    token.Number: "warn",
    token.Name.Function: "bold",
    token.Name.Class: "bold",
    token.Generic.Inserted: "good",
    token.Generic.Deleted: "bad",
    token.Generic.Subheading: "accent",
    token.Generic.Heading: "bold",
}


def browse(desk: Desk, session: str) -> None:
    """Changed files come first, and show their diff. Enter shows the whole file."""
    place = target.named(session)
    changed: list[Choice] = []
    others: list[Choice] = []
    for tree in place.worktrees():
        lead = f"{tree.repo}/" if place.feature.worktrees[1:] else ""
        found = diff.of(tree, patch=True)
        for change, patch in diff.by_file(found):
            counts = [Span(f"  +{change.added}", "good"), Span(f" −{change.removed}", "bad")]
            changed.append(Choice(f"{tree.path}/{change.path}", [lead + change.path, *counts], patch))
        paths = set(fields(git(tree.path, "ls-files", "-z"))) - {change.path for change in found.files}
        others += [Choice(f"{tree.path}/{path}", lead + path) for path in sorted(paths)]
    sheet = Sheet(f"files of {session}", among([*changed, *others]), _shown, hint=HINT)
    while chosen := desk.put_up(sheet)[1]:
        desk.read(chosen.key, _code(Path(chosen.key)))


def _shown(choice: Choice | None) -> list[Line]:
    if choice and choice.detail:
        return list(_highlighted(str(choice.detail)[:MAX_BYTES], lexers.get_lexer_by_name("diff")))
    return _code(Path(choice.key)) if choice else []


def _code(file: Path) -> list[Line]:
    if file.is_symlink() or not file.is_file():
        return [Span(f"a link to {file.readlink()}" if file.is_symlink() else "not a file", "dim")]
    try:
        with file.open("rb") as source:
            raw = source.read(MAX_BYTES + 1)
    except OSError as error:
        return [Span(str(explain(error)), "bad")]
    if b"\0" in raw:
        return [Span("a binary file", "dim")]
    lexer = lexers.get_lexer_by_name("text", stripnl=False)
    with suppress(ClassNotFound):
        lexer = lexers.get_lexer_for_filename(file.name, stripnl=False)
    lines = _highlighted(raw[:MAX_BYTES].decode("utf-8-sig", "replace"), lexer)
    numbered: list[Line] = [[Span(f"{number:>4} ", "dim"), *line] for number, line in enumerate(lines, 1)]
    return [*numbered, *([Span(f"only the first {MAX_BYTES // 1000} KB are shown", "dim")] if raw[MAX_BYTES:] else [])]


@cache
def _style(kind: token._TokenType) -> Style:
    return STYLES.get(kind) or (_style(kind.parent) if kind.parent else "plain")


def _highlighted(text: str, lexer: Lexer) -> Iterator[list[Cell]]:
    line: list[Cell] = []
    for kind, piece in lexer.get_tokens(text):
        style = _style(kind)
        *ended, rest = piece.split("\n")
        for part in ended:
            yield [*line, Span(part, style)]
            line = []
        line.append(Span(rest, style))
