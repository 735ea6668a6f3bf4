"""A session's state, from its process, its agent's own status, its screen and its hooks, in that order of trust."""

import re
import sqlite3
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...base.errors import TessError
from ...base.polling import ticks
from ...base.text import marked
from .. import agents
from ..agents.base import halts, screen
from ..agents.base.agent import Agent
from ..agents.base.halts import Halt
from ..agents.base.screen import Dialog, Match, Sign
from ..guards import budgets
from ..state import Need, State
from ..store import records
from ..store.queue import without_tokens
from ..store.records import Record
from ..system import tmux
from ..system.tmux import Pane

DRAWING_SECONDS = 2  # an agent holds a dialog back for a moment after any typing
ROOMY = (110, 36)  # columns and lines
_AFTER_HOOK = {"stop": State.IDLE, "failed": State.IDLE, "interrupted": State.IDLE, "asking": State.BLOCKED}


class Look(NamedTuple):
    record: Record
    state: State
    detail: str
    pane: Pane | None = None
    dialog: Dialog | None = None
    dialog_id: str = ""
    evidence: tuple[tuple[str, str], ...] = ()  # (source, what it says)
    box: str | None = None  # only from `one`
    starting: bool = False
    about_to_ask: bool = False  # the agent says that it is blocked, and has yet to draw the dialog
    halt: Halt | None = None  # it is blocked, perhaps with no dialog, until a sign-in or the end of a limit
    retrying: bool = False  # in spite of that
    delegating: bool = False  # only its sub-agents are working
    refusal: str = ""  # the words of a hook that refused its last prompt
    in_view: bool = False  # the user has opened something over its message box

    @property
    def busy(self) -> bool:
        """Its turn is running."""
        return self.state is State.WORKING or self.retrying

    @property
    def text(self) -> str:
        return self.pane.text if self.pane else ""

    @property
    def dialog_age(self) -> float:
        """For at least how long its dialog has been open: since the hook that announced it, or its last output."""
        announced = self.record.reported.age if self.record.reported.event == "asking" else 0
        return max(announced, self.silence)

    @property
    def silence(self) -> float:
        """For at least how long its pane has written nothing."""
        return time.time() - self.pane.activity - 1 if self.pane and self.pane.activity else 0  # tmux rounds down

    @property
    def is_cramped(self) -> bool:
        return bool(self.pane and screen.is_cramped(self.pane))


def many(fleet: Sequence[Record]) -> list[Look]:
    """tmux is asked after the records were read. A session that was started or stopped between the two has not died."""
    looks = [_with_reset_stored(judge(record, pane)) for record, pane in zip(fleet, panes_of(fleet), strict=True)]
    dead = (look.record for look in looks if look.state is State.DIED)
    moved = [now for was in dead if (now := records.by_id(was.id)) and _run_of(now) != _run_of(was)]
    again = {look.record.id: look for look in many(moved)} if moved else {}
    return [again.get(look.record.id, look) for look in looks]


def _run_of(record: Record) -> tuple[records.Launch, bool]:
    return record.launch, bool(record.stopped)


def one(record: Record) -> Look:
    """A fresh look, which also reads the message box, and sees through "starting"."""
    record = records.fresh(record)
    record = record._replace(launch=record.launch._replace(starting=0)) if record.launch.pane else record
    [pane] = panes_of([record], styled=True)
    if pane is None:
        return judge(record, None)
    look = judge(record, pane._replace(text=screen.unstyled(pane.text)))
    agent = agents.get(record.agent)
    if look.dialog and look.dialog.selected is None:
        look = look._replace(dialog=look.dialog._replace(selected=agent.screen.cursor(pane.text, look.dialog)))
    return look._replace(box=None if pane.dead or look.in_view else agent.screen.box(pane))


def until(record: Record, seconds: float, test: Callable[[Look], bool], longest: float = 0.1) -> Look | None:
    """The first look that passes, if one does in time. `longest` is the longest pause between two."""
    return next((look for _ in ticks(seconds, longest) if test(look := one(record))), None)


def panes_of(fleet: Sequence[Record], *, styled: bool = False, back: int = 0) -> list[Pane | None]:
    """Each session's own pane. A pane of the same id on a server that has since restarted is somebody else's."""
    launched = [record for record in fleet if record.launch.mark]

    def survey(socket: str) -> dict[str, Pane]:
        read = [record.launch.pane for record in launched if record.launch.socket == socket]
        near = len(read) == 1 and read[0] and tmux.survey(socket, read, styled=styled, back=back, beside=read[0])
        return near or tmux.survey(socket, read, styled=styled, back=back)

    servers = {socket: survey(socket) for socket in {record.launch.socket for record in launched}}
    for record in launched:
        if not servers[record.launch.socket]:
            _require_server_gone(record)

    def own(record: Record) -> Pane | None:
        panes = servers[record.launch.socket]
        candidates = filter(None, [panes.get(record.launch.pane)]) if record.launch.pane else panes.values()
        return next((pane for pane in candidates if record.launch.mark in pane.started_with), None)

    return [own(record) if record.launch.mark else None for record in fleet]


def _require_server_gone(record: Record) -> None:
    """A server that does not answer has not ended while the agent is still its child."""
    if record.launch.pid and record.launch.pane and not record.stopped:
        from ..system import processes

        pid, launch = record.launch.pid, (record.launch.mark, record.launch.launched)
        if all(processes.is_launch(pid, *launch) and tmux.is_parent_of(pid) for _ in ticks(tmux.EXITING_SECONDS)):
            raise TessError(f"{record.name} is running, but tmux cannot reach its server; {tmux.UNREACHABLE}")


def judge(record: Record, pane: Pane | None) -> Look:
    if pane is None and record.launch.is_being_started:
        return Look(record, State.WORKING, "starting", evidence=(("process", "is being started"),), starting=True)
    if pane is None or pane.dead:
        ending = f"ended with {pane.ending}" if pane and pane.ending else "ended" if pane else "its pane is gone"
        over = record.reported.trouble and budgets.over_budget(record)
        detail = f"stopped: {over}" if record.stopped and over else "stopped" if record.stopped else ending
        return Look(record, State.DIED, detail, pane, evidence=(("process", ending),))
    agent = agents.get(record.agent)
    pane = pane._replace(text=agent.screen.legible(pane.text))
    own = agent.screen.own_status(record, pane)
    rules = [rule for rule in agent.screen.rules if not own or rule.state is own.state or rule.means == "view"]
    seen = screen.match(rules, pane.text) or (None if own else _unknown_screen(agent, record, pane))
    if in_view := bool(seen and seen.rule.means == "view"):
        seen = seen if not own and not record.reported.in_turn else None
    state = own.state if own else seen.rule.state if seen else _by_its_hooks(agent, record, pane)
    look = Look(record, state, "", pane, evidence=_evidence(record, pane, own, seen), in_view=in_view)
    look = look._replace(starting=bool(own and own.starting), delegating=bool(own and own.delegating))
    undrawn = own and not own.detail and not seen and record.reported.age < DRAWING_SECONDS
    if state is State.BLOCKED and undrawn:
        return look._replace(state=State.WORKING, detail="about to ask", about_to_ask=True)
    if state is State.BLOCKED:
        look = _blocked(look, own, seen, pane)
    if halt := _halt(look, own, seen):
        detail = _wording(halt)
        return look._replace(state=State.BLOCKED, detail=detail, halt=halt, retrying=state is State.WORKING)
    if state is State.BLOCKED:
        return look
    unproven = state is State.IDLE or not agent.hooks.hooked  # without hooks, its start-up looks like work
    if unproven and (record.launch.is_being_started or (agent.hooks.greets and not record.reported.event)):
        return look._replace(state=State.WORKING, detail="starting", starting=True)
    if look.delegating and record.reported.trouble and budgets.over_budget(record):  # they are held at their tools
        return look._replace(state=State.IDLE, detail=record.reported.trouble)
    trouble = record.reported.trouble if state is State.IDLE else ""
    refusal = screen.gist(seen.detail) if seen and seen.rule.means == "refusal" else ""
    shown = f"a hook refused its prompt: {refusal}" if refusal else seen and seen.detail
    return look._replace(detail=trouble or shown or (own and own.detail) or "", refusal=refusal)


def _by_its_hooks(agent: Agent, record: Record, pane: Pane) -> State:
    """Before its first prompt only its box shows that it is up, and a cramped pane may never show that."""
    unprompted = agent.hooks.hooked and record.reported.event in ("", "start") and not record.reported.in_turn
    return (
        State.IDLE if unprompted and screen.is_cramped(pane) else _AFTER_HOOK.get(record.reported.event, State.WORKING)
    )


def _halt(look: Look, own: Sign | None, seen: Match | None) -> Halt | None:
    reported, means = look.record.reported, seen.rule.means if seen else ""
    since = reported.event_at or (look.pane.activity if look.pane else 0)
    if seen and means in ("sign-in", "limit"):
        return Halt(Need(means), screen.gist(seen.detail), halts.reset_time(look.text, since))
    failed = reported.trouble if reported.event == "failed" and look.state is State.IDLE else ""
    errors = () if look.dialog else (own and own.error, failed, seen and means == "error" and seen.detail)
    halt = next(filter(None, (halts.of_error(error, since) for error in errors if error)), None)
    return halt._replace(resets_at=own.resets_at) if halt and own and own.resets_at else halt


def _wording(halt: Halt) -> str:
    words = re.sub(r"(?i)^(?:API )?error: ", "", halt.words)
    if halt.need is Need.SIGN_IN:
        return f"needs you to sign in: {words}"
    if not halt.resets_at:
        return f"has reached a usage limit: {words}"
    left = halt.resets_at - time.time()
    when = time.strftime("%H:%M" if abs(left) < 20 * 3600 else "%-d %B, %H:%M", time.localtime(halt.resets_at))
    return f"has reached a usage limit, which {'resets' if left > 0 else 'was reset'} at {when}: {words}"


def _with_reset_stored(look: Look) -> Look:
    """So that it is known after the pane has gone. The next prompt clears it."""
    if look.halt and look.halt.resets_at and look.halt.resets_at != look.record.reported.resets_at:
        with suppress(sqlite3.Error):
            return look._replace(record=records.update_reported(look.record, resets_at=look.halt.resets_at))
    return look


def _unknown_screen(agent: Agent, record: Record, pane: Pane) -> Match | None:
    if agent.screen.box(pane) is not None:
        return None
    quiet = (
        abs(time.time() - pane.activity) > agent.screen.quiet_seconds + 1
        and pane.text.strip()
        and not record.reported.event
        and not (agent.hooks.hooked and screen.is_cramped(pane))
    )
    return screen.match([*screen.ANY_MENU, *([screen.Rule("menu", r"\Z")] if quiet else [])], pane.text)


def _blocked(look: Look, own: Sign | None, seen: Match | None, pane: Pane) -> Look:
    record = look.record
    dialog = seen.dialog if seen and seen.dialog else screen.dialog("menu", screen.bottom(pane.text))
    dialog = agents.get(record.agent).screen.completed(dialog)
    detail = (
        (seen and screen.gist(seen.detail))
        or (own and own.detail)
        or "shows: " + without_tokens(screen.gist(dialog.text))
    )
    shown, command = screen.squeezed(dialog.text), seen.command if seen else ""
    if dialog.kind == "approval" and record.reported.asking and _is_shown(record.reported.asking, command, shown):
        command = record.reported.asking  # as the hook gave it, not as the screen wrapped it
        detail = f"wants to run {marked(command)}"
    if command or dialog.kind == "trust":
        shown = screen.squeezed(detail)  # a tall dialog scrolls, and stays the same one
    name = f"{record.launch.mark} {(own and own.key) or record.reported.dialogs} {shown}"
    return look._replace(detail=detail, dialog=dialog, dialog_id=f"{zlib.crc32(name.encode()):08x}")


def _is_shown(command: str, read: str, shown: str) -> bool:
    """Whether the dialog is about this command, of which a long one may be cut to fit the screen."""
    command = screen.squeezed(command)
    whole = screen.squeezed(read) == command != ""
    return whole or (len(command) > 400 and (command[:200] in shown or command[-200:] in shown))


def _evidence(record: Record, pane: Pane, own: Sign | None, seen: Match | None) -> tuple[tuple[str, str], ...]:
    since = f"{record.reported.event}, {record.reported.age:.0f} s ago"
    return (
        ("process", f"{pane.pid} lives in pane {pane.id}"),
        ("agent", own.evidence if own else "says nothing"),
        ("screen", f"{seen.rule.shows}, by the rule {seen.rule.cue}" if seen else "no rule fits"),
        ("last hook", since if record.reported.event else "none"),
    )
