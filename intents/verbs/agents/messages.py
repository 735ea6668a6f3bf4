"""Messages to agents: sending them, interrupting with one, and taking one back."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Span, columns, done, failed
from ....base.errors import TessError, UsageError
from ....base.offer import Offer
from ....base.text import age, count, shorten
from ....base.user import User
from ....sessions.reserved import ALL
from ...render import receipts
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import AnySession, Arg, Session, SessionOrAll, Timeout

if TYPE_CHECKING:
    from ....sessions.panes.delivery import Receipt
    from ....sessions.panes.interrupt import Interruption
    from ....sessions.panes.withdrawal import Waiting, Withdrawal

Message = Annotated[str, Arg("the message; it may come on standard input", "text", label="MESSAGE")]
MAX_SIDE_BY_SIDE = 8


@verb(
    "tell",
    "send a message to a running agent",
    Risk.CHANGE,
    "sessions",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST,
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

    hearers = records.open_sessions() if session == ALL else records.matching(session)
    if session == ALL or hearers[1:]:
        alive = (look.record for look in snapshot.looks(hearers) if look.state != "died")
        if not (hearers := [record for record in alive if agents.get(record.agent).converses]):
            raise TessError("no agent is running" + f" in {session}" * (session != ALL))
    message = _message(user, text, f"tell {session}")
    if not hearers[1:]:
        return receipts.of("tell", message, [delivery.reported(hearers[0], delivery.tell(hearers[0], message))])
    with ThreadPoolExecutor(MAX_SIDE_BY_SIDE) as pool:
        sent = pool.map(lambda record: delivery.reported(record, delivery.tell(record, message)), hearers)
        return receipts.of("tell", message, list(sent))


@verb(
    "inject",
    "wait until an agent is free, then send a message",
    Risk.CHANGE,
    "sessions",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST,
    reach=Reach.REPL,
)
def inject(
    user: User,
    session: Session,
    text: Message = "",
    *,
    timeout: Timeout = 180,
    force: Annotated[bool, Arg("do not wait for its turn to end; a dialog is still never typed into")] = False,
    raw: Annotated[
        bool, Arg("type it as it is: an agent's slash command, or a terminal's command", user_only=True)
    ] = False,
) -> "Result[list[Receipt]]":
    from ....sessions.panes import delivery
    from ....sessions.store import records

    record, message = records.get(session), _message(user, text, f"inject {session}")
    receipt = delivery.inject(record, message, timeout, force=force, raw=raw)
    return receipts.of("inject", message, [delivery.reported(record, receipt)])


@verb(
    "interrupt",
    "end an agent's turn and keep the agent; then send the message, if there is one",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "interrupt {session}",
        "stop {session} for a moment",
        "make {session} stop what it is doing",
        "hold {session} there",
        "pause {session}",
        "cut {session} off",
        "interrupt {session} and tell it to {text}",
        "stop {session} and have it {text}",
    ),
)
def interrupt(
    user: User,
    session: SessionOrAll,
    text: Annotated[str, Arg("what it is to do instead", "text", label="MESSAGE")] = "",
) -> "Result[list[Interruption]]":
    from concurrent.futures import ThreadPoolExecutor

    from ....sessions import agents
    from ....sessions.fleet import snapshot
    from ....sessions.panes import interrupt
    from ....sessions.store import records

    if session != ALL:
        return receipts.of_interruptions(text, [interrupt.interrupt(records.get(session), text)])
    busy = (look.record for look in snapshot.looks(records.open_sessions()) if look.busy or look.dialog)
    if not (fleet := [record for record in busy if agents.get(record.agent).converses]):
        raise TessError("no agent is working")
    with ThreadPoolExecutor(MAX_SIDE_BY_SIDE) as pool:
        runs = [pool.submit(interrupt.interrupt, record, text) for record in fleet]
    problems = [str(error) for run in runs if isinstance(error := run.exception(), TessError)]
    ended = [run.result() for run in runs if not isinstance(run.exception(), TessError)]
    return receipts.of_interruptions(text, ended, problems)


@verb(
    "queue",
    "the messages that agents have yet to read",
    Risk.READ,
    "sessions",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "what is queued",
        "what is queued for {session}",
        "which messages are still waiting",
        "show the message queue of {session}",
        "what has {session} not read yet",
        "list the unsent messages",
    ),
)
def queue(user: User, session: AnySession = None) -> "Result[list[Waiting]]":
    import time

    from ....sessions.panes import withdrawal
    from ....sessions.store import records

    one = session if session != ALL else None
    waiting = withdrawal.waiting(fleet := records.matching(one) if one else records.open_sessions())
    if not waiting:
        nothing = f"no message waits{f' for {one}' if one else ''}"
        if last := withdrawal.last_sent(fleet):
            to, sent = last
            when = age(time.time() - sent.staged)
            nothing += f'; the last, "{shorten(sent.text, 60)}" for {to.name}, was {sent.stage} {when} ago'
        return Result([], [nothing], f"N{nothing[1:]}.", about=one)
    lines = columns(
        (
            Span(message.session, "bold"),
            Span(age(time.time() - message.since), "dim"),
            Span(shorten(message.text, 100)),
            Span("" if message.withdrawable else "already with the agent", "dim"),
        )
        for message in waiting
    )
    first = " ".join(f"For {message.session}: {shorten(message.text, 80)}." for message in waiting[:3])
    about = waiting[0].session if len({message.session for message in waiting}) == 1 else None
    return Result(waiting, lines, f"{count(len(waiting), 'message')} queued. {first}", about=about)


@verb(
    "unsend",
    "take back the last message that an agent has yet to read",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "unsend the message to {session}",
        "take back what I told {session}",
        "withdraw my last message to {session}",
        "cancel the queued message for {session}",
        "don't send that to {session}",
        "scratch what I said to {session}",
    ),
)
def unsend(user: User, session: Session) -> "Result[Withdrawal]":
    from ....sessions.panes import withdrawal
    from ....sessions.store import records

    tried = withdrawal.unsend(records.get(session))
    name, text = tried.session, shorten(tried.text, 70)
    if tried.outcome == "withdrawn":
        return Result(tried, [done(f"unsend {name}", text)], f"Took it back. {name} will not get it.", about=name)
    offer = Offer("Interrupt it?", "interrupt", {"session": name}) if tried.working else None
    line = failed(f"unsend {name}   too late, as it already has: {text}")
    return Result(tried, [line], f"Too late: {name} already has it.", 1, name, offer=offer)


def _message(user: User, text: str, command: str) -> str:
    if not (message := text or user.piped().removesuffix("\n")).strip():
        raise UsageError(f"there is no message; write tess {command} -- MESSAGE")
    return message
