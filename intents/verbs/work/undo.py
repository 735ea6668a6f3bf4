"""Taking an agent's turns back, and bringing them back again."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, done
from ....base.errors import UsageError
from ....base.offer import Offer
from ....base.user import User
from ...render import undos
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun, Session

if TYPE_CHECKING:
    from ....sessions.turns.undo import Outcome

_TOLD = {"delivered": "{} was told", "queued": "the note to {} is queued"}


@verb(
    "undo",
    "take back what a session's last turn changed",
    Risk.HIGH,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_WORK | Trait.ALWAYS_ASKS | Trait.FINDS_TARGETS,
    reach=Reach.ALL,
    examples=(
        "undo the last turn of {session}",
        "undo what {session} just did",
        "roll back {session}'s last change",
        "revert the last thing {session} did",
        "take back {session}'s last turn",
        "rewind {session} by {turns} turns",
        "undo the last {turns} turns of {session}",
        "put {session} back to before that",
    ),
)
def undo(
    user: User,
    session: Session,
    *,
    turns: Annotated[int, Arg("how many turns", label="N")] = 1,
    dry_run: DryRun = False,
    through: Annotated[int | None, Arg("undo only if this is still the last turn", hidden=True)] = None,
) -> "Result[Outcome]":
    from ....sessions.store import records
    from ....sessions.turns import history
    from ....sessions.turns import undo as undoing

    if turns < 1:
        raise UsageError("--turns takes a whole number from 1 up")
    record = records.get(session)
    outcome = undoing.undo(record, turns, dry_run, through)
    name, which = record.name, "last turn" if turns == 1 else f"last {turns} turns"
    if not outcome.changes_anything and not (dry_run and outcome.interrupts):
        said = f"{name}'s {which} left nothing to undo."
        back = history.last_to_write(record)
        offer = (
            Offer(f"Undo its last {back} turns?", "undo", {"session": name, "turns": back}) if back > turns else None
        )
        stakes = Stakes(pins={"through": outcome.through}, moot=True)
        return Result(outcome, [said, *undos.warnings(outcome)], said, about=name, offer=offer, stakes=stakes)
    return _result("undo", which, outcome, dry_run, {"through": outcome.through})


@verb(
    "redo",
    "bring back what the last undo took",
    Risk.HIGH,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.FINDS_TARGETS,
    reach=Reach.ALL,
    examples=(
        "redo {session}",
        "redo the turn of {session}",
        "bring back what I undid in {session}",
        "reverse the undo of {session}",
        "restore the undone changes of {session}",
        "put {session}'s changes back again",
    ),
)
def redo(user: User, session: Session, *, dry_run: DryRun = False) -> "Result[Outcome]":
    from ....sessions.store import records
    from ....sessions.turns import undo as undoing

    return _result("redo", "undone work", undoing.redo(records.get(session), dry_run), dry_run, {})


def _result(command: str, which: str, outcome: "Outcome", dry_run: bool, pins: dict[str, int]) -> "Result[Outcome]":
    name, size = outcome.session, "; ".join(filter(None, (undos.size(outcome), undos.lasting(outcome))))
    if dry_run:
        whose = f"interrupt {name} and {command} its" if outcome.interrupts else f"{command} {name}'s"
        action = f"{whose} {which} ({size})"
        screen = [f"would {whose} {which}", *undos.lines(outcome)]
        return Result(outcome, screen, f"That would {action}.", about=name, stakes=Stakes(action, pins))
    told = outcome.told and _TOLD.get(outcome.told, "{} was not told: {}").format(name, outcome.told)
    notes = ("it was interrupted" * outcome.interrupts, told, f"tess redo {name} reverses this" * (command == "undo"))
    lines: list[Line] = [done(f"{command} {name}", undos.size(outcome)), *undos.lines(outcome)]
    lines += [Span(f"  the copies are in {outcome.copies}", "warn")] if outcome.copies else []
    lines.append(Span("  " + "; ".join(filter(None, notes)), "dim"))
    return Result(outcome, lines, f"{command.capitalize()[:2]}did {name}'s {which}: {size}.", about=name)
