"""Exact answers about a GitHub issue: how it stands, and which session works on it."""

from itertools import pairwise
from typing import Any

from ...base.errors import TessError
from ...base.text import shorten
from ...base.words import split_runs
from ...sessions.pull_requests import starting
from ...sessions.rights import callers
from ...sessions.row import Row
from ..language.aloud import gist
from ..language.numbers import with_digits
from ..language.vocabulary import phrases
from ..table.result import Result
from . import agents, day
from .asked import Asked, told


def number_in(text: str) -> int | None:
    """Of the first issue that it names, as "issue #12" and "ticket number twelve" do."""
    words = with_digits([word for word in split_runs(text[:400]) if word != "number"])
    pairs = pairwise(words)
    return next(
        (int(digits) for word, digits in pairs if word in phrases("question", "issue") and _is_number(digits)), None
    )


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


def issue(asked: Asked) -> Result[Any]:
    """Without a number, the issues of the sessions that it is about."""
    if number := number_in(asked.question) or number_in(f"issue {asked.subject}"):
        rows = [row for row in (*asked.fleet, *asked.closed()) if _number_of(row) == number]
        others = [f"{row.name} was not started on it." for row in asked.rows if asked.named and row not in rows]
        lines = _of(number, rows) + (others or [f"No session was started on issue {number}."] * (not rows))
    else:
        rows = [row for row in asked.rows if _number_of(row)]
        lines = [line for row in rows for line in _of(_number_of(row) or 0, [row])]
        none = [f"{row.name} was not started on an issue." for row in asked.rows if asked.named and row not in rows]
        lines = [*lines, *none] or ["No open session was started on an issue."]
    return told(lines)._replace(about=rows[0].name if len(rows) == 1 and rows[0] in asked.fleet else None)


def _number_of(row: Row) -> int | None:
    url = starting.linked(row.id)
    return int(url.rpartition("/")[2]) if url else number_in(row.task)


def _of(number: int, rows: list[Row]) -> list[str]:
    url = next(filter(None, (starting.linked(row.id) for row in rows)), "")
    lines = _on_github(number, url) if callers.is_the_user() else []
    for row in rows:
        lines += [day.torn_down(row) or f"{row.name} works on issue {number}, and {agents.state_of(row)}."]
        lines += [day.last_shipped(row)]
        if starting.linked(row.id):
            lines += [f'tess puts "Closes #{number}" in its pull request, for when that reaches the default branch.']
    return lines


def _on_github(number: int, url: str) -> list[str]:
    """Anyone may have written it, so no agent or client is shown it."""
    try:
        found = starting.look_up(number, url)
    except TessError as error:
        return [f"tess could not read issue {number}: {error}."]
    body = [f'It says: "{shorten(gist.of(found.body), 300)}"'] * bool(found.body.strip())
    return [
        f'Issue {number} is {"open" if found.open else "closed"}: "{shorten(found.title, 200)}". {found.url}',
        *body,
    ]
