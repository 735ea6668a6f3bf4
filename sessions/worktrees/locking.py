"""One process at a time makes, removes or restores a feature, and first finishes what a killed one began."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.user import User
from ..store import journal
from ..store.journal import Entry


@contextmanager
def exclusive(user: User, name: str) -> Iterator[Entry]:
    with journal.hold(f"feature-{name.lower()}") as entry:
        settle(user, entry)
        yield entry


def starting(name: str) -> list[dict[str, object]]:
    """The journal entries of the sessions that are being started in a feature."""
    entries = (journal.peek(subject) for subject in journal.pending() if subject.startswith("spawn-"))
    return [facts for facts in entries if facts.get("feature", "").lower() == name.lower()]


def settle(user: User, entry: Entry) -> None:
    if entry.read():
        from .. import recovery

        user.show(*recovery.shown(recovery.resume(user, entry)))
