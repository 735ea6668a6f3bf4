"""What `undo` and `redo` will do or have done, as lines for a screen."""

import os
from typing import TYPE_CHECKING

from ...base.display import Line, Span, columns
from ...base.text import count, listed, shorten, some

if TYPE_CHECKING:
    from ...sessions.turns.summary import Change
    from ...sessions.turns.undo import Outcome

MAX_FILES, MAX_COMMITS, MAX_NAMED = 40, 15, 8


def size(outcome: "Outcome") -> str:
    """`3 files and 1 commit`."""
    files = sum(len(change.files) for change in outcome.checkouts)
    commits = sum(len(change.removed) + len(change.restored) for change in outcome.checkouts)
    parts = [count(number, noun) for number, noun in ((files, "file"), (commits, "commit")) if number]
    return listed(parts) or "no file"


def lines(outcome: "Outcome") -> list[Line]:
    shown: list[Line] = [Span(f'  turn: "{shorten(prompt, 90)}"', "dim") for prompt in outcome.turns[:MAX_COMMITS]]
    for change in outcome.checkouts:
        shown += [Span(f"  {os.path.basename(change.dir)}", "bold")] if outcome.checkouts[1:] else []
        shown += _change(change)
    return [*shown, *warnings(outcome)]


def warnings(outcome: "Outcome") -> list[Line]:
    said = [warning for change in outcome.checkouts for warning in _warnings(change)] + outcome.cautions
    said += [f"cannot take back what this did outside the files: {command}" for command in outcome.cannot[:MAX_NAMED]]
    said += [f"or {count(len(outcome.cannot) - MAX_NAMED, 'more such command')}"] if outcome.cannot[MAX_NAMED:] else []
    return [Span(f"  ! {warning}", "warn") for warning in said]


def lasting(outcome: "Outcome") -> str:
    """The warnings that matter most, for a question or for speech."""
    if any(change.pushed for change in outcome.checkouts):
        return "its push stays"
    return f"{count(len(outcome.cannot), 'command')} cannot be taken back" if outcome.cannot else ""


def _change(change: "Change") -> list[Line]:
    fates = dict.fromkeys(change.created, "comes back") | dict.fromkeys(change.deleted, "goes")
    fates |= dict.fromkeys(change.merged, "keeps the later edits")
    rows = (
        (
            f"{file.was} → {file.path}" if file.was else file.path,
            Span("binary", "dim") if file.binary else Span(f"+{file.added}", "good"),
            Span("" if file.binary else f"−{file.removed}", "bad"),
            Span("" if file.was else fates.get(file.path, ""), "dim"),
        )
        for file in change.files[:MAX_FILES]
    )
    commits = [
        f"commit {fate}: {shorten(subject, 90)}"
        for fate, subjects in (("goes", change.removed), ("comes back", change.restored))
        for subject in subjects
    ]
    more = len(change.files[MAX_FILES:]) + len(commits[MAX_COMMITS:])
    rest = [*commits[:MAX_COMMITS], *[f"… and {more} more; --json lists everything"] * bool(more), *change.moves]
    return [*columns(rows, "    "), *(f"    {line}" for line in rest)]


def _warnings(change: "Change") -> list[str]:
    cases = (
        (change.pushed, f"cannot take back the push to {_some(change.pushed)}; the remote keeps those commits"),
        (change.commits_stay, "the commits stay, as the branch has moved on since; only the files change"),
        (change.overwritten, f"later edits to {_some(change.overwritten)} cannot stay; a copy is set aside"),
        (change.left, f"left as they are, being ignored, too big or edited since: {_some(change.left)}"),
    )
    return [warning for holds, warning in cases if holds]


def _some(names: list[str]) -> str:
    return some((shorten(name, 80) for name in names), MAX_NAMED)
