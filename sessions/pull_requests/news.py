"""What is new in a session's pull request, in words, and the step that follows from it."""

from typing import Literal

from ...base.offer import Offer
from ..pull import Pull

Kind = Literal["checks-pass", "checks-fail", "review", "merged", "closed", "conflict", "gave-up"]
KINDS: tuple[Kind, ...] = ("checks-fail", "checks-pass", "review", "conflict", "merged", "closed", "gave-up")


def next_step(name: str, pull: Pull) -> Offer | None:
    holds: dict[Kind, object] = {
        "merged": pull.state == "merged",
        "conflict": pull.conflict,
        "checks-fail": pull.is_open and pull.checks == "failed",
        "review": pull.comments,
    }
    return next((_offer(kind, name, pull) for kind, it in holds.items() if it), None)


def _offer(kind: Kind, name: str, pull: Pull) -> Offer | None:
    if kind == "checks-fail":
        return Offer("Send it the log?", "forward", {"session": name, "what": "checks"})
    if kind == "review" and pull.comments:
        return Offer(f"Send {'them' if pull.comments > 1 else 'it'}?", "forward", {"session": name, "what": "reviews"})
    if kind == "conflict":
        return Offer("Have it bring in the base?", "sync", {"session": name})
    return Offer("Tear it down?", "done", {"session": name}) if kind == "merged" else None
