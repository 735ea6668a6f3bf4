"""What a session's state leaves unsaid: what it is doing, since when, and how its last turn ended."""

import re
from typing import NamedTuple

from .. import agents
from ..panes import activity
from ..panes.observe import Look
from ..row import Ending
from ..state import Need, State
from ..store.records import Record

CUT_OFF = "cut off in mid-turn"


class Progress(NamedTuple):
    since: float
    doing: str = ""
    ended: Ending = ""
    need: Need | None = None
    detail: str = ""


def of(look: Look) -> Progress:
    record, reported = look.record, look.record.reported
    since = reported.event_at or record.launch.launched or record.created
    if not agents.get(record.agent).hooks.hooked:  # its screen is all that there is
        resting = look.state in (State.IDLE, State.BLOCKED) and look.pane
        since = look.pane.activity if resting and look.pane else since
        return Progress(since, ended="finished" if look.state is State.IDLE else "")
    if look.state is State.DIED:
        cut_off = not record.stopped and was_cut_off(record)
        return Progress(since, need=Need.CUT_OFF, detail=f"{CUT_OFF}: {look.detail}") if cut_off else Progress(since)
    if look.state is not State.IDLE:
        doing, began = activity.current(record) if reported.turns and not look.halt else ("", 0)
        return Progress(began or since, doing)
    if reported.cut_off:
        return Progress(since, need=Need.CUT_OFF, detail=f"{CUT_OFF}; tell it to carry on")
    if (ended := _ending(look)) == "asked":
        return Progress(since, ended=ended, need=Need.ANSWER, detail=f"asks: {reported.question}")
    return Progress(since, ended=ended)


def was_cut_off(record: Record) -> bool:
    """For a session whose agent has ended."""
    reported = record.reported
    return bool(reported.cut_off or (reported.in_turn and not agents.get(record.agent).screen.was_interrupted(record)))


def _ending(look: Look) -> Ending:
    reported = look.record.reported
    if look.detail == "interrupted":
        return "interrupted"
    if reported.trouble or look.refusal or re.match("(?i)(?:API )?error", look.detail):
        return "stopped"
    if reported.aside:
        return ""
    if reported.event == "stop":
        return "asked" if reported.question else "finished"
    return "interrupted" if reported.in_turn or reported.event == "interrupted" else ""
