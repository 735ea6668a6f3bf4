"""A session's row as the page shows it, with the replies that fit what it needs."""

import re
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from ....base.errors import TessError
from ....base.text import printable, shorten
from ....intents.render import pulls, rows
from ....sessions import agents
from ....sessions.agents.base import screen
from ....sessions.panes import approvals, observe
from ....sessions.panes.dialog_keys import CHECKBOX
from ....sessions.row import Row
from ....sessions.state import Need, State
from ....sessions.store import queue, records

Card = dict[str, Any]
_RUN = "wants to run "
_NEEDS = {
    Need.APPROVAL: "Approval",
    Need.ANSWER: "Question",
    Need.SIGN_IN: "Sign-in",
    Need.LIMIT: "Usage limit",
    Need.CUT_OFF: "Cut off",
    Need.CONFLICT: "Conflict",
    Need.TESTS: "Tests fail",
    Need.CHECKS: "Checks failed",
    Need.REVIEW: "Review comments",
}


def of(row: Row) -> Card:
    facts = rows.work_facts(row)
    if row.pr:
        facts["pull request"] = facts["pull request"].removesuffix(row.pr.url).strip()
    return {
        "id": row.id,
        "name": printable(row.name),
        "agent": "MCP" if row.is_request else row.agent,
        "host": row.host,
        "project": printable(PurePath(row.project or row.dir).name) + (f" on {row.host}" if row.host else ""),
        "state": row.state,
        "status": "starting" if row.starting else "stopped" if row.stopped and row.state is State.DIED else row.state,
        "tone": "dim" if row.stopped and row.state is State.DIED else rows.style(row),
        "about": shorten(row.doing or (row.detail if row.ended == "stopped" else "") or row.task or row.detail, 200),
        "doing": shorten(row.doing, 1000),
        "detail": "" if row.needs else shorten(row.detail, 300),
        "since": row.since,
        "turns": row.turns,
        "changes": row.changes,
        "queued": row.queued,
        "request": row.is_request,
        "shell": row.agent == agents.TERMINAL,
        "dialog": row.dialog,
        "facts": {heading: printable(fact) for heading, fact in facts.items()},
        "pr": row.pr and {"words": row.pr.words, "tone": pulls.style(row.pr), "url": _web_address(row.pr.url)},
        "need": _need(row) if row.needs else None,
        "buttons": _buttons(row),
    }


def _buttons(row: Row) -> list[dict[str, Any]]:
    """The few that a session's overview has to hand."""
    always = [_reply("Test", "test"), _reply("Ship", "ship")]
    if row.state is State.DIED:
        return [_reply("Reopen", "reopen", name=row.name), *always]
    if row.agent == agents.TERMINAL:
        return always
    return [_reply("Undo", "undo") if row.state is State.IDLE else _reply("Interrupt", "interrupt"), *always]


def _web_address(url: str) -> str:
    return url if re.match("https?://", url) else ""


def _need(row: Row) -> dict[str, Any]:
    assert row.needs
    detail = printable(row.detail)
    if row.needs in (Need.CONFLICT, Need.TESTS, Need.CHECKS, Need.REVIEW):
        heading = {Need.CONFLICT: "conflict", Need.TESTS: "tests"}.get(row.needs, "")
        failed = ", ".join(row.pr.failed[:5]) if row.pr else ""
        on_github = f"Pull request {row.pr.words}{f': {failed}' * bool(failed)}" if row.pr else ""
        found = rows.work_facts(row).get(heading, "")
        detail = printable(f"conflicts {found}" if found and row.needs is Need.CONFLICT else found or on_github)
    runs = detail.startswith(_RUN) and not row.is_request
    said = _RUN.strip() if runs else detail.removeprefix("asks: ")
    need: dict[str, Any] = {"label": _NEEDS[row.needs], "says": said[:1].upper() + said[1:], "replies": _replies(row)}
    if row.dialog_kind == "question":
        need["options"] = [printable(label) for label in approvals.choices(row.options)]
        need["descriptions"] = (
            [printable(text) for text in screen.descriptions(drawn)] if (drawn := _dialog(row)) else []
        )
        need["several"] = bool(row.options and re.match(CHECKBOX, row.options[0]))
    return need | ({"command": detail.removeprefix(_RUN)} if runs else {"shows": _dialog_text(row)})


def _dialog_text(row: Row) -> str:
    """What the agent drew, such as the lines of an edit."""
    drawn = _dialog(row) if row.dialog_kind in ("approval", "menu") else None
    return "\n".join(screen.compact(queue.without_tokens(printable(drawn.text)))) if drawn else ""


def _dialog(row: Row) -> screen.Dialog | None:
    """The row's own, if its pane is on this machine and still shows it."""
    with suppress(TessError):
        if not row.host and (record := records.by_id(row.id)):
            [look] = observe.many([record])
            return look.dialog if look.dialog_id == row.dialog else None
    return None


def _reply(label: str, verb: str, tone: str = "", asks: str = "", **slots: str | bool) -> dict[str, Any]:
    """`asks` is the question for its text, where the user has to or may give one."""
    return {"label": label, "verb": verb, "tone": tone, "asks": asks, "slots": slots}


def _replies(row: Row) -> list[dict[str, Any]]:
    if row.dialog and row.needs in (Need.APPROVAL, Need.ANSWER):
        return [reply | {"slots": reply["slots"] | {"dialog": row.dialog}} for reply in _answers(row)]
    if row.state is State.DIED:
        return [_reply("Reopen", "reopen", "primary", name=row.name)]
    if row.needs is Need.ANSWER:
        return [_reply("Reply…", "tell", "primary", "Your answer")]
    if row.needs in (Need.SIGN_IN, Need.LIMIT, Need.CUT_OFF):
        return [_reply("Carry on", "tell", "primary", text="Carry on.")] if row.turns else []
    return [_reply("Send it to the agent", "forward", "primary")]


def _answers(row: Row) -> list[dict[str, Any]]:
    if row.dialog_kind == "question":
        own = approvals.takes_words(row.options)
        return [_reply("Decline", "deny"), *[_reply("Other answer…", "choose", "", "Your answer", verbatim=True)] * own]
    if row.dialog_kind == "menu":
        options = [_reply(shorten(label, 80), "approve", option=str(at)) for at, label in enumerate(row.options, 1)]
        return [*options, _reply("Dismiss", "deny")]
    why = "" if row.dialog_kind == "trust" else "Why not, or what to do instead (optional)"
    always = row.dialog_kind == "approval" and approvals.yes_among(row.options, always=True) is not None
    return [
        _reply("Deny…" if why else "Deny", "deny", "", why),
        *[_reply("Always", "approve", always=True)] * always,
        _reply("Approve", "approve", "primary"),
    ]
