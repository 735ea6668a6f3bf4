"""A pull request as GitHub last showed it."""

import json
from typing import Any, Literal, NamedTuple

Verdict = Literal["passed", "failed", "pending"]


class Check(NamedTuple):
    name: str
    verdict: Verdict
    required: bool = False
    url: str = ""
    summary: str = ""
    node: str = ""
    """Names this one run of it."""
    job: int = 0
    """Its GitHub Actions job, whose log can be fetched."""
    tests: tuple[str, ...] = ()
    """The failing tests that its log names."""


class Comment(NamedTuple):
    id: str
    author: str
    trusted: bool
    """Its author can write to the repository, or is the user."""
    body: str
    place: str = ""
    """`path:line`, for a comment in a review thread."""
    thread: str = ""
    own_reply: bool = False
    """The user's answer to somebody else's thread, which is no news to them."""


class PullRequest(NamedTuple):
    number: int
    url: str
    id: str = ""
    title: str = ""
    state: str = "open"
    """`open`, `merged` or `closed`."""
    draft: bool = False
    base: str = ""
    branch: str = ""
    head: str = ""
    fork: str = ""
    """The `OWNER/NAME` that holds its branch, when that is another repository."""
    merge_commit: str = ""
    conflict: bool = False
    merge_state: str = "UNKNOWN"
    """GitHub's `mergeStateStatus`."""
    review: str = ""
    """`approved`, `changes-requested` or `required`."""
    objectors: tuple[str, ...] = ()
    """Those who have requested changes."""
    approvers: tuple[str, ...] = ()
    armed: bool = False
    """Auto-merge is on, or it is in the merge queue."""
    queued: bool = False
    has_queue: bool = False
    base_has_checks: bool = False
    had_checks: bool = False
    """This commit or an earlier one of it was seen to have some."""
    checks: tuple[Check, ...] = ()
    comments: tuple[Comment, ...] = ()
    """Those that are still open."""
    partial: bool = False
    """GitHub could not be asked about its comments or the merge queue."""

    def checks_that(self, verdict: Verdict) -> list[Check]:
        return [check for check in self.checks if check.verdict == verdict]

    @property
    def verdict(self) -> Verdict | Literal[""]:
        worst_first: tuple[Verdict, ...] = ("failed", "pending", "passed")
        return next((verdict for verdict in worst_first if self.checks_that(verdict)), "")


def dumps(pull: PullRequest) -> str:
    nested = {name: [each._asdict() for each in getattr(pull, name)] for name in ("checks", "comments")}
    return json.dumps(pull._asdict() | nested)


def loads(text: str) -> PullRequest:
    stored = json.loads(text)
    checks = tuple(Check(**_known(Check._fields, each)) for each in stored["checks"])
    comments = tuple(Comment(**_known(Comment._fields, each)) for each in stored["comments"])
    return PullRequest(**_known(PullRequest._fields, stored))._replace(checks=checks, comments=comments)


def _known(fields: tuple[str, ...], stored: dict[str, Any]) -> dict[str, Any]:
    """A prompt that stays open through an update reads what a newer tess has stored."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items() if key in fields}
