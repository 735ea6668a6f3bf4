"""`forward`: gathering what a session's work needs now, for its agent."""

from ...base.display import Span
from ...base.errors import TessError
from ...base.text import count, listed, shorten
from ...base.user import User
from ..pull_requests import discovery, tracked
from ..pull_requests.tracked import Tracked
from ..system.github.model import Comment
from . import feedback, sync
from .feedback import Note, Subject
from .target import Target

_NOTHING: dict[Subject | None, str] = {
    "tests": "no failed test run on its files as they are now; tess test {name} runs them",
    "checks": "no failed check",
    "reviews": "no open review comment",
    "conflict": "no conflict with its base",
    None: "no failed test or check, no new review comment and no conflict",
}


def gather(user: User, what: Target, subject: Subject | None, everyone: bool) -> list[Note]:
    """Without a subject, all that is new. What outsiders wrote goes only with `everyone`, once it has been shown."""
    notes: list[Note] = []
    pulls = _pulls(user, what, insist=bool(subject)) if subject in (None, "checks", "reviews") else []
    if subject in (None, "conflict"):
        notes += map(feedback.of_conflict, sync.conflicts(user, what))
    if subject in (None, "tests"):
        notes += [note for tree in what.worktrees() for note in feedback.of_last_tests(tree)]
    if subject in (None, "checks"):
        notes += [note for pull in pulls for note in feedback.of_checks(pull)]
    left_out = 0
    for pull in pulls if subject in (None, "reviews") else ():
        outside = [comment for comment in pull.unsent if not comment.trusted]
        allowed = outside if everyone and outside and _agrees(user, outside) else []
        notes += feedback.of_reviews(pull, allowed) or feedback.of_reviews(pull, allowed, again=bool(subject))
        left_out += len(outside) - len(allowed)
    hint = f"{count(left_out, 'comment')} by people who cannot write there; tess pr {what.name} shows what they say"
    if not notes:
        raise TessError(
            f"{what.name} has " + (f"only {hint}" if left_out else _NOTHING[subject].format(name=what.name))
        )
    if left_out:
        user.show(Span(f"leaving out {hint}", "dim"))
    return notes


def _pulls(user: User, what: Target, insist: bool) -> list[Tracked]:
    pulls = []
    for tree in what.worktrees():
        try:
            pulls.append(discovery.current(tree) if insist or tracked.of(tree) else None)
        except TessError as error:
            if insist:
                raise
            user.show(Span(str(error), "warn"))
    if insist and not any(pulls):
        raise TessError(f"{what.name} has no pull request; tess ship {what.name} opens one")
    return [pull for pull in pulls if pull]


def _agrees(user: User, comments: list[Comment]) -> bool:
    if not user.interactive:  # before anything is shown, since the caller may be an agent
        return user.confirm(f"Also send {count(len(comments), 'comment')} by people who cannot write there?")
    for comment in comments:
        user.show([Span(f"{comment.author} ", "bold"), Span(shorten(comment.place, 200), "dim")])
        user.show(*(f"    {line}" for line in comment.body.splitlines()))
    return user.confirm(f"{listed(dict.fromkeys(c.author for c in comments))} cannot write there. Send that too?")
