"""Answers to agents' dialogs."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, done, failed
from ....base.errors import TessError, UsageError
from ....base.text import listed, shorten
from ....base.user import User
from ....sessions.reserved import ALL
from ...render import receipts
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session, SessionOrAll

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ....sessions.panes.approvals import Answer
    from ....sessions.store.records import Record

ShownDialog = Annotated[str | None, Arg("answer only if this dialog is still the open one", hidden=True)]


@verb(
    "approve",
    "say yes, this once, to what an agent asks",
    Risk.APPROVAL,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.ANSWERS,
    reach=Reach.ALL,
    examples=(
        "approve {session}",
        "let {session} go ahead",
        "say yes to {session}",
        "allow {session} to do that",
        "give {session} permission",
    ),
    risk_for=lambda slots: Risk.HIGH if slots.get("always") else None,
)
def approve(
    user: User,
    session: SessionOrAll,
    *,
    option: Annotated[int | None, Arg("take the option with this number", label="N")] = None,
    always: Annotated[bool, Arg("take its option for not asking about this again")] = False,
    dialog: ShownDialog = None,
) -> "Result[list[Answer]]":
    from ....sessions.panes import approvals

    if always and (session == ALL or _is_request(session)):
        raise UsageError("--always is for one agent's dialog; name its session")
    if _is_request(session):
        from ...dispatch.clients import requests

        return requests.approve(user, session)
    if session == ALL and option is not None:
        raise UsageError("--option is for one session's dialog; name the session")

    def answer(record: "Record", shown: str | None) -> "Answer":
        return approvals.approve(user, record, option, dialog or shown, always=always)

    return _answered("approve", "Approved", session, answer, says_choice=always or option is not None)


@verb(
    "deny",
    "say no to what an agent asks; with a reason, it goes on and reads that first",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.ANSWERS,
    reach=Reach.ALL,
    examples=(
        "deny {session}",
        "say no to {session}",
        "don't let {session} do that",
        "reject what {session} is asking",
        "refuse {session}",
        "deny {session} and tell it to {text}",
        "say no to {session} because {text}",
    ),
)
def deny(
    user: User,
    session: SessionOrAll,
    text: Annotated[str, Arg("why not, or what to do instead", "text", label="REASON")] = "",
    *,
    dialog: ShownDialog = None,
) -> "Result[list[Answer]]":
    from ....sessions.panes import approvals

    if _is_request(session):
        from ...dispatch.clients import requests

        return requests.deny(session, text)
    return _answered(
        "deny", "Denied", session, lambda record, shown: approvals.deny(record, dialog or shown, text), text
    )


@verb(
    "choose",
    "answer an agent's question, with an option or your own words",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.ANSWERS,
    reach=Reach.ALL,
    examples=(
        "answer {session} with {text}",
        "choose {text} for {session}",
        "pick {text} for {session}",
        "the answer for {session} is {text}",
        "answer the question from {session} with {text}",
    ),
)
def choose(
    user: User,
    session: Session,
    text: Annotated[str, Arg("an option's label, number or place, or other words", "text", label="ANSWER")],
    *,
    verbatim: Annotated[bool, Arg("send these very words, even if they resemble an option")] = False,
    dialog: ShownDialog = None,
) -> "Result[Answer]":
    from ....sessions.panes import approvals
    from ....sessions.store import records
    from ...language import choices

    def pick(labels: "Sequence[str]", several: bool) -> list[int] | None:
        return None if verbatim else choices.read(text, labels, several)

    answer = approvals.choose(records.get(session), text, pick, dialog)
    line = done(f"choose {answer.session}", shorten(answer.chosen, 80))
    return Result(answer, [line], f"Answered {answer.session}: {shorten(answer.chosen, 80)}.", about=answer.session)


def _is_request(name: str) -> bool:
    from ....sessions.rights import receipts
    from ....sessions.store import records

    return receipts.number_in(name) is not None and not records.answering_to(name)


def _answered(
    command: str,
    past: str,
    session: str,
    answer: "Callable[[Record, str | None], Answer]",
    reason: str = "",
    *,
    says_choice: bool = False,
) -> "Result[list[Answer]]":
    from ....sessions import state
    from ....sessions.fleet import snapshot
    from ....sessions.store import records

    def line(one: "Answer") -> Line:
        return done(
            f"{command} {one.session}", shorten(one.asked, 100) + f" · {shorten(one.chosen, 100)}" * says_choice
        )

    if session != ALL:
        answers = [answer(records.get(session), None)]
        spoken = f"{past} {answers[0].session}{f', with: {shorten(answers[0].chosen, 100)}' * says_choice}."
        result = Result(answers, [line(answers[0])], spoken, about=answers[0].session)
        return receipts.after(result, reason, [one.reason for one in answers])
    if not (blocked := [look for look in snapshot.looks(records.open_sessions()) if look.dialog and not look.halt]):
        raise TessError("no session is blocked", state.NOT_BLOCKED)
    answers, lines, problems = [], [], []
    for look in blocked:
        try:
            answers.append(answer(look.record, look.dialog_id))
            lines.append(line(answers[-1]))
        except TessError as error:
            lines.append(failed(str(error)))
            problems.append(f"{str(error).partition(';')[0]}.")
    spoken = " ".join([f"{past} {listed(one.session for one in answers) or 'nobody'}.", *problems])
    result = Result(answers, lines, spoken, int(bool(problems)))
    return receipts.after(result, reason, [one.reason for one in answers])
