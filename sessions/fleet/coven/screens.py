"""What a Coven session shows, and its state by that. Coven itself knows only whether the agent lives.

The daemon drops what an agent writes while it stores a key press, which is just when an agent redraws. So after any
input, a screen that looks idle is believed only once the output has paused.
"""

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....base import files, paths
from ....base.text import printable
from ... import agents
from ...agents.base import screen
from ...agents.base.agent import Agent
from ...state import Need, State
from ...system import coven, replay
from ...system.coven import Event, Session
from ...system.tmux import Pane

PAUSE_SECONDS = 2
UNREADABLE = "tess cannot read its screen"
# What an agent's output may have turned on in the user's terminal: another screen, mouse and focus reports, key modes.
RESET = "\x1b[?1049;1000;1002;1003;1004;1006;1007;2004;2031l\x1b[<9u\x1b[>4;0m\x1b[?25h\x1b[m"
_AGENTS = {"coven-code": "coven"}  # where Coven has another name for one
_NEEDS = {"approval": Need.APPROVAL, "trust": Need.APPROVAL}


class Seen(NamedTuple):
    """A session's events up to one, boiled down. It is cached, so that a look draws only what is new."""

    number: int = 0
    lines: list[str] = []  # noqa: RUF012
    redraw: str = ""
    active: float = 0  # the time of its last output or input
    paused: bool = False  # since its last input
    entered: bool = True  # its last input, if any, ended with Enter
    takes_pastes: bool = False
    exited: bool = False

    @property
    def text(self) -> str:
        return "\n".join(line.rstrip() for line in printable("\n".join(self.lines)).split("\n")).strip("\n")


class Look(NamedTuple):
    state: State
    detail: str = ""
    needs: Need | None = None
    box: str | None = None
    seen: Seen = Seen()


ENDED = Look(State.DIED)


def agent_of(session: Session) -> Agent:
    return agents.get(_AGENTS.get(session.harness, session.harness))


def harness_of(agent: str) -> str:
    return next((harness for harness, ours in _AGENTS.items() if ours == agent), agent)


def look(session: Session, seconds: float = 30) -> Look:
    """With a long history, the first looks may not get to its end in time. The next one goes on from there."""
    if session.ended:
        return Look(State.DIED, session.status)
    if session.external:
        return Look(State.WORKING, "runs in a terminal of its own")
    seen, whole = read(session, seconds)
    if session.status == "idle":
        return Look(State.IDLE, seen=seen)
    if not (whole and seen.text):
        return Look(State.WORKING, "starting" if whole else "reading its output", seen=seen)
    reader, styled = agent_of(session).screen, "\n".join(seen.lines[-replay.HEIGHT :])
    box = reader.box(Pane("", text=styled, width=replay.WIDTH, height=replay.HEIGHT))
    rules = [*reader.rules, *(screen.ANY_MENU if box is None else ())]
    found = screen.match(rules, reader.legible(screen.unstyled(styled)))
    if found and found.rule.state is State.BLOCKED:
        asks = screen.gist(found.detail) or "waits at a menu"
        return Look(State.BLOCKED, asks, _NEEDS.get(found.rule.shows, Need.ANSWER), box, seen)
    quiet = abs(time.time() - seen.active) > PAUSE_SECONDS
    if reader.box_pattern and box is None:
        return Look(State.WORKING, UNREADABLE * quiet, seen=seen)
    resting = found.rule.state is State.IDLE and (quiet or seen.paused) if found else quiet
    return Look(State.IDLE if resting else State.WORKING, screen.gist(found.detail) if found else "", None, box, seen)


def read(session: Session, seconds: float = 30) -> tuple[Seen, bool]:
    """The screen, and whether that is the latest."""
    deadline = time.monotonic() + seconds
    seen = before = cached(session.id)
    output, whole = list[str](), True
    for page in coven.events(session, seen.number):
        for event in page:
            seen = _after(seen, event)
        output += (event.data for event in page if event.kind == "output")
        if len(page) == coven.PAGE and time.monotonic() > deadline:
            whole = False
            break
    if new := "".join(output):
        drawn = replay.draw(seen.redraw + new)
        seen = seen._replace(**drawn._asdict(), takes_pastes=seen.takes_pastes or "\x1b[?2004h" in new)
    if seen != before:
        files.write_text(_file(session.id), json.dumps(seen._asdict()))
    return seen, whole


def cached(session: str) -> Seen:
    """As it was last read."""
    with suppress(OSError, ValueError, TypeError):
        return Seen(**json.loads(_file(session).read_bytes()))
    return Seen()


def forget_all_but(sessions: list[Session]) -> None:
    for file in set(_file("").parent.glob("*.json")) - {_file(session.id) for session in sessions}:
        file.unlink(missing_ok=True)


def _after(seen: Seen, event: Event) -> Seen:
    if event.kind == "input":
        return seen._replace(number=event.number, active=event.at, paused=False, entered=event.data.endswith("\r"))
    paused = seen.paused or bool(seen.active and event.at - seen.active > PAUSE_SECONDS)
    if event.kind == "output":
        return seen._replace(number=event.number, active=event.at, paused=paused)
    return seen._replace(number=event.number, exited=seen.exited or event.kind == "exit")


def _file(session: str) -> Path:
    return paths.cache_dir() / "coven" / (re.sub(r"[^\w-]", "_", session)[:100] + ".json")
