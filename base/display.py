"""Lines for a screen. Styles travel beside the text, so nothing in the text is ever read as markup."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Style = Literal["plain", "bold", "dim", "good", "warn", "bad", "accent"]


class Span(NamedTuple):
    text: str
    style: Style = "plain"


Cell = str | Span
Line = Cell | list[Cell]


def spans(line: Line) -> list[Span]:
    return [cell if isinstance(cell, Span) else Span(cell) for cell in (line if isinstance(line, list) else [line])]


def unstyled(line: Line) -> str:
    return "".join(span.text for span in spans(line))


def done(what: str, detail: str = "") -> Line:
    """`✓ tell redis-fix   skip the migration`: something that was seen to happen."""
    return [Span("✓ ", "good"), what, Span(f"   {detail}" if detail else "", "dim")]


def failed(what: str) -> Line:
    return [Span("✗ ", "bad"), what]


def asked(question: str) -> list[Cell]:
    """`? Ship redis-fix?`: nothing but a question of tess's own looks like this."""
    return [Span("? ", "accent"), Span(question, "bold")]


def columns(rows: Iterable[Sequence[Cell]], indent: str = "") -> list[Line]:
    """Rows of equal length as aligned lines. A column that is empty in every row is left out."""
    table = [spans(list(row)) for row in rows]
    widths = [max(len(cell.text) for cell in column) for column in zip(*table, strict=True)]
    lines: list[Line] = []
    for row in table:
        last = max((at for at, cell in enumerate(row) if cell.text), default=0)
        padded = [Span(cell.text.ljust(widths[at] + 2), cell.style) for at, cell in enumerate(row[:last]) if widths[at]]
        lines.append([indent, *padded, row[last]])
    return lines
