"""One process at a time makes, removes or restores a feature, and first finishes what a killed one began."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base.user import User
from ..store import journal
from ..store.journal import Entry, Facts, Finishers
from . import rollback, scratch
from .kept_work import archive, archive_index


def subject(name: str) -> str:
    return f"feature-{name.lower()}"


@contextmanager
def exclusive(user: User, name: str) -> Iterator[Entry]:
    with journal.hold(subject(name)) as entry:
        entry.settle(user, FINISHERS)
        yield entry


def starting(name: str) -> list[dict[str, object]]:
    """The journal entries of the sessions that are being started in a feature."""
    entries = (journal.peek(each) for each in journal.pending() if each.startswith("spawn-"))
    return [facts for facts in entries if facts.get("feature", "").lower() == name.lower()]


def _unmake(_user: User, entry: Entry, facts: Facts) -> str:
    rollback.unmake(entry, facts["feature"], [Path(path) for path in facts["made"]])
    return f"undid the half-made feature {facts['feature']}"


def _put_away(_user: User, entry: Entry, facts: Facts) -> str:
    archive.finish_putting_away(entry, record := archive_index.parse(facts["kept"]))
    return f"finished removing {record.folder}; tess reopen {record.feature} brings it back"


def _restore(user: User, entry: Entry, facts: Facts) -> str:
    archive.finish_restoring(user, entry, record := archive_index.parse(facts["kept"]))
    return f"finished restoring {record.folder}"


FINISHERS: Finishers = {"make": _unmake, "put_away": _put_away, "restore": _restore, "scratch": scratch.remove}
