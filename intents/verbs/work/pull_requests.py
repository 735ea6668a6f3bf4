"""Following a pull request: pr and forward."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from ....base.display import Line, Span, done
from ....base.text import age
from ....base.user import User
from ....sessions.reserved import ALL
from ...render import pulls
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import AnySession, Arg, Session

if TYPE_CHECKING:
    from ....sessions.pull_requests.tracked import Tracked


@verb(
    "pr",
    "pull requests, with their link, checks, reviews and conflicts",
    Risk.READ,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE,
    reach=Reach.ALL,
    examples=(
        "show the pull requests",
        "how is the PR for {session} doing",
        "did the checks pass on {session}",
        "is CI green for {session}",
        "has anyone reviewed {session}",
        "has {session} been merged yet",
        "what did the reviewers say about {session}",
        "give me the link to {session}'s pull request",
        "which PRs are still open",
    ),
)
def pr(user: User, session: AnySession = None) -> Result[list[dict[str, Any]]]:
    import time

    from ....sessions.rights import callers
    from ....sessions.shipping import overview

    one = session not in (None, ALL)
    found = overview.pulls(session if one else None)
    if not found:
        said = f"{session} has no pull request" if one else "no session has a pull request"
        return Result(
            [],
            [f"{said}; tess ship {session if one else 'NAME'} opens one"],
            f"{said}.",
            about=session if one else None,
        )
    for_the_user = callers.is_the_user()
    lines: list[Line] = []
    for each in found:
        lines += [pulls.heading(each.label, each.pull.summary), *[Span(f"  {each.note}", "accent")] * bool(each.note)]
        lines += pulls.details(each.pull.seen, each.pull.sent, for_the_user) if one or not found[1:] else ()
    if stale := next((each.pull for each in found if each.pull.trouble), None):
        when = f"{age(time.time() - stale.checked)} ago" if stale.checked else "when it was opened"
        lines.append(Span(f"as it stood {when}: {stale.trouble}", "warn"))
    spoken = " ".join(pulls.spoken(each.label, each.pull.summary, each.note) for each in found)
    spoken += f" That is as it stood {when}." if stale else ""
    reviews = [c for each in found for c in each.pull.seen.comments if one and (c.trusted or for_the_user)]
    in_full = "\n".join([spoken, *(f"{c.author} says: {c.body}" for c in reviews)]) if reviews else ""
    data = [{"name": each.label, **_data(each.pull, for_the_user), "shipping": each.note} for each in found]
    names = {each.name for each in found}
    offer = None if names - {found[0].name} or found[0].note else found[0].offer
    about = None if names - {found[0].name} else found[0].name
    return Result(data, lines, spoken, about=about, offer=offer, in_full=in_full)


@verb(
    "forward",
    "send a session's agent its failed tests or checks, its review comments, or its conflict",
    Risk.CHANGE,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE,
    risk_for=lambda slots: Risk.HIGH if slots.get("everyone") else None,
    reach=Reach.ALL,
    examples=(
        "send {session} the log",
        "forward the {what} to {session}",
        "send {session} the failing {what}",
        "give {session} the review comments",
        "pass the CI failure on to {session}",
        "send the reviewers' feedback to {session}",
        "hand {session} its test failures",
    ),
)
def forward(
    user: User,
    session: Session,
    what: Annotated[
        Literal["tests", "checks", "reviews", "conflict"] | None, Arg("what to send; left out, all that is new")
    ] = None,
    *,
    everyone: Annotated[
        bool, Arg("also send, after a yes, comments by people who cannot write to the repository")
    ] = False,
) -> Result[dict[str, Any]]:
    from ....sessions.shipping import feedback, target
    from ....sessions.shipping import forward as forwarding

    whose = target.named(session)
    notes = forwarding.gather(user, whose, what, everyone)
    receipt, about = feedback.send(whose, notes), feedback.about(notes)
    data = {"session": receipt.session, "outcome": receipt.outcome, "sent": [note.subject for note in notes]}
    if receipt.outcome == "queued":
        line: Line = [Span("● ", "accent"), f"queued {about} for {receipt.session}: {receipt.reason}"]
        return Result(data, [line], f"{receipt.session} will get {about}.", about=session)
    return Result(data, [done(f"forward {receipt.session}", about)], f"Sent {receipt.session} {about}.", about=session)


def _data(pull: "Tracked", outsiders: bool) -> dict[str, Any]:
    seen = pull.seen
    checks = [
        {key: getattr(check, key) for key in ("name", "verdict", "required", "url", "tests")} for check in seen.checks
    ]
    comments = [
        {key: getattr(comment, key) for key in ("author", "trusted", "place", "body")}
        | {"sent": comment.id in pull.sent}
        for comment in seen.comments
        if comment.trusted or outsiders
    ]
    facts = {"title": seen.title, "base": seen.base, "check_runs": checks, "open_comments": comments}
    return vars(pull.summary) | facts | {"checked": pull.checked, "trouble": pull.trouble}
