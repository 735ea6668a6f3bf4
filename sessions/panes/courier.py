"""The process that stays with a session until its queued messages are read."""

import sys
import time
from contextlib import suppress

from ...base.errors import TessError
from ...base.files import locked
from ...base.program import detach
from ..state import State
from ..store import queue, records
from ..store.records import Record
from . import environment, observe, typist

PAUSE_SECONDS = 0.3
RETRY_SECONDS, RETRIES = 2, 300


def send_for(record: Record) -> None:
    """Start a courier if messages wait and none is there. Its process outlives this one, and any agent above it."""
    if not queue.unread(record):
        return
    with locked(record.folder / "courier.lock", wait=False) as nobody_there:
        if not nobody_there:
            return
    detach("tess.sessions.panes.courier", record.id, env=environment.inherited())


def main(session: str) -> None:
    """It outlasts a tmux that fails for a while."""
    for _ in range(RETRIES):
        with suppress(TessError):
            _deliver(session)
            return
        time.sleep(RETRY_SECONDS)


def _deliver(session: str) -> None:
    # Looking again after the lock is let go catches a message that came just before.
    while (record := records.by_id(session)) and _has_work(record):
        with locked(record.folder / "courier.lock", wait=False) as alone:
            if not alone:
                return
            while _has_work(record):
                typist.advance(record)
                time.sleep(PAUSE_SECONDS)


def _has_work(record: Record) -> bool:
    """What waits for an agent that died is delivered when it is reopened."""
    return bool(queue.unread(record)) and observe.one(record).state is not State.DIED


if __name__ == "__main__":
    main(sys.argv[1])
