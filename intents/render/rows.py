"""A session's row, as lines for a screen and as a sentence."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.display import Line, Span, Style
from ...base.text import age, count, listed, sentence, shorten
from ...sessions.state import Need, State
from . import pulls

if TYPE_CHECKING:
    from ...sessions.row import Row

MAX_SHOWN = 4000  # characters of a dialog
MAX_SPOKEN = 160
MOST_NAMED = 6
STYLES: dict[State, Style] = {State.BLOCKED: "warn", State.DIED: "bad", State.IDLE: "good", State.WORKING: "accent"}


def asking(row: "Row", hints: bool = True) -> list[Line]:
    """What a blocked session asks, under its row."""
    if row.needs in (Need.SIGN_IN, Need.LIMIT):
        how = f"sign in with tess attach {row.name}, then" if row.needs is Need.SIGN_IN else "after that,"
        hint = [Span(f"    {how} tell it to carry on" if row.turns else f"    see tess attach {row.name}", "dim")]
        return [Span(f"    {shorten(row.detail, 300)}", "warn"), *hint * hints]
    if row.in_coven and row.state is State.BLOCKED:
        hint = [Span(f"    answer it with tess attach {row.name}", "dim")]
        return [Span(f"    {shorten(row.detail, 300)}", "warn"), *hint * hints]
    if not row.dialog:
        return []
    asked = row.detail if len(row.detail) <= MAX_SHOWN else shorten(row.detail, MAX_SHOWN)
    lines: list[Line] = [Span(f"    {line}", "warn") for line in asked.split("\n")]
    if hints or row.dialog_kind in ("question", "trust"):
        lines += [Span(f"      {number}. {label}", "dim") for number, label in enumerate(row.options, 1)]
    if hints:
        name = f"{row.name}@{row.host}" if row.host else row.name
        yes = f"tess choose {name} ANSWER" if row.dialog_kind == "question" else f"tess approve {name}"
        lines.append(Span(f"    {yes}, tess deny {name} or tess attach {name}", "dim"))
    return lines


def whole_dialogs(rows: "Sequence[Row]") -> list[tuple[str, str]]:
    return [(row.name, row.dialog) for row in rows if row.dialog and len(row.detail) <= MAX_SHOWN]


def state_word(row: "Row") -> str:
    """A session that was killed on purpose has not died."""
    return "stopped" if row.state is State.DIED and row.stopped else row.state


def style(row: "Row") -> Style:
    if state_word(row) == "stopped":
        return "dim"
    return "warn" if row.state is State.IDLE and (row.needs or row.ended == "stopped") else STYLES[row.state]


def lasted(row: "Row") -> str:
    return age(time.time() - row.since) if row.since else ""


def cells(row: "Row") -> list[Span]:
    shares = f"same files as {listed(row.overlaps)}" if row.overlaps else ""
    conflict = f"conflicts {shorten(row.conflict, 60)}" if row.conflict else ""
    queued, install = f"{row.queued} queued" if row.queued else "", shorten(row.install, 70)
    notes = " · ".join(filter(None, (row.changes, queued, install, conflict, shares)))
    detail = row.detail if row.detail != state_word(row) else ""
    about = shorten(row.task if row.state is State.BLOCKED else row.doing or detail or row.task, 60)
    return [
        Span(f"● {state_word(row)}", style(row)),
        Span(f"{row.name}@{row.host}" if row.host else row.name, "bold"),
        Span(row.agent, "dim"),
        Span(lasted(row), "dim"),
        Span(row.needs or "" if row.state is not State.BLOCKED else "", "warn"),
        Span(shorten(row.tag, 20), "accent"),
        Span(about, "bad" if row.detail and row.state == "died" and not row.stopped else "plain"),
        Span(row.pr.words, pulls.style(row.pr)) if row.pr else Span(""),
        Span(notes, "warn" if shares or conflict or install.startswith("install failed") else "dim"),
    ]


def work_facts(row: "Row") -> dict[str, str]:
    """How its work stands, by heading."""
    failed = f" ({listed(row.pr.failed[:5])})" if row.pr and row.pr.is_open and row.pr.failed else ""
    facts = {
        "pull request": f"{row.pr.words}{failed}  {row.pr.url}" if row.pr else "",
        "dependencies": row.install,
        "tests": row.tests,
        "conflict": row.conflict,
        "ship": row.shipping or (row.gave_up and f"stopped: {row.gave_up}"),
    }
    return {heading: fact for heading, fact in facts.items() if fact}


def request_lines(requests: "Sequence[Row]") -> list[Line]:
    lines: list[Line] = []
    for row in requests:
        hint = Span(f"    tess approve {row.name} or tess deny {row.name}", "dim")
        lines += [[Span("● ", "warn"), Span(row.name, "bold"), Span(f" {row.detail}", "warn")], hint]
    return lines


def summary(rows: "Sequence[Row]") -> str:
    blocked, parts = [row for row in rows if row.state is State.BLOCKED], []
    for state in (*STYLES, "stopped"):
        names = [row.name for row in rows if state_word(row) == state]
        if state == "blocked":
            parts += [f"{row.name} is blocked: it {sentence(row.detail, MAX_SPOKEN)}" for row in blocked]
        elif state == "working" and len(rows) == 1 and names and rows[0].doing:
            parts.append(f"{names[0]} is working: {shorten(rows[0].doing, 80)}.")
        elif names:
            who = listed(names) if len(names) <= MOST_NAMED else count(len(names), "session")
            parts.append(f"{who} died." if state == "died" else f"{who} {'are' if names[1:] else 'is'} {state}.")
    waiting = [row for row in rows if row.needs and row.state is not State.BLOCKED]
    waiting += [row for row in rows if row not in waiting and row.detail and _ended_badly(row)]
    parts += [f"{row.name}: {sentence(_wanted(row), MAX_SPOKEN)}" for row in waiting]
    if len(rows) == 1:
        parts += [f"It has changed {rows[0].changes.partition(' · ')[0]}."] * rows[0].changes[:1].isdigit()
        facts = work_facts(rows[0])
        facts.pop("pull request", None)
        parts += [f"{heading.capitalize()}: {sentence(fact, MAX_SPOKEN)}" for heading, fact in facts.items()]
        parts += [pulls.spoken("Its pull request", rows[0].pr)] if rows[0].pr else []
    return " ".join(parts)


def _ended_badly(row: "Row") -> bool:
    return row.ended == "stopped" or (row.state is State.DIED and not row.stopped)


def _wanted(row: "Row") -> str:
    of_work = {
        Need.CONFLICT: f"it conflicts {row.conflict or 'with its base'}",
        Need.TESTS: "its tests fail",
        Need.CHECKS: "its checks failed",
        Need.REVIEW: "it has review comments",
    }
    return of_work[row.needs] if row.needs in of_work else row.detail or str(row.needs)
