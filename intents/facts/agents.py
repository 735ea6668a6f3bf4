"""Exact answers about the agents: what they ask, how long they have been at it, and what they were told."""

import time
from typing import Any

from ...base.display import Line
from ...base.text import age, shorten
from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.store import queue, records
from ...sessions.turns import history, log
from ..render.rows import asking, summary, whole_dialogs
from ..table.result import Result
from . import work
from .asked import Asked

MOST_TURNS = 3
CANNOT_JUDGE = "tess cannot judge whether that is safe."


def request(asked: Asked) -> Result[Any]:
    waiting = [row for row in asked.rows if _asks(row)] or [
        row for row in asked.fleet if _asks(row) and not asked.named
    ]
    if not waiting:
        lines = [f"{row.name} is not asking anything." for row in asked.rows if asked.named]
        return work.Answer(lines or ["No agent in tess's panes is asking anything."]).result()
    screen: list[Line] = []
    said = []
    for row in waiting:
        screen += [row.name, *(asking(row) or [f"    {shorten(row.detail, 600)}"])]
        options = [f"{number}, {label}." for number, label in enumerate(row.options, 1)]
        said += [summary([row]), *(options if row.dialog_kind == "question" else ())]
    about = None if waiting[1:] else waiting[0].name
    return Result(waiting, screen, " ".join(said), about=about, dialogs=whole_dialogs(waiting))


def safety(asked: Asked) -> Result[Any]:
    found = request(asked)
    return found._replace(screen=[CANNOT_JUDGE, *found.screen], spoken=f"{CANNOT_JUDGE} {found.spoken}")


def _asks(row: Row) -> bool:
    return row.state is State.BLOCKED or row.ended == "asked"


def elapsed(asked: Asked) -> Result[Any]:
    lines, now = [], time.time()
    for row in asked.rows:
        record = records.get(row.name)
        turn = log.latest(record)
        if row.state is State.WORKING:
            state = f"has been working on this turn for {age(now - turn.began)}" if turn else "is working"
        elif row.state is State.DIED:
            state = "is not running"
        else:
            state = f"has been {row.state} for {age(now - row.since)}" if row.since else f"is {row.state}"
        lines.append(f"{row.name} was started {age(now - record.created)} ago, and {state}.")
    return work.Answer(lines).result()


def cause(asked: Asked) -> Result[Any] | None:
    """Without a path, the last turn that changed anything is meant."""
    path = next((path for path in work.PATH.findall(asked.text) if path not in (row.name for row in asked.fleet)), "")
    lines = []
    for row in asked.fleet if path and not asked.named else asked.rows:
        turns = history.writing(records.get(row.name), path, MOST_TURNS if path else 1)
        for turn, paths in turns:
            told = shorten(queue.without_tokens(turn.prompt), 400)
            began = f"in a turn that began {age(time.time() - turn.began)} ago"
            lines.append(f'{work.some(paths)} changed {began}, when {row.name} was told: "{told}"')
    if not lines and path:
        whose = f" of {work.some([row.name for row in asked.rows])}" * asked.named
        lines = [f"No turn{whose} that tess has a checkpoint of changed {path}."]
    return work.Answer(lines).result() if lines else None
