"""The fleet's events, stored for each job that hears them, so that it gets each once whatever is killed meanwhile."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from .. import store
from ..pull_requests import news
from ..row import Row
from ..state import State
from ..store.records import storable
from .events import Event


class Notice(NamedTuple):
    id: int
    kind: str
    session: str
    name: str
    sentence: str


def post(
    job: str, keys: Collection[str], rows: Sequence[Row], events: Sequence[Event], first: bool = False
) -> list[Event]:
    """Give each key the events that are new to the job, and return those. `first` is for a feed's first look."""
    told = dict(map(tuple, store.db().execute("SELECT session, moment FROM told WHERE job = ?", (job,))))
    if first:  # a new feed knows of a finished turn only by its count, which some agents lack
        uncounted = (row for row in rows if row.state is State.IDLE and not row.turns and not row.queued)
        events = [*events, *(Event("finished", row) for row in uncounted if told.get(row.id) == f"{State.WORKING} 0")]
    still = {row.id: _moment(row) for row in rows if told.get(row.id) == _moment(row) or _is_at_work(row)}
    work = {f"{row.id} {kind}": moment for row in rows for kind in news.KINDS if (moment := news.moment(kind, row))}
    known = still.keys() | {key for key, moment in work.items() if told.get(key) == moment}
    events = [event for event in events if _key(event) not in known]
    still |= work
    if events or still != told:
        notices = [(event.kind, event.row.id, event.row.name, storable(event.sentence)) for event in events]
        with store.transaction() as db:
            remember(job, {_key(event): _moment(event.row) for event in events} | still)
            insert = "INSERT INTO inbox VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            db.executemany(insert, [(job, key, *notice) for key in keys for notice in notices])
    return events


def remember(job: str, moments: Mapping[str, str]) -> None:
    with store.transaction() as db:
        db.execute("DELETE FROM told WHERE job = ?", (job,))
        db.executemany("INSERT INTO told VALUES (?, ?, ?)", [(job, *pair) for pair in moments.items()])


def waiting(job: str) -> list[str]:
    """The keys that have notices."""
    return [row[0] for row in store.db().execute("SELECT DISTINCT key FROM inbox WHERE job = ?", (job,))]


def read(job: str, key: str) -> list[Notice]:
    query = "SELECT id, kind, session, name, sentence FROM inbox WHERE job = ? AND key = ? ORDER BY id"
    return [Notice(*row) for row in store.db().execute(query, (job, key))]


def take(notices: Iterable[Notice]) -> bool:
    """Remove them, once they are dealt with. False if another process took them first."""
    with store.transaction() as db:
        return db.executemany("DELETE FROM inbox WHERE id = ?", [(notice.id,) for notice in notices]).rowcount > 0


def _key(event: Event) -> str:
    """What becomes of a session's work is told apart from its state."""
    return f"{event.row.id} {event.kind}" if event.kind in news.KINDS else event.row.id


def _is_at_work(row: Row) -> bool:
    return row.state is State.WORKING and not row.starting


def _moment(row: Row) -> str:
    return f"{row.state} {row.dialog or row.turns}"
