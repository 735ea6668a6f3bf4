"""Diffs as lines for a screen."""

from typing import TYPE_CHECKING

from ...base.display import Line, Span, Style, columns
from ...base.text import count, shorten

if TYPE_CHECKING:
    from ..worktrees.diff import Diff

MAX_COMMITS = 15
MAX_FILES = 40
MAX_PATCH_LINES = 200
MAX_LINE_WIDTH = 400
_STYLES: dict[str, Style] = {"+": "good", "-": "bad", "@": "accent", "d": "bold", " ": "plain"}


def diff(label: str, found: "Diff", full: bool = False) -> list[Line]:
    """Commits, files and the patch, each cut short unless `full`."""
    behind = f", which has moved on by {count(found.behind, 'commit')}" if found.behind else ""
    heading: Line = [Span(label, "bold"), f"  {totals([found])}", Span(f"  against {found.base}{behind}", "dim")]
    commits: list[Line] = [[Span("  • ", "dim"), shorten(subject, 100)] for subject in found.commits]
    uncommitted = set(found.uncommitted)
    files = columns(
        (
            (
                f"{file.was} → {file.path}" if file.was else file.path,
                Span("binary", "dim") if file.binary else Span(f"+{file.added}", "good"),
                Span("" if file.binary else f"−{file.removed}", "bad"),
                Span("uncommitted" if file.path in uncommitted else "", "warn"),
            )
            for file in found.files
        ),
        "  ",
    )
    width = None if full else MAX_LINE_WIDTH
    patch: list[Line] = [Span(line[:width], _STYLES.get(line[:1], "dim")) for line in found.patch.split("\n")]
    parts = ((commits, MAX_COMMITS), (files, MAX_FILES), (["", *patch] if found.patch else [], MAX_PATCH_LINES))
    return [heading, *(line for lines, limit in parts for line in (lines if full else _cut(lines, limit)))]


def totals(diffs: "list[Diff]") -> str:
    files = [file for found in diffs for file in found.files]
    commits = sum(len(found.commits) for found in diffs)
    if not files and not commits:
        return "no changes"
    lines = f"+{sum(file.added for file in files)} −{sum(file.removed for file in files)}"
    return f"{count(commits, 'commit')}, {count(len(files), 'file')}, {lines}"


def _cut(lines: list[Line], limit: int) -> list[Line]:
    if len(lines) <= limit:
        return lines
    return [*lines[:limit], Span(f"  … {len(lines) - limit} more; tess diff --full shows everything", "dim")]
