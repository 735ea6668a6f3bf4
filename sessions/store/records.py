"""What the store knows of each session. Nothing here asks tmux."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec

from ...base import paths
from ...base.errors import TessError, unknown
from .. import store

P = ParamSpec("P")
REPLIES_KEPT = 50
ENDED = " (ended)"  # after the name of an owner that has no rights left
visible: ContextVar[Collection[str] | None] = ContextVar("visible", default=None)


class Options(NamedTuple):
    """What its agent is started with."""

    model: str = ""
    effort: str = ""
    preamble: str = ""
    extras: str = "{}"  # JSON: its added environment and MCP servers
    role: str = ""


class Guards(NamedTuple):
    """What it may do unasked, and what it may not do at all."""

    auto: bool = False
    readonly: bool = False
    deploy_deny: str = ""  # the commands that it may not run, one a line
    budget: float | None = None


class Launch(NamedTuple):
    """The run of its agent that is in a pane now."""

    mark: str = ""  # on its pane and processes, because tmux and the system use their ids again
    starting: int = 0  # the process that is starting it
    socket: str = ""
    pane: str = ""
    pid: int = 0
    address: str = ""  # where the agent answers questions about itself, if it does
    launched: float = 0

    @property
    def is_being_started(self) -> bool:
        """By a tess that still lives."""
        try:
            if self.starting:
                os.kill(self.starting, 0)
        except OSError:
            return False
        return bool(self.starting)


class Reported(NamedTuple):
    """What its hooks have said."""

    conversation: str = ""
    transcript: str = ""
    seen_model: str = ""
    seen_effort: str = ""
    event: str = ""
    event_at: float = 0
    asking: str = ""
    dialogs: int = 0
    turns: int = 0
    trouble: str = ""
    in_turn: bool = False  # it has taken a prompt, and nothing has said that the turn is over
    resets_at: float = 0  # when the usage limit that stopped its last turn ends
    cut_off: bool = False  # its last launch ended in mid-turn, and it has had no prompt since
    aside: bool = False  # its last prompt was only a note from tess
    question: str = ""  # that its last reply ended with

    @property
    def age(self) -> float:
        """The seconds since the last hook. If the clock was set back meanwhile, that is long ago too."""
        return abs(time.time() - self.event_at)


class Record(NamedTuple):
    """Who a session is and where it works, and then its parts. Each field is a column of the table `sessions`."""

    id: str = ""
    name: str = ""
    agent: str = ""
    task: str = ""
    dir: str = ""
    branch: str = ""
    feature: str = ""
    project: str = ""
    tag: str = ""
    owner: str = ""
    created: float = 0
    closed: float = 0  # when it left the fleet
    stopped: bool = False
    options: Options = Options()
    guards: Guards = Guards()
    launch: Launch = Launch()
    reported: Reported = Reported()

    @property
    def folder(self) -> Path:
        """Holds the files that tess writes for its agent."""
        return paths.state_dir() / "sessions" / self.id

    @property
    def lasting(self) -> Path:
        """Holds its checkpoints and its conversation, for as long as it can be reopened."""
        return paths.state_dir() / "lasting" / self.id

    @property
    def doing_file(self) -> Path:
        """Names the tool call that it is in. A hook can end that by removing it, without starting Python."""
        return self.folder / "doing"


def open_sessions() -> list[Record]:
    """The fleet, oldest first, whether their agents live or not."""
    found, ids = _select("NOT closed ORDER BY created"), visible.get()
    return found if ids is None else [record for record in found if record.id in ids]


def open_names() -> list[str]:
    return [name for (name,) in store.db().execute("SELECT name FROM sessions WHERE NOT closed")]


@contextmanager
def only(ids: Collection[str]) -> Iterator[None]:
    """In this block, and on this thread, the fleet is just these sessions."""
    before = visible.set(ids)
    try:
        yield
    finally:
        visible.reset(before)


def owned_by(owner: str) -> list[Record]:
    return _select("NOT closed AND owner = ? ORDER BY created", owner)


def find(name: str) -> Record | None:
    """By its name, or by its feature when it is alone there."""
    found = answering_to(name)
    return found[0] if len(found) == 1 else None


def answering_to(name: str) -> list[Record]:
    """The session of that name, or else those of that feature."""
    return _select("NOT closed AND name = ?", name) or (of_feature(name) if name else [])


def meant_by(name: str) -> list[Record]:
    """Like `answering_to`, but with `feature:X` and `tag:X` too. A session without a tag has its feature's name."""
    kind, _, label = name.partition(":")
    if not label or kind not in ("tag", "feature"):
        return answering_to(name)
    return [record for record in open_sessions() if label == ((kind == "tag" and record.tag) or record.feature)]


def get(name: str) -> Record:
    first, *others = matching(name)
    if others:
        from ...base.text import listed

        raise TessError(f"{name} has several sessions; name {listed((r.name for r in (first, *others)), 'or')}")
    return first


def matching(name: str) -> list[Record]:
    """Like `meant_by`, but none is an error."""
    if found := meant_by(name):
        return found
    raise unknown("session", name, [record.name for record in open_sessions()], "tess status lists them")


def of_feature(feature: str) -> list[Record]:
    return _select("NOT closed AND feature = ? ORDER BY created", feature)


def by_id(session: str) -> Record | None:
    return next(iter(_select("id = ?", session)), None)


def closed_sessions() -> list[Record]:
    """Those that can be reopened, the last closed first."""
    return _select("closed ORDER BY closed DESC")


def holding(agent: str, conversation: str) -> Record | None:
    """The session, open if there is one, that has this conversation."""
    found = _select("agent = ? AND conversation = ? ORDER BY closed > 0, closed DESC", agent, conversation)
    return found[0] if found and conversation else None


def once_holding(agent: str, conversation: str) -> Record | None:
    """The latest session that has had this conversation, if only until it was cleared."""
    had = "agent = ? AND id IN (SELECT session FROM meters WHERE conversation = ?) ORDER BY created DESC"
    return next(iter(_select(had, agent, conversation)), None) if conversation else None


def fresh(record: Record) -> Record:
    """The same session as it is stored now. One that was forgotten meanwhile counts as stopped."""
    return by_id(record.id) or record._replace(stopped=True, closed=record.closed or 1)


def add(record: Record) -> None:
    values = (*record[:_OWN], *record.options, *record.guards, *record.launch, *record.reported)
    store.db().execute(f"INSERT INTO sessions ({_COLUMNS}) VALUES ({', '.join('?' * len(values))})", values)


def _writer(_part: Callable[P, object]) -> Callable[Concatenate[Record, P], Record]:
    """A function that takes a part's fields as keywords, writes only those, and returns the session as it then is."""

    def write(record: Record, /, *_: P.args, **values: P.kwargs) -> Record:
        if assignments := ", ".join(f"{_column(field)} = ?" for field in values):
            store.db().execute(f"UPDATE sessions SET {assignments} WHERE id = ?", (*values.values(), record.id))
        return fresh(record)

    return write


update, update_options, update_guards = _writer(Record), _writer(Options), _writer(Guards)
update_launch, update_reported = _writer(Launch), _writer(Reported)


def delete(record: Record) -> None:
    import shutil

    store.db().execute("DELETE FROM sessions WHERE id = ?", (record.id,))
    if record.id:
        shutil.rmtree(record.lasting, ignore_errors=True)


def add_reply(record: Record, text: str) -> None:
    db = store.db()
    db.execute("INSERT INTO replies (session, text) VALUES (?, ?)", (record.id, storable(text)))
    older = "SELECT id FROM replies WHERE session = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM replies WHERE id IN ({older})", (record.id, REPLIES_KEPT))


def replies(record: Record, count: int) -> list[str]:
    """What its hooks gave as the end of each of its last turns, oldest first."""
    query = "SELECT text FROM replies WHERE session = ? ORDER BY id DESC LIMIT ?"
    return [text for (text,) in store.db().execute(query, (record.id, min(count, REPLIES_KEPT)))][::-1]


def storable(text: str) -> str:
    """Without the lone surrogates that JSON and a terminal can carry, and SQLite cannot."""
    return text.encode("utf-8", "replace").decode()


def _column(field: str) -> str:
    return "launch" if field == "mark" else field


_PARTS = (Options, Guards, Launch, Reported)
_OWN = len(Record._fields) - len(_PARTS)
_COLUMNS = ", ".join(map(_column, [*Record._fields[:_OWN], *(field for part in _PARTS for field in part._fields)]))


def _record(row: sqlite3.Row) -> Record:
    values = iter(row)
    return Record._make([*islice(values, _OWN), *(part._make(islice(values, len(part._fields))) for part in _PARTS)])


def _select(condition: str, *values: str) -> list[Record]:
    rows: sqlite3.Cursor = store.db().execute(
        f"SELECT {_COLUMNS} FROM sessions WHERE {condition}", [storable(value) for value in values]
    )
    return list(map(_record, rows))
