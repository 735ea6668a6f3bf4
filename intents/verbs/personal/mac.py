"""Messages, calls and the calendar, on macOS."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, columns, done
from ....base.text import age, count, listed, shorten
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun

if TYPE_CHECKING:
    from ....personal.mac.agenda import Event
    from ....personal.mac.calls import Call
    from ....personal.mac.messages import Message
    from ....personal.mac.sending import Receipt

Who = Annotated[str, Arg("a contact, a group, a number or an address", "text", label="NAME")]
Count = Annotated[int, Arg("how many to show")]
WHEN = "%a %d %b %H:%M"
MOST = 100_000


@verb(
    "messages",
    "the latest messages, with everybody or with one person",
    Risk.READ,
    "mac",
    examples=(
        "show my texts",
        "any new texts",
        "read my latest imessages",
        "did anyone text me",
        "show my texts from {who}",
        "any texts from {who}",
        "did {who} text me",
    ),
)
def messages(user: User, who: Who = "", *, n: Count = 20) -> "Result[list[Message]]":
    found = _messages(user, "messages", who, n)
    rows = [
        (Span(f"{m.time:{WHEN}}", "dim"), Span(shorten(_between(m), 40), "accent"), shorten(m.text, 200)) for m in found
    ]
    return Result(found, columns(rows) or ["no messages"], _last_said(found))


@verb(
    "chat",
    "a conversation, whole",
    Risk.READ,
    "mac",
    examples=("show my chat with {who}", "open my text thread with {who}", "read my imessages with {who}"),
)
def chat(user: User, who: Who, *, n: Count = 50) -> "Result[list[Message]]":
    found = _messages(user, "chat", who, n)
    lines: list[Line] = [[Span(f"{m.time:{WHEN}}  ", "dim"), Span(f"{m.sender}: ", "accent"), m.text] for m in found]
    return Result(found, lines or ["no messages"], _last_said(found))


@verb(
    "calls",
    "the latest calls",
    Risk.READ,
    "mac",
    examples=("who called me", "show my recent calls", "any missed calls", "did I miss a call", "show my call history"),
)
def calls(user: User, *, n: Count = 20) -> "Result[list[Call]]":
    _require_macos("calls")
    from ....personal.mac import calls

    found = calls.latest(min(n, MOST))
    rows = [
        (Span(f"{call.time:{WHEN}}", "dim"), call.who, call.direction, age(call.seconds) if call.seconds else "")
        for call in found
    ]
    spoken = f"The last call was {found[0].direction}, with {found[0].who}." if found else "There are no calls."
    return Result(found, columns(rows) or ["no calls"], spoken)


@verb(
    "calendar",
    "what is on the calendar",
    Risk.READ,
    "mac",
    examples=(
        "what's on my calendar",
        "what's on my calendar {days}",
        "what is on my calendar {days}",
        "what's on my calendar for the next {days} days",
        "show my calendar",
        "show my calendar for {days}",
        "what meetings do I have {days}",
        "do I have any meetings {days}",
        "what's my schedule {days}",
    ),
)
def calendar(
    user: User, days: Annotated[str, Arg("a number of days, today, tomorrow, a weekday or next week", "text")] = "7"
) -> "Result[list[Event]]":
    _require_macos("calendar")
    from ....personal.mac import agenda

    found = agenda.events(days)
    rows = [
        (
            f"{e.start:%a %d %b}",
            "all day" if e.all_day else f"{e.start:%H:%M}",
            shorten(e.title, 80),
            Span(e.calendar, "dim"),
        )
        for e in found
    ]
    first = listed(event.title + ("" if event.all_day else f" at {event.start:%H:%M}") for event in found[:3])
    spoken = f"{count(len(found), 'event')}: {first}." if found else "Nothing is on."
    return Result(found, columns(rows) or ["nothing is on"], spoken)


@verb(
    "send",
    "send an iMessage, after showing it",
    Risk.HIGH,
    "mac",
    traits=Trait.ALWAYS_ASKS | Trait.FINDS_TARGETS,
    examples=(
        "text {name} that {text}",
        "text {name} saying {text}",
        "send {name} a text saying {text}",
        "send a text to {name} saying {text}",
        "send an imessage to {name} saying {text}",
    ),
)
def send(
    user: User,
    name: Annotated[str, Arg("a contact, a number or an address", "title")],
    text: Annotated[str, Arg("the message", "text")] = "",
    *,
    dry_run: DryRun = False,
) -> "Result[Receipt]":
    _require_macos("send")
    from ....personal.mac import sending

    message = sending.address(user, name, text or user.piped())
    if dry_run:
        whom = f"{message.name} ({message.handle})"
        lines: list[Line] = [[Span("to    ", "dim"), whom], [Span("text  ", "dim"), message.text]]
        stakes = Stakes(f'send "{message.text}" to {whom}', {"name": message.handle, "text": message.text})
        return Result(sending.Receipt(message.name, message.handle, False), lines, "Nothing was sent.", stakes=stakes)
    receipt = sending.send(message)
    if receipt.sent:
        return Result(receipt, [done(f"send {receipt.name}", receipt.handle)], f"Sent to {receipt.name}.")
    unsure = f"Messages has the text for {receipt.name}, but has not sent it yet."
    return Result(receipt, [Span(unsure, "warn")], unsure, code=3)


def _require_macos(command: str) -> None:
    from ....personal.mac import library

    library.require_macos(command)


def _messages(user: User, command: str, who: str, n: int) -> "list[Message]":
    _require_macos(command)
    from ....personal.mac import messages

    return messages.latest(user, who, min(n, MOST))


def _between(message: "Message") -> str:
    return message.sender if message.sender == message.chat else f"{message.sender} → {message.chat}"


def _last_said(found: "list[Message]") -> str:
    if not found:
        return "There are no messages."
    return f"{'You' if found[-1].sender == 'me' else found[-1].sender} wrote: {shorten(found[-1].text, 160)}"
