"""What became of messages and interrupts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from ...base.display import Line, Span, done, failed
from ...base.text import count, sentence, shorten
from ..table.result import Result

if TYPE_CHECKING:
    from ...sessions.panes.delivery import Receipt
    from ...sessions.panes.interrupt import Interruption

T = TypeVar("T")
ECHOED_CHARACTERS = 120  # a listener has no other way to know that the words were misheard


def of(command: str, message: str, receipts: "Sequence[Receipt]") -> "Result[list[Receipt]]":
    lines: list[Line] = []
    said, echo = [], sentence(message, ECHOED_CHARACTERS)
    for receipt in receipts:
        name, step = receipt.session, f"{command} {receipt.session}"
        if receipt.outcome == "delivered":
            lines.append(done(step, f"delivered: {shorten(message, 70)}"))
            said.append(f"Told {name}: {echo}")
        elif receipt.outcome == "queued":
            lines.append(
                [Span("… ", "warn"), step, Span(f"   queued, as {receipt.reason}: {shorten(message, 50)}", "dim")]
            )
            said.append(f"Queued for {name}, as {receipt.reason}: {echo}")
        else:
            lines.append(failed(f"{step}   refused: {receipt.reason}"))
            said.append(f"{name} did not get it: {receipt.reason.partition(';')[0]}.")
    outcomes = [receipt.outcome for receipt in receipts]
    if len(receipts) > 2:
        said = [f"{count(outcomes.count(kind), 'message')} {kind}." for kind in dict.fromkeys(outcomes)]
        said += [f"{receipt.session} did not get it." for receipt in receipts if receipt.outcome == "refused"]
    about = None if receipts[1:] else receipts[0].session
    return Result(list(receipts), lines, " ".join(said), int("refused" in outcomes), about)


def after(result: Result[T], message: str, receipts: "Sequence[Receipt | None]") -> Result[T]:
    """A result, and then what became of the message that went with it."""
    if not (sent := [receipt for receipt in receipts if receipt]):
        return result
    told = of("tell", message, sent)
    lines, spoken = [*result.screen, *told.screen], f"{result.spoken} {told.spoken}"
    return result._replace(screen=lines, spoken=spoken, code=result.code or told.code)


def of_interruptions(
    message: str, ended: "Sequence[Interruption]", problems: Sequence[str] = ()
) -> "Result[list[Interruption]]":
    lines: list[Line] = []
    said = []
    for one in ended:
        name, step = one.session, f"interrupt {one.session}"
        if one.outcome == "interrupted":
            lines.append(done(step, "its turn is over"))
            said.append(f"Interrupted {name}.")
        elif one.outcome == "recalled":
            lines.append(done(step, "its turn is over, and its sub-agents are stopped"))
            said.append(f"Interrupted {name} and its sub-agents.")
        elif one.outcome == "idle":
            lines.append(Span(f"{name} was not working, so there was no turn to end", "dim"))
            said.append(f"{name} was not working.")
        else:
            lines.append(
                failed(f"{step}   its own turn is over, but its sub-agents did not stop; tess kill {name} ends them")
            )
            said.append(f"The sub-agents of {name} work on.")
        if one.queued:
            still = f"still gets {count(one.queued, 'queued message')}"
            lines.append(Span(f"    it {still}; tess queue {name} lists what waits", "warn"))
            said.append(f"It {still}.")
    code = int(bool(problems) or any(one.outcome == "delegating" for one in ended))
    about = ended[0].session if len(ended) == 1 else None
    spoken = " ".join([*said, *(f"{problem.partition(';')[0]}." for problem in problems)])
    result = Result(list(ended), [*lines, *map(failed, problems)], spoken, code, about)
    return after(result, message, [one.message for one in ended])
