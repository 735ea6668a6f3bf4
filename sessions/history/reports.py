"""What a session last said."""

from collections.abc import Sequence

from .. import agents
from ..agents.base import screen
from ..panes import observe
from ..store import queue, records
from ..store.records import Record
from . import readers

SCREEN_LINES = 40


def last_messages(record: Record, count: int = 1) -> list[str]:
    """Oldest first. For an agent with neither hooks nor transcripts, and for a terminal, the end of its screen."""
    return of_each([record], count)[0]


def of_each(fleet: Sequence[Record], count: int = 1) -> list[list[str]]:
    said = {record.id: _recorded(record, count) for record in fleet}
    silent = [record for record in fleet if not said[record.id] and not agents.get(record.agent).hooks.hooked]
    for record, pane in zip(silent, observe.panes_of(silent, back=SCREEN_LINES), strict=True):
        if pane and (lines := screen.compact(queue.without_tokens(pane.text))):
            said[record.id] = ["\n".join(lines[-SCREEN_LINES:])]
    return list(said.values())


def _recorded(record: Record, count: int) -> list[str]:
    """A hook has a turn's last words before the transcript does; only the transcript has those in mid-turn."""
    from_hooks = records.replies(record, count)
    if record.reported.event == "stop" and len(from_hooks) == count:
        return from_hooks
    written = (
        readers.last_replies(record.agent, record.reported.conversation, count) if record.reported.conversation else []
    )
    if (
        record.reported.event == "stop"
        and from_hooks
        and [text.strip() for text in written[-1:]] != [from_hooks[-1].strip()]
    ):
        written = [*written, from_hooks[-1]][-count:]
    return written if len(written) >= len(from_hooks) else from_hooks
