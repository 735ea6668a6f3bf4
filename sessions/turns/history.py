"""A session's last turns, and what they changed."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from ...base.errors import TessError
from ...base.text import count
from .. import agents
from ..panes import observe
from ..state import State
from ..store.records import Record
from ..system.git import work
from ..system.git.vault import Vault
from ..worktrees.diff import Diff
from . import log, summary, vaults
from .checkpoint import Checkpoint
from .log import Turn
from .reversal import changes, with_entries
from .vaults import Moment, Vaults

SETTLE_SECONDS = 1  # a tool that was interrupted may write for this long


def last(record: Record, number: int) -> list[Turn]:
    """That many of the user's turns that are not undone, the last first, with any of tess's own between them."""
    if not agents.get(record.agent).hooks.hooked:
        raise TessError(f"{record.agent} does not report its turns, so tess has no checkpoints of {record.name}")
    if not vaults.checkouts(record):
        raise TessError(f"{record.name} works in {record.dir}, which is not a git checkout, so it has no checkpoints")
    turns, counted = [], 0
    for turn in log.standing(record):
        if counted < number and (turn.before or turn.trouble or not turn.aside):
            turns.append(turn)
            counted += not turn.aside or _wrote(turn)
    if not counted and log.last_undo(record):
        raise TessError(f"{record.name}'s turns are undone; tess redo {record.name} brings back the last undo's work")
    if counted < number:
        has = f"only {count(counted, 'turn')}" if counted else "no turn"
        raise TessError(f"{record.name} has {has} with a checkpoint left")
    if trouble := next((turn.trouble for turn in turns if turn.trouble), ""):
        raise TessError(f"no checkpoint could be taken before that turn of {record.name}: {trouble}")
    return turns


def last_to_write(record: Record) -> int:
    """How many turns back the last change lies; 0 if there is none."""
    counted = [turn for turn in log.standing(record) if not turn.aside or _wrote(turn)]
    return next((at for at, turn in enumerate(counted, 1) if _wrote(turn)), 0)


def ended(record: Record, turns: Sequence[Turn], opened: Vaults, now: Moment, busy: bool, keep: bool) -> list[Turn]:
    """Each with a checkpoint of its end, which no hook marks after a crash or, in some agents, after Esc."""
    import json

    if not any(turn.is_open for turn in turns):
        return list(turns)
    stopped = 0 if busy else _stopped_at(record)
    done = []
    for turn in turns:
        if turn.is_open:
            before = vaults.moment(turn.before)
            end = {key: _until(opened, key, before.get(key, each), each, stopped) for key, each in now.items()}
            after = vaults.keep(opened, end) if keep else json.dumps(end)
            turn = turn._replace(after=after, ended=stopped or time.time(), blurred=not busy)  # noqa: PLW2901
            if keep:
                log.update(turn, after=turn.after, ended=turn.ended, blurred=turn.blurred)
        done.append(turn)
    return done


def diffs(record: Record, patch: bool) -> list[Diff]:
    """What its last turn changed, in each checkout that it changed. A turn that is running counts up to now."""
    turns, found = last(record, 1), []
    busy = observe.one(record).state in (State.WORKING, State.BLOCKED)
    with vaults.opened(record) as opened:
        now = vaults.look(opened) if any(turn.is_open for turn in turns) else {}
        turn = ended(record, turns, opened, now, busy, keep=False)[-1]
        before, after = vaults.moment(turn.before), vaults.moment(turn.after)
        for key, vault in opened.items():
            if key in before and key in after:
                top, start, end = vault.checkout.top, before[key], after[key]
                files = work.files(top, start.files, end.files, env=vault.env)
                text = work.patch(top, start.files, end.files, env=vault.env) if patch else ""
                commits = summary.subjects(vault, end.position.head, start.position.head)[::-1]
                loose = [file.path for file in files if file.path in end.exact]
                diff = Diff(
                    top.name,
                    str(top),
                    end.position.branch,
                    "the start of its last turn",
                    commits,
                    0,
                    files,
                    loose,
                    text,
                )
                found += [diff] if files or commits else []
    return found


def writing(record: Record, path: str, most: int) -> list[tuple[Turn, list[str]]]:
    """The last turns that changed a file whose path ends like that, or any file if it is empty, with those files."""
    found: list[tuple[Turn, list[str]]] = []
    if not (turns := [turn for turn in log.standing(record) if turn.before and _wrote(turn)]):
        return found
    busy = observe.one(record).state in (State.WORKING, State.BLOCKED)
    with vaults.opened(record) as opened:
        now = vaults.look(opened) if any(turn.is_open for turn in turns) else {}
        for turn in ended(record, turns, opened, now, busy, keep=False):
            before, after = vaults.moment(turn.before), vaults.moment(turn.after)
            both = opened.keys() & before.keys() & after.keys()
            changed = {each for key in both for each in changes(opened[key], before[key].files, after[key].files)}
            if paths := sorted(each for each in changed if not path or f"/{each}".endswith(f"/{path}")):
                found.append((turn, paths))
            if len(found) == most:
                break
    return found


def _wrote(turn: Turn) -> bool:
    return turn.is_open or not vaults.alike(vaults.moment(turn.before), vaults.moment(turn.after))


def _stopped_at(record: Record) -> float:
    """An agent that lives has written its transcript last when its turn was interrupted."""
    with suppress(OSError):
        if observe.one(record).state is State.IDLE:
            return max(os.stat(record.reported.transcript).st_mtime, record.reported.event_at)
    return 0


def _until(opened: Vaults, key: str, before: Checkpoint, now: Checkpoint, stopped: float) -> Checkpoint:
    """The checkout without the files that were written, and the commits that were made, after its turn stopped."""
    vault, later = opened[key], {}
    for path, (old, _) in changes(vault, before.files, now.files).items() if stopped else ():
        with suppress(OSError):
            if (vault.checkout.top / path).lstat().st_mtime > stopped + SETTLE_SECONDS:
                later[path] = old
    if stopped and not now.position.operation and (head := _head_at(vault, stopped + SETTLE_SECONDS)):
        staged = {path: old for path, (old, _) in changes(vault, before.staged, now.staged).items() if path in later}
        position = before.position._replace(head=head, tip=before.position.tip and head)
        now = now._replace(position=position, staged=with_entries(vault, now.staged, staged))
    return now._replace(files=with_entries(vault, now.files, later), outside=now.outside | dict.fromkeys(later, -1))


def _head_at(vault: Vault, moment: float) -> str:
    """The commit that was checked out then, if another has been since."""
    found = vault.attempt("rev-parse", f"HEAD@{{{int(moment)} +0000}}", "HEAD")
    then, _, now = found.out.strip().partition("\n")
    return "" if found.code or then == now else then
