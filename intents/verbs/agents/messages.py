"""Messages to agents, and answers to their dialogs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, done, failed
from ....base.errors import TessError, UsageError
from ....base.text import count, shorten
from ....base.user import User
from ....sessions.reserved import ALL
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session, SessionOrAll

if TYPE_CHECKING:
    from ....sessions.panes.approvals import Answer
    from ....sessions.panes.delivery import Receipt
    from ....sessions.store.records import Record

Message = Annotated[str, Arg("the message; it may come on standard input", "text", label="MESSAGE")]
ShownDialog = Annotated[str | None, Arg("answer only if this dialog is still the open one", hidden=True)]
MAX_SIDE_BY_SIDE = 8


@verb(
    "tell",
    "send a message to a running agent",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "tell {session} to {text}",
        "let {session} know that {text}",
        "ask {session} to {text}",
        "remind {session} to {text}",
        "message {session} saying {text}",
        "tell {session} that {text}",
    ),
)
def tell(user: User, session: SessionOrAll, text: Message = "") -> "Result[list[Receipt]]":
    from concurrent.futures import ThreadPoolExecutor

    from ....sessions import agents
    from ....sessions.fleet import snapshot
    from ....sessions.panes import delivery
    from ....sessions.store import records

    if session == ALL:
        alive = (look.record for look in snapshot.looks(records.open_sessions()) if look.state != "died")
        if not (hearers := [record for record in alive if agents.get(record.agent).converses]):
            raise TessError("no agent is running")
    else:
        hearers = [records.get(session)]
    message = _message(user, text, f"tell {session}")
    if not hearers[1:]:
        return _receipts("tell", message, [delivery.tell(hearers[0], message)])
    with ThreadPoolExecutor(MAX_SIDE_BY_SIDE) as pool:
        return _receipts("tell", message, list(pool.map(lambda record: delivery.tell(record, message), hearers)))


@verb(
    "inject",
    "wait until an agent is free, then send a message",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.REPL,
)
def inject(
    user: User,
    session: Session,
    text: Message = "",
    *,
    timeout: Annotated[float, Arg("how long to wait", label="SECONDS")] = 180,
    force: Annotated[bool, Arg("do not wait for its turn to end; a dialog is still never typed into")] = False,
    raw: Annotated[bool, Arg("type it as it is: an agent's slash command, or a terminal's command")] = False,
) -> "Result[list[Receipt]]":
    from ....sessions.panes import delivery
    from ....sessions.store import records

    record, message = records.get(session), _message(user, text, f"inject {session}")
    return _receipts("inject", message, [delivery.inject(record, message, timeout, force=force, raw=raw)])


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
)
def approve(
    user: User,
    session: SessionOrAll,
    *,
    option: Annotated[int | None, Arg("take the option with this number", label="N")] = None,
    dialog: ShownDialog = None,
) -> "Result[list[Answer]]":
    from ....sessions.panes import approvals

    if _is_request(session):
        from ...dispatch.clients import requests

        return requests.approve(user, session)
    if session == ALL and option is not None:
        raise UsageError("--option is for one session's dialog; name the session")
    return _answered(
        "approve", "Approved", session, lambda r, shown: approvals.approve(user, r, option, dialog or shown)
    )


@verb(
    "deny",
    "say no to what an agent asks",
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
    ),
)
def deny(user: User, session: SessionOrAll, *, dialog: ShownDialog = None) -> "Result[list[Answer]]":
    from ....sessions.panes import approvals

    if _is_request(session):
        from ...dispatch.clients import requests

        return requests.deny(session)
    return _answered("deny", "Denied", session, lambda record, shown: approvals.deny(record, dialog or shown))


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
    text: Annotated[str, Arg("an option's number or label, or other words", "text", label="ANSWER")],
    *,
    dialog: ShownDialog = None,
) -> "Result[Answer]":
    from ....sessions.panes import approvals
    from ....sessions.store import records

    answer = approvals.choose(records.get(session), text, dialog)
    line = done(f"choose {answer.session}", shorten(answer.chosen, 80))
    return Result(answer, [line], f"Answered {answer.session}.", about=answer.session)


def _is_request(name: str) -> bool:
    from ....sessions.rights import receipts
    from ....sessions.store import records

    return receipts.number_in(name) is not None and not records.answering_to(name)


def _message(user: User, text: str, command: str) -> str:
    if not (message := text or user.piped().removesuffix("\n")).strip():
        raise UsageError(f"there is no message; write tess {command} -- MESSAGE")
    return message


def _receipts(command: str, message: str, receipts: "Sequence[Receipt]") -> "Result[list[Receipt]]":
    lines: list[Line] = []
    said = []
    for receipt in receipts:
        name, step = receipt.session, f"{command} {receipt.session}"
        if receipt.outcome == "delivered":
            lines.append(done(step, f"delivered: {shorten(message, 70)}"))
            said.append(f"Told {name}.")
        elif receipt.outcome == "queued":
            lines.append(
                [Span("… ", "warn"), step, Span(f"   queued, as {receipt.reason}: {shorten(message, 50)}", "dim")]
            )
            said.append(f"Queued for {name}, as {receipt.reason}.")
        else:
            lines.append(failed(f"{step}   refused: {receipt.reason}"))
            said.append(f"{name} did not get it: {receipt.reason.partition(';')[0]}.")
    outcomes = [receipt.outcome for receipt in receipts]
    if len(receipts) > 2:
        said = [f"{count(outcomes.count(kind), 'message')} {kind}." for kind in dict.fromkeys(outcomes)]
    about = None if receipts[1:] else receipts[0].session
    return Result(list(receipts), lines, " ".join(said), int("refused" in outcomes), about)


def _answered(
    command: str, past: str, session: str, answer: "Callable[[Record, str | None], Answer]"
) -> "Result[list[Answer]]":
    from ....sessions import state
    from ....sessions.fleet import snapshot
    from ....sessions.store import records

    if session != ALL:
        one = answer(records.get(session), None)
        line = done(f"{command} {one.session}", shorten(one.asked, 100))
        return Result([one], [line], f"{past} {one.session}.", about=one.session)
    if not (blocked := [look for look in snapshot.looks(records.open_sessions()) if look.dialog]):
        raise TessError("no session is blocked", state.NOT_BLOCKED)
    answers, lines = [], []
    for look in blocked:
        try:
            answers.append(answer(look.record, look.dialog_id))
            lines.append(done(f"{command} {look.record.name}", shorten(look.detail, 100)))
        except TessError as error:
            lines.append(failed(str(error)))
    return Result(answers, lines, f"{past} {count(len(answers), 'session')}.", int(len(answers) < len(blocked)))
