"""A pull request, as lines for a screen."""

from typing import TYPE_CHECKING

from ...base.display import Line, Span, Style
from ...base.text import count, listed, shorten

if TYPE_CHECKING:
    from ...sessions.pull import Pull
    from ...sessions.system.github.model import Comment, PullRequest

MOST_CHECKS = MOST_COMMENTS = 20
_MARKS: dict[str, Span] = {"failed": Span("✗ ", "bad"), "pending": Span("● ", "warn"), "passed": Span("✓ ", "good")}


def style(pull: "Pull") -> Style:
    if pull.state in ("merged", "closed"):
        return "good" if pull.state == "merged" else "dim"
    return "bad" if pull.checks == "failed" or pull.conflict else "warn" if pull.comments else "dim"


def heading(name: str, pull: "Pull") -> Line:
    return [Span(f"{name}  ", "bold"), Span(pull.words, style(pull)), f"  {pull.url}"]


def spoken(name: str, pull: "Pull", note: str = "") -> str:
    failing = f" Failing: {listed(pull.failed[:3])}." * bool(pull.is_open and pull.failed)
    number, _, facts = pull.words.partition(" ")
    return f"{name}, {number}: {facts.replace(' ·', ',')}.{failing}{f' Shipping: {note}.' * bool(note)}"


def details(pull: "PullRequest", sent: "tuple[str, ...]", outsiders: bool) -> list[Line]:
    """Without `outsiders`, what people who cannot write to the repository have said is left out."""
    lines: list[Line] = [f"  {shorten(pull.title, 200)}" + f"  → {shorten(pull.base, 60)}"]
    if pull.state != "open":
        return lines
    checks = [check for verdict in _MARKS for check in pull.checks if check.verdict == verdict]
    for check in checks[:MOST_CHECKS]:
        more = ["required"] * check.required + ([*check.tests[:5], check.url] if check.verdict == "failed" else [])
        lines.append(
            ["  ", _MARKS[check.verdict], shorten(check.name, 80), Span(f"  {shorten(' · '.join(more), 400)}", "dim")]
        )
    lines += [Span(f"  and {count(len(checks) - MOST_CHECKS, 'more check')}", "dim")] * (len(checks) > MOST_CHECKS)
    lines += [Span("  no checks have been reported", "dim")] * (not checks)
    lines += [Span(f"  approved by {listed(pull.approvers)}", "good")] * bool(pull.approvers)
    lines += [Span(f"  changes requested by {listed(pull.objectors)}", "warn")] * bool(pull.objectors)
    for comment in pull.comments[-MOST_COMMENTS:]:
        lines += _comment(comment, comment.id in sent, comment.trusted or outsiders)
    return lines + [Span(f"  and {len(pull.comments) - MOST_COMMENTS} earlier", "dim")] * (
        len(pull.comments) > MOST_COMMENTS
    )


def _comment(comment: "Comment", sent: bool, shown: bool) -> list[Line]:
    facts = filter(
        None, (comment.place * shown, "sent to the agent" * sent, "cannot write here" * (not comment.trusted))
    )
    said = shorten(comment.body, 600) if shown else "(for the user's eyes only)"
    return [
        ["  ", Span(shorten(comment.author, 40), "bold"), Span(f"  {shorten(' · '.join(facts), 200)}", "dim")],
        f"    {said}",
    ]
