"""What an agent needs to hear of its work: failed tests and checks, review comments and conflicts, quoted as data."""

import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Literal, NamedTuple

from ...base.errors import TessError
from ...base.text import count, listed, shorten, some
from ..panes.delivery import Receipt
from ..pull_requests import tracked
from ..pull_requests.quoting import NOTICE, quoted
from ..pull_requests.tracked import Tracked
from ..system.github import reading
from ..system.github.model import Check, Comment
from ..testing import output, results
from ..testing.results import Outcome
from ..worktrees import outlook
from ..worktrees.feature import Worktree
from . import committing, worker
from .catch_up import Conflict
from .target import Target

Subject = Literal["tests", "checks", "reviews", "conflict"]
MOST_LOGS = 4
MAX_REVIEW_CHARACTERS = 60_000  # in one message; the rest waits for the next


class Note(NamedTuple):
    subject: Subject
    about: str
    """`2 review comments`."""
    text: str
    pull: Tracked | None = None
    covers: tuple[str, ...] = ()
    """Its comments or failed checks."""


def of_tests(tree: Worktree, outcome: Outcome, log: str) -> Note:
    head = f"The tests fail in {tree.path}: `{outcome.command}` {outcome.problem}. Find the cause and fix it."
    return Note("tests", "the failing tests", f"{head} {NOTICE}\n\n{quoted(log or '(no output)')}")


def of_last_tests(tree: Worktree) -> list[Note]:
    """Only of a run on the files as they are now."""
    found = results.find(tree.path, outlook.state(tree))
    return [of_tests(tree, *found)] if found and found[0].problem else []


def of_conflict(conflict: Conflict) -> Note:
    command = f"git merge {shlex.quote(conflict.revision)}"
    text = (
        f"Your branch conflicts with {conflict.other}. In {conflict.tree.path}, commit your work, run `{command}`, and "
        f"resolve the conflicts in {committing.named(conflict.paths)}. Keep what both sides meant, run the tests, and "
        "commit."
    )
    return Note("conflict", "the conflict", text)


def of_checks(pull: Tracked) -> list[Note]:
    if pull.seen.state != "open" or not (failed := pull.seen.checks_that("failed")):
        return []
    head = (
        f"Checks failed on {pull.seen.url}, at commit {pull.seen.head[:7]}. Find the cause in {pull.path} and fix it."
    )
    logs = [
        log_of(pull, check) if at < MOST_LOGS else f"{check.name} {check.url}" for at, check in enumerate(failed[:50])
    ]
    about = f"the log of {some([shorten(check.name, 40) for check in failed])}"
    return [Note("checks", about, "\n\n".join([f"{head} {NOTICE}", *map(quoted, logs)]), pull, pull.failures)]


def of_reviews(pull: Tracked, outsiders: Sequence[Comment] = (), again: bool = False) -> list[Note]:
    """The threads with something new, or `again` all. Of people who cannot write there, only `outsiders` go along."""
    allowed = [comment for comment in pull.seen.comments if comment.trusted or comment in outsiders]
    new = {comment.id for comment in (pull.seen.comments if again else pull.unsent)}
    parts: list[str] = []
    sent: list[Comment] = []
    for _, grouped in groupby(allowed, lambda comment: comment.thread or comment.id):
        thread = list(grouped)
        if sum(map(len, parts)) < MAX_REVIEW_CHARACTERS and any(comment.id in new for comment in thread):
            place = f"On {thread[0].place}\n" if thread[0].place else ""
            parts.append(quoted(place + "\n".join(f"{comment.author}: {comment.body}" for comment in thread)))
            sent += thread
    if not parts or pull.seen.state != "open":
        return []
    head = (
        f"Reviewers commented on {pull.seen.url}. In {pull.path}, make the changes to its code that they are right to "
        "ask for, and say which you did not make and why."
    )
    about = count(sum(comment.id in new for comment in sent), "review comment")
    return [Note("reviews", about, "\n\n".join([f"{head} {NOTICE}", *parts]), pull, tuple(each.id for each in sent))]


def message(notes: Iterable[Note]) -> str:
    return "\n\n".join([*(note.text for note in notes), "Do not push: that is done for you."])


def about(notes: Iterable[Note]) -> str:
    return listed(dict.fromkeys(note.about for note in notes))


def send(what: Target, notes: Sequence[Note]) -> Receipt:
    receipt = worker.tell(what, message(notes), about(notes))
    mark_sent(notes)
    return receipt


def mark_sent(notes: Iterable[Note]) -> None:
    for note in notes:
        if note.pull:
            earlier = (tracked.at(note.pull.path) or note.pull).sent
            tracked.update(note.pull, sent=tuple(dict.fromkeys([*earlier, *note.covers])))


def log_of(pull: Tracked, check: Check) -> str:
    part = check.summary
    with suppress(TessError):
        part = output.failing_part(output.lines_of(reading.log(pull.repository, check)))
    return f"{check.name} {check.url}\n{part or '(it has no log that can be fetched)'}"
