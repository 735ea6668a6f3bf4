"""The cockpit's first page: sessions by project, and a preview of the chosen one."""

import re
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from ...base.display import Line, Span
from ...base.errors import TessError
from ...base.text import shorten
from ...base.user import Choice
from ...intents.render import pulls
from ...intents.render.rows import lasted, state_word, style, work_facts
from ...sessions.fleet import snapshot
from ...sessions.fleet.coven import screens
from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.worktrees import changes, repos
from ..news import Inbox, tally
from . import arrangement
from .page import Page

# Shapes as well as colours, for a screen without colour.
MARKS = {State.BLOCKED: "!", State.DIED: "✗", State.IDLE: "○", State.WORKING: "●"}
NAME_WIDTH = 22
HINT = "? help · n new · Enter jump · m menu · / say · Ctrl-T talk · q quit"
ASKED_HINT = "? help · y yes · d deny · i interrupt · Enter jump · m menu · / say · q quit"
SEEN_SECONDS = 0.3
COVEN_SECONDS = 1
EMPTY = ("n starts an agent in this project, t a terminal, u a ritual.", "p adds another project.")


class Board(Page):
    follows = True

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(hint=HINT)
        self._inbox = inbox
        self._here = repos.project_of(Path.cwd())
        self._rows: dict[str, Row] = {}
        self.hidden: frozenset[str] = frozenset()
        self.only = ""
        self._previewed = ("", 0.0)
        self._guests: tuple[list[Row], str] = ([], "")
        self._guests_due = 0.0

    @property
    def row(self) -> Row | None:
        return self._rows.get(chosen.key) if (chosen := self.chosen) else None

    @property
    def project(self) -> str:
        """The folder of the chosen row's project."""
        row, chosen = self.row, self.chosen
        return row.project if row else chosen.key if chosen else ""

    def has_shown(self, row: Row) -> bool:
        """Whether its dialog has been in the preview for long enough that a key can be meant for it."""
        dialog, since = self._previewed
        return dialog == row.dialog and time.monotonic() - since > SEEN_SECONDS

    def select(self, name: str) -> None:
        self.choose(next((_key(row) for row in snapshot.take() if row.name == name), self._key))

    def refresh(self) -> None:
        rows, self.hidden = self._inbox.rows or (), arrangement.hidden()
        changes.refresh_later(row.dir for row in rows if row.dir)
        guests, trouble = self._of_coven()
        rows = sorted([*rows, *guests], key=snapshot.urgency) if guests else rows
        # A blocked session needs the user, so nothing hides it.
        shown = [row for row in rows if row.state is State.BLOCKED or self._admits(row)]
        self._rows = {_key(row): row for row in shown}
        self.choices = self._listed(shown)
        if self._key is None and shown:
            self.choose(_key(shown[0]))
        notes = [f"{len(rows) - len(shown)} hidden"] if len(shown) < len(rows) else []
        notes += [f"only {Path(self.only).name}"] if self.only else []
        notes += [trouble] if trouble else []
        summary = tally(rows) if guests and not self._inbox.trouble else self._inbox.summary()
        self.title = [Span("tess  ", "bold"), *summary, *(Span(f" · {note}", "dim") for note in notes)]
        row = self.row
        if (dialog := row.dialog if row else "") != self._previewed[0]:
            self._previewed = (dialog, time.monotonic())
        self.hint = ASKED_HINT if dialog else HINT
        self.heading, self.detail = (
            (_heading(row), _preview(row)) if row else ([], [Span(line, "dim") for line in EMPTY])
        )

    def _of_coven(self) -> tuple[list[Row], str]:
        """Seldom, and more seldom when the daemon is slow, since the whole page waits for it."""
        if (began := time.monotonic()) >= self._guests_due:
            self._guests = snapshot.of_coven()
            self._guests_due = began + max(COVEN_SECONDS, 5 * (time.monotonic() - began))
        return self._guests

    def _admits(self, row: Row) -> bool:
        return row.id not in self.hidden and self.only in ("", row.project)

    def _listed(self, rows: Sequence[Row]) -> list[Choice]:
        """The projects that have a session in need come first."""
        groups = {project: list(members) for project, members in groupby(sorted(rows, key=_project), _project)}
        for project in [self.only] if self.only else [*arrangement.projects(), *map(str, filter(None, [self._here]))]:
            groups.setdefault(project, [])
        width = min(max((len(row.name) for row in rows), default=0), NAME_WIDTH)
        choices: list[Choice] = []
        for project in sorted(groups, key=lambda at: (not any(row.needs for row in groups[at]), Path(at).name, at)):
            choices.append(Choice(project, Span(Path(project).name or "requests", "bold")))
            choices += [Choice(_key(row), _line(row, width)) for row in groups[project]]
        return choices


def _key(row: Row) -> str:
    return row.id or row.name


def _project(row: Row) -> str:
    return row.project


def _line(row: Row, width: int) -> Line:
    about = shorten(row.detail if row.needs and row.detail else row.doing or row.task, 80)
    mark = "?" if row.needs and row.state is State.IDLE else MARKS[row.state]
    name = shorten(row.name, width).ljust(width)
    pull = [Span(f"{row.pr.words}  ", pulls.style(row.pr))] if row.pr else []
    return [Span(f" {mark} ", style(row)), name, Span(f"  {row.agent:<8}  ", "dim"), *pull, Span(about, "dim")]


def _heading(row: Row) -> list[Line]:
    facts = " · ".join(
        filter(None, (lasted(row), row.agent, "" if row.dialog else row.doing or row.detail, row.changes))
    )
    first: Line = [Span(f"{row.name} ", "bold"), Span(state_word(row), style(row)), Span(f"  {facts}", "dim")]
    shares = [Span(f"same files as {', '.join(row.overlaps)}", "warn")] if row.overlaps else []
    work: list[Line] = [[Span(f"{heading}  ", "dim"), fact] for heading, fact in work_facts(row).items()]
    return [first, *shares, *work, *([Span(row.detail, "warn")] if row.dialog else []), ""]


def _preview(row: Row) -> list[Line]:
    try:
        if row.in_coven:
            return list(_squeezed(screens.cached(row.id.partition(":")[2]).text).split("\n"))
        return [] if row.is_request else list(_squeezed(snapshot.read_pane(row.name)).split("\n"))
    except TessError as error:
        return [Span(str(error), "dim")]


def _squeezed(screen: str) -> str:
    """An agent draws rules and padding for its own large pane, which would crowd the words out here."""
    screen = re.sub(r"\n{3,}", "\n\n", screen.strip("\n"))
    return re.sub(r"([ ─╌━═▀▄])\1{23,}", lambda run: run[1] * (4 if run[1] == " " else 24), screen)
