"""A session's state, from its process, its agent's own status, its screen and its hooks, in that order of trust."""

import time
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from .. import agents
from ..agents.base import screen
from ..agents.base.agent import Agent
from ..agents.base.screen import Dialog, Match, Sign
from ..state import State
from ..store import records
from ..store.records import Record
from ..system import tmux
from ..system.tmux import Pane

RUN = "wants to run "
DRAWING_SECONDS = 2  # an agent holds a dialog back for a moment after any typing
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


def many(fleet: Sequence[Record]) -> list[Look]:
    return [judge(record, pane) for record, pane in zip(fleet, panes_of(fleet), strict=True)]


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
    return look._replace(box=None if pane.dead else agent.screen.box(pane))


def panes_of(fleet: Sequence[Record], *, styled: bool = False, back: int = 0) -> list[Pane | None]:
    """Each session's own pane. A pane of the same id on a server that has since restarted is somebody else's."""
    launched = [record for record in fleet if record.launch.mark]
    servers = {
        socket: tmux.survey(
            socket, [r.launch.pane for r in launched if r.launch.socket == socket], styled=styled, back=back
        )
        for socket in {record.launch.socket for record in launched}
    }

    def own(record: Record) -> Pane | None:
        panes = servers[record.launch.socket]
        candidates = filter(None, [panes.get(record.launch.pane)]) if record.launch.pane else panes.values()
        return next((pane for pane in candidates if record.launch.mark in pane.started_with), None)

    return [own(record) if record.launch.mark else None for record in fleet]


def judge(record: Record, pane: Pane | None) -> Look:
    if pane is None and record.launch.is_being_started:
        return Look(record, State.WORKING, "starting", evidence=(("process", "is being started"),), starting=True)
    if pane is None or pane.dead:
        ending = f"ended with {pane.ending}" if pane and pane.ending else "ended" if pane else "its pane is gone"
        detail = "stopped" if record.stopped else ending
        return Look(record, State.DIED, detail, pane, evidence=(("process", ending),))
    agent = agents.get(record.agent)
    pane = pane._replace(text=agent.screen.legible(pane.text))
    own = agent.screen.own_status(record, pane)
    seen = screen.match([rule for rule in agent.screen.rules if not own or rule.state is own.state], pane.text)
    if not own and not seen:
        seen = _unknown_screen(agent, record, pane)
    state = own.state if own else seen.rule.state if seen else _AFTER_HOOK.get(record.reported.event, State.WORKING)
    look = Look(
        record, state, "", pane, evidence=_evidence(record, pane, own, seen), starting=bool(own and own.starting)
    )
    undrawn = own and not own.detail and not seen and time.time() - record.reported.event_at < DRAWING_SECONDS
    if state is State.BLOCKED and undrawn:
        return look._replace(state=State.WORKING, detail="about to ask", about_to_ask=True)
    if state is State.BLOCKED:
        return _blocked(look, own, seen, pane)
    if state is State.IDLE and (record.launch.is_being_started or (agent.hooks.greets and not record.reported.event)):
        return look._replace(state=State.WORKING, detail="starting", starting=True)
    trouble = record.reported.trouble if state is State.IDLE else ""
    return look._replace(detail=trouble or (seen and seen.detail) or (own and own.detail) or "")


def _unknown_screen(agent: Agent, record: Record, pane: Pane) -> Match | None:
    if agent.screen.box(pane) is not None:
        return None
    quiet = (
        time.time() - pane.activity > agent.screen.quiet_seconds + 1 and pane.text.strip() and not record.reported.event
    )
    return screen.match([*screen.ANY_MENU, *([screen.Rule("menu", r"\Z")] if quiet else [])], pane.text)


def _blocked(look: Look, own: Sign | None, seen: Match | None, pane: Pane) -> Look:
    record = look.record
    dialog = seen.dialog if seen and seen.dialog else screen.dialog("menu", screen.bottom(pane.text))
    detail = (seen and screen.gist(seen.detail)) or (own and own.detail) or "shows: " + screen.gist(dialog.text)
    shown = screen.squeezed(dialog.text)
    if dialog.kind == "approval" and record.reported.asking and _is_shown(record.reported.asking, detail, shown):
        detail = RUN + record.reported.asking  # as the hook gave it, not as the screen wrapped it
    if detail.startswith(RUN):
        shown = screen.squeezed(detail)  # a tall dialog scrolls, and stays the same one
    name = f"{record.launch.mark} {(own and own.key) or record.reported.dialogs} {shown}"
    return look._replace(detail=detail, dialog=dialog, dialog_id=f"{zlib.crc32(name.encode()):08x}")


def _is_shown(command: str, detail: str, shown: str) -> bool:
    """Whether the dialog is about this command, of which a long one may be cut to fit the screen."""
    command = screen.squeezed(command)
    whole = screen.squeezed(detail) == screen.squeezed(RUN) + command
    return whole or (len(command) > 400 and (command[:200] in shown or command[-200:] in shown))


def _evidence(record: Record, pane: Pane, own: Sign | None, seen: Match | None) -> tuple[tuple[str, str], ...]:
    since = f"{record.reported.event}, {max(time.time() - record.reported.event_at, 0):.0f} s ago"
    return (
        ("process", f"{pane.pid} lives in pane {pane.id}"),
        ("agent", own.evidence if own else "says nothing"),
        ("screen", f"{seen.rule.shows}, by the rule {seen.rule.cue}" if seen else "no rule fits"),
        ("last hook", since if record.reported.event else "none"),
    )
