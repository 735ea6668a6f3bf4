"""`undo` and `redo`: what each would do, and doing it."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...base import paths
from ...base.errors import TessError
from ...base.text import count, listed, shorten
from .. import agents
from ..panes import activity, delivery, interrupt, observe
from ..state import State
from ..store import queue, records
from ..store.records import Record
from ..worktrees import changes
from . import checkpoint, history, log, recording, restore, summary, vaults
from .reversal import Reversal
from .summary import Change
from .vaults import Moment, Vaults

WATCH_SECONDS = 0.3
MAX_NAMED = 20  # files, in the note to the agent


@dataclass(frozen=True)
class Outcome:
    session: str
    turns: list[str]
    """Their prompts, the last first."""
    checkouts: list[Change]
    """Only those where something changes or has to be said."""
    cannot: list[str]
    """Commands of those turns whose effects lie outside the checkouts."""
    cautions: list[str]
    through: int
    """The last of those turns."""
    interrupts: bool
    copies: str = ""
    """The folder with the later edits that could not stay."""
    told: str = ""
    """What became of the note to the agent: `delivered`, `queued`, or why it was refused."""

    @property
    def changes_anything(self) -> bool:
        return any(change.changes_anything for change in self.checkouts)


def undo(record: Record, number: int, dry_run: bool, through: int | None = None) -> Outcome:
    """`through` is the last turn of the dry run that was shown. A dialog stays open if there is nothing to undo."""
    if observe.one(record).dialog and not (trial := _undo(record, number, True, through)).changes_anything:
        return replace(trial, interrupts=False)
    return _undo(record, number, dry_run, through)


def _undo(record: Record, number: int, dry_run: bool, through: int | None) -> Outcome:
    def check() -> None:
        if through is not None and history.last(record, number)[0].id != through:
            raise TessError(f"{record.name} has taken another turn since you were asked, so nothing was undone")

    history.last(record, number)
    check()
    with _quiet(record, dry_run) as busy, vaults.opened(record) as opened:
        check()
        now, turns = vaults.look(opened), history.last(record, number)
        turns = history.ended(record, turns, opened, now, busy, keep=not dry_run)
        steps = [(vaults.moment(turn.after), vaults.moment(turn.before)) for turn in turns]
        reversals = _reversals(opened, now, steps)
        ran = list(dict.fromkeys(command for turn in reversed(turns) for command in turn.ran.splitlines()))
        outcome = _outcome(record, turns, reversals, ran, _cautions(record, turns), busy)
        if dry_run or not outcome.changes_anything:
            return outcome
        entry = _entry(record, opened, reversals)
        try:
            outcome = _apply(record, outcome, reversals, "undo", blurred=any(turn.blurred for turn in turns))
        except TessError:
            if vaults.alike(vaults.look(opened), vaults.moment(entry.before)):
                log.drop_undo(entry)
            raise
        log.mark_undone(turns, entry)
        if busy and (stirred := _written_again(reversals)):
            outcome.cautions.append(
                f"a command of that turn still runs, and has written {shorten(listed(stirred), 200)}"
            )
    which = "your last turn" if number == 1 else f"your last {number} turns"
    return _told(record, outcome, f"the user has undone {which}", "Do not do that work again unless you are asked to.")


def redo(record: Record, dry_run: bool) -> Outcome:
    def last() -> log.Undo:
        if entry := log.last_undo(record):
            return entry
        raise TessError(f"nothing of {record.name} is undone, so there is nothing to redo")

    last()
    with _quiet(record, dry_run) as busy, vaults.opened(record) as opened:
        entry = last()
        steps = [(vaults.moment(entry.after), vaults.moment(entry.before))]
        reversals = _reversals(opened, vaults.look(opened), steps)
        outcome = _outcome(record, log.undone_by(entry), reversals, [], [], busy)
        if dry_run:
            return outcome
        outcome = _apply(record, outcome, reversals, "redo")
        log.drop_undo(entry)
    return _told(record, outcome, "the user has brought back the work that was undone", "")


def _entry(record: Record, opened: Vaults, reversals: dict[str, Reversal]) -> log.Undo:
    """What `redo` needs. An undo that was cut short has stored it already, from before it changed anything."""
    targets, last = {key: each.target for key, each in reversals.items()}, log.last_undo(record)
    if last and not log.undone_by(last) and vaults.alike(vaults.moment(last.after), targets):
        return last
    now = {key: checkpoint.with_exact(each.vault, each.now, summary.paths(each)) for key, each in reversals.items()}
    return log.add_undo(record, vaults.keep(opened, now), vaults.keep(opened, targets))


@contextmanager
def _quiet(record: Record, dry_run: bool) -> Iterator[bool]:
    """Its turn is ended, and no message starts another meanwhile. Gives whether it was in one."""
    look, *others = observe.many([record, *_neighbours(record)])
    if working := [other.record.name for other in others if _is_in_turn(other) and _converses(other.record)]:
        wait = f"wait, or run tess interrupt {working[0]}"
        raise TessError(f"{listed(working)} {'are' if working[1:] else 'is'} at work in the same folder; {wait}")
    busy = not look.starting and _is_in_turn(look)
    if dry_run:
        yield busy
        return
    with queue.steering(record):
        if busy and interrupt.end_work(record) == "delegating":
            raise TessError(f"{record.name}'s sub-agents did not stop; wait for them, or run tess kill")
        if busy:
            recording.close(record)
        yield busy


def _written_again(reversals: dict[str, Reversal]) -> list[str]:
    """An agent may leave a command running when its turn is interrupted."""
    time.sleep(WATCH_SECONDS)
    now = (Reversal(each.vault, checkpoint.take(each.vault), each.target) for each in reversals.values())
    return sorted(path for each in now for path in summary.paths(each))


def _is_in_turn(look: observe.Look) -> bool:
    return look.busy or bool(look.dialog and look.record.reported.in_turn)


def _converses(record: Record) -> bool:
    return agents.get(record.agent).converses


def _neighbours(record: Record) -> list[Record]:
    tops = {checkout.top for checkout in vaults.checkouts(record).values()}
    others = (other for other in records.open_sessions() if other.id != record.id)
    return [other for other in others if any(each.top in tops for each in vaults.checkouts(other).values())]


def _reversals(opened: Vaults, now: Moment, steps: Sequence[tuple[Moment, Moment]]) -> dict[str, Reversal]:
    reversals = {key: Reversal(vault, now[key], now[key]) for key, vault in opened.items()}
    for start, end in steps:
        for key in reversals.keys() & start.keys() & end.keys():
            reversals[key].carry(start[key], end[key])
    return reversals


def _outcome(
    record: Record,
    turns: Sequence[log.Turn],
    reversals: dict[str, Reversal],
    ran: list[str],
    cautions: list[str],
    busy: bool,
) -> Outcome:
    found = filter(None, map(summary.of, reversals.values()))
    prompts = [turn.prompt for turn in turns if not turn.aside]
    return Outcome(record.name, prompts, list(found), ran, cautions, turns[0].id if turns else 0, busy)


def _cautions(record: Record, turns: Sequence[log.Turn]) -> list[str]:
    written = [turn for turn in turns if turn.before]
    mixed = [
        other.name
        for other in _neighbours(record)
        if any(log.wrote_between(other, turn.began, turn.ended or time.time()) for turn in written)
    ]
    cautions = [f"{listed(mixed)} worked here at the same time, and those changes go back too"] if mixed else []
    blurred = any(turn.blurred for turn in written)
    return cautions + ["the end of a turn went unreported, so edits made just after it may go back too"] * blurred


def _apply(
    record: Record, outcome: Outcome, reversals: dict[str, Reversal], verb: str, blurred: bool = False
) -> Outcome:
    """What may be the user's, and cannot stay, is first copied to where tess never deletes anything."""
    folder = paths.state_dir() / "set-aside" / f"{record.name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    for reversal in reversals.values():
        top = reversal.vault.checkout.top
        if doubtful := reversal.overwritten | (summary.paths(reversal) if blurred else set()):
            place = paths.private(folder) / (top.name if len(reversals) > 1 else "")
            restore.copy_aside(top, doubtful, place)
            restore.copy_passed_over(reversal, place)
    for reversal in reversals.values():
        restore.apply(reversal, f"tess {verb}")
    changes.expire(record.dir)
    return replace(outcome, copies=str(folder) if folder.is_dir() else "")


def _told(record: Record, outcome: Outcome, what: str, advice: str) -> Outcome:
    if not outcome.changes_anything:
        return outcome
    files = [
        shorten(os.path.relpath(Path(change.dir, file.path), record.dir), 120)
        for change in outcome.checkouts
        for file in change.files
    ]
    named = ", ".join(files[:MAX_NAMED]) + (f" and {len(files) - MAX_NAMED} more" if files[MAX_NAMED:] else "")
    removed, restored = (sum(len(getattr(c, kind)) for c in outcome.checkouts) for kind in ("removed", "restored"))
    facts = [f"these files changed on disk: {named}"] * bool(files)
    facts += [f"the branch has {count(removed, 'commit')} less"] * bool(removed)
    facts += [f"the branch has {count(restored, 'commit')} more"] * bool(restored)
    parts = (activity.NOTICE, "; ".join([what, *facts]) + ".", advice, "Change nothing now, and reply only with OK.")
    note = " ".join(filter(None, parts))
    if observe.one(record).state is State.DIED:
        queue.add(record, note)
        return replace(outcome, told="queued")
    receipt = delivery.tell(record, note)
    return replace(outcome, told=receipt.reason if receipt.outcome == "refused" else receipt.outcome)
