"""What is new in a session's pull request, in words, and the step that follows from it."""

from collections.abc import Iterator
from typing import Literal

from ...base.offer import Offer
from ...base.text import count, some
from ..pull import Pull
from ..row import Row
from ..state import State

Kind = Literal["checks-pass", "checks-fail", "review", "merged", "closed", "conflict", "gave-up"]
KINDS: tuple[Kind, ...] = ("checks-fail", "checks-pass", "review", "conflict", "merged", "closed", "gave-up")


def moment(kind: Kind, row: Row) -> str:
    """Names one occurrence of it, for as long as it holds; empty while it does not."""
    if kind == "gave-up":
        return row.gave_up
    pull = row.pr
    live = pull if pull and pull.is_open else None
    if kind == "conflict":
        return "conflict" if row.conflict or (live and live.conflict) else ""
    if kind in ("merged", "closed"):
        return pull.url if pull and pull.state == kind else ""
    if kind == "review":
        return live.last_comment if live else ""
    return (
        f"{live.url} {live.head}" if live and live.checks == ("passed" if kind == "checks-pass" else "failed") else ""
    )


def between(before: Row | None, row: Row) -> Iterator[Kind]:
    for kind in KINDS:
        if (now := moment(kind, row)) and (before is None or moment(kind, before) != now):
            resolved = kind == "review" and before and _comments(row) < _comments(before)
            yield from () if resolved else (kind,)


def sentence(kind: Kind, row: Row) -> str:
    name, pull = row.name, row.pr or Pull()
    outside = f"{count(pull.outside_comments, 'comment')} by people who cannot write there"
    said = [*[count(pull.comments, "review comment")] * bool(pull.comments), *[outside] * bool(pull.outside_comments)]
    return {
        "checks-pass": f"{name}'s checks passed",
        "checks-fail": f"{name}'s checks failed: {some(pull.failed)}",
        "review": f"{name} has {', and '.join(said)}",
        "conflict": f"{name} conflicts {row.conflict or 'with its base'}",
        "merged": f"{name} is merged",
        "closed": f"{name}'s pull request was closed without being merged",
        "gave-up": f"tess stopped shipping {name}: {row.gave_up}",
    }[kind]


def offer(kind: Kind, row: Row) -> Offer | None:
    """None while a `ship` deals with it by itself."""
    at_work = row.state in (State.WORKING, State.BLOCKED)
    if kind == "merged":
        return None if at_work else _offer(kind, row.name, row.pr or Pull())
    if row.shipping or row.state is State.DIED or row.agent == "terminal":
        return None
    if kind == "conflict" and at_work:
        return Offer("Send it the conflict?", "forward", {"session": row.name, "what": "conflict"})
    return _offer(kind, row.name, row.pr or Pull())


def next_step(name: str, pull: Pull, *, finished: bool, log_sent: bool) -> Offer | None:
    holds: dict[Kind, object] = {
        "merged": pull.state == "merged" and finished,
        "conflict": pull.conflict,
        "checks-fail": pull.is_open and pull.checks == "failed" and not log_sent,
        "review": pull.comments,
    }
    return next((_offer(kind, name, pull) for kind, it in holds.items() if it), None)


def _offer(kind: Kind, name: str, pull: Pull) -> Offer | None:
    if kind == "checks-fail":
        return Offer("Send it the log?", "forward", {"session": name, "what": "checks"})
    if kind == "review" and pull.comments:
        return Offer(f"Send {'them' if pull.comments > 1 else 'it'}?", "forward", {"session": name, "what": "reviews"})
    if kind == "conflict":
        return Offer("Have it resolve that?", "sync", {"session": name})
    return Offer("Tear it down?", "done", {"session": name}) if kind == "merged" else None


def _comments(row: Row) -> int:
    return row.pr.comments + row.pr.outside_comments if row.pr else 0
