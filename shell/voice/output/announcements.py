"""News and dialogs, worded for someone who cannot see the screen."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from ....base.errors import TessError
from ....intents.language.aloud import gist
from ....sessions.row import Row
from ....sessions.state import Need, State
from . import speakable
from .script import Script, prose

if TYPE_CHECKING:
    from ....sessions.fleet.events import Event

ALLOW, WHICH = "Allow it?", "Which one?"
SCRAP_WORDS = 8  # fewer unread words than these are not worth a hint


def of(event: "Event") -> Script:
    row = event.row
    if event.said:
        return Script(prose(event.said))
    if row.dialog or row.is_request:
        return of_dialog(row)
    if row.state is State.BLOCKED:
        return Script(prose(f"{event.sentence}\n{'Sign in at its terminal.' * (row.needs is Need.SIGN_IN)}"))
    if row.state is State.DIED:
        return Script(prose(f"{row.name} has died{': ' * bool(row.detail)}{row.detail}"))
    message = last_message(row)
    if event.kind == "stopped":
        return Script(lead := prose(event.sentence), [*lead, *prose(message)])
    lead = prose(f"{row.name} {'has a question' if event.kind == 'asks' else 'has finished'}.")
    facts = prose("tess has not run its tests again since they failed." * (row.needs is Need.TESTS))
    brief = [*lead, *prose(gist.of(message) or row.detail), *facts]
    full = [*lead, *prose(message), *facts]
    if event.kind == "asks":  # no hint, since "go on" may be the answer
        return Script(brief, full, asker=row)
    hints = sum(len(piece.split()) for piece in full if piece not in brief) >= SCRAP_WORDS
    # "Shall I also…?" needs no answer, so the fleet does not count it as a question. Read out, it may well get one.
    return Script(brief, full, hints=hints, asker=row if gist.question(message) else None)


def of_dialog(row: Row, *, with_request: bool = True, with_options: bool = False) -> Script:
    """An approval's options are read only when they are asked for."""
    approval = row.needs is Need.APPROVAL
    said = [
        *[f"{speakable.whole(row.name)} {request(row)}"] * with_request,
        *[options(row)] * (with_options or not approval),
    ]
    brief = [piece for text in said for piece in speakable.pieces(text)]
    question = ALLOW if approval and not with_options else WHICH if row.options else ""
    return Script(brief, question=question, dialogs=[row], asker=row)


def request(row: Row) -> str:
    """`wants to run npm audit fix.` A path inside its own folder is said from there."""
    detail = row.detail.replace(f" {row.dir}/", " ") if row.dir and " run " not in row.detail[:20] else row.detail
    said = speakable.whole(detail) or "is waiting for you"
    return said if said[-1] in ".?!" else f"{said}."


def options(row: Row) -> str:
    return numbered(row.options)


def numbered(labels: Sequence[str]) -> str:
    return " ".join(f"Option {at}: {speakable.whole(label).rstrip('.')}." for at, label in enumerate(labels, 1))


def last_message(row: Row) -> str:
    """Nothing for a terminal, whose screen is no message."""
    from ....sessions import agents
    from ....sessions.history import reports
    from ....sessions.store import records

    with suppress(TessError, OSError):
        if not row.host and agents.get(row.agent).hooks.hooked:
            return "".join(reports.last_messages(records.get(row.name)))
    return ""
