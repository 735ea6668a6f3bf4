"""Past sessions: finding one again, and asking about them."""

import math
import time
from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, done
from ....base.text import count, shorten
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

if TYPE_CHECKING:
    from ....sessions.history.choices import Browser, Past
    from ....sessions.history.index.ingest import Progress
    from ....sessions.row import Row

BEST = 20
PROGRESS_SECONDS = 2


@verb(
    "resume",
    "find a past session from what you remember of it, and reopen it",
    Risk.READ,
    "history",
    examples=(
        "resume {text}",
        "resume that thing about {text}",
        "find the session where we {text}",
        "go back to the conversation about {text}",
        "pick up where I left off on {text}",
        "show my past sessions",
        "search my history for {text}",
    ),
    traits=Trait.FOR_AGENTS | Trait.DELEGATES | Trait.WARM,
)
def resume(
    user: User,
    text: Annotated[str, Arg("what it was about; also when, where and with which agent", "text", label="WORDS")] = "",
    *,
    plain: Annotated[bool, Arg("use no language model for the summaries")] = False,
    refresh: Annotated[bool, Arg("wait until the index is complete")] = False,
    limit: Annotated[int, Arg(f"list at most this many (with words, {BEST})", label="N")] = 0,
) -> "Result[list[Past] | Row | None]":
    from ....sessions.history import choices, index
    from ....sessions.history.index import backlog
    from ....sessions.history.readers import READERS
    from ....sessions.history.search.query import Search

    picking = user.interactive and not limit and (bool(text) or not refresh)
    with index.mending():
        if refresh:
            backlog.complete(_progress(user))
        backlog.prepare(READERS, math.inf if text else backlog.LIST_SECONDS, _progress(user), plain)
        search = Search(READERS, plain)
        if picking and search.documents:
            return _pick(user, text, choices.Browser(search))
        hits = search.find(text, limit or (BEST if text else None))
    screen: list[Line] = choices.lines(hits)
    said = "; ".join(choices.spoken(hit.document) for hit in hits[:3])
    if not hits:
        said = _no_fit(text) if search.documents else "no past sessions yet"
        screen = [said]
    elif refresh and not text:
        said = f"indexed {count(len(search.documents), 'past session')}"
        screen = [done(said)]
    if hits and (note := backlog.note()):
        screen.append(Span(note, "dim"))
    return Result([choices.past(hit) for hit in hits], screen, said)


def _pick(user: User, text: str, browser: "Browser") -> "Result[Row | None]":
    choice = user.pick(text, browser)
    if choice:
        from ....sessions.fleet import attach
        from ....sessions.history import resume

        if row := resume.reopen(user, browser.chosen(choice)):
            user.show(done(f"resume {row.name} ({row.agent})", row.dir))
            attach.attach(user, row)
            return Result(row, [], f"{row.name} is open", about=row.name)
    said = "nothing reopened" if browser.found_any else _no_fit(text)
    return Result(None, [Span(said, "dim")], said)


def _no_fit(text: str) -> str:
    return f'no past session fits "{shorten(text, 60)}"'


def _progress(user: User) -> "Progress":
    """Says nothing about work that is soon over."""
    due = time.monotonic() + PROGRESS_SECONDS

    def show(what: str, finished: int, total: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + PROGRESS_SECONDS * 2
            user.show(Span(f"{what}: {finished} of {total}", "dim"))

    return show
