"""One call by a client: checked, then run or put to the user, and given a receipt."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ....base.display import Line, Span, columns, failed
from ....base.errors import TessError, explain
from ....base.text import count
from ....base.user import Choice
from ....sessions.fleet import snapshot
from ....sessions.rights import allowances, callers, receipts
from ....sessions.rights.callers import Caller
from ....sessions.rights.identities import Task
from ....sessions.rights.receipts import Receipt
from ....sessions.store import records
from ....sessions.store.records import Record
from ... import table
from ...plan.plan import ALL, target
from ...table import Risk
from ...table.result import Result
from ...table.step import Step
from . import limits, offer, requests

PENDING = 5  # the exit status of a call that waits for the user
WAIT_SECONDS, MAX_WAIT_SECONDS = 50, 600


@dataclass(frozen=True)
class Reply:
    result: Result[Any]
    receipt: Receipt | None = None


class Client:
    """A User who can answer nothing. What it is shown goes into the reply."""

    agreed = interactive = False

    def __init__(self) -> None:
        self.shown: list[Line] = []

    def show(self, *lines: Line) -> None:
        self.shown += lines

    def stream(self, text: str) -> None:
        self.shown.append(text)

    def confirm(self, question: str, flag: str = "") -> NoReturn:
        raise TessError(f"{question} Only the user can answer that, at their own terminal")

    def choose(self, question: str, options: Sequence[str]) -> NoReturn:
        self.confirm(question)

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> None:
        return None

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        raise TessError("that needs the user's own terminal")


def run(caller: Caller, step: Step) -> Reply:
    """Raises only for a call that leaves no receipt: a reading one, or one without a task."""
    task, verb = caller.task(), table.verbs()[step.verb]
    if task is None:
        return Reply(_unbound(caller, step))
    if verb.risk is Risk.READ or step.slots.get("dry_run"):
        return Reply(_read(caller, task, _own(task, step)))
    action = requests.describe(step)
    try:
        step = _own(task, step)
        sessions = limits.sessions_of(task, step)
        if limits.needs_yes(task, step, sessions):
            return _pending(requests.ask(task, step, sessions))
    except TessError as error:
        return _failure(error, receipts.add(task.name, action, "refused", str(error)))
    return _change(task, step, sessions, receipts.add(task.name, requests.describe(step), "running"))


def from_shell(caller: Caller, step: Step) -> Result[Any]:
    """A command typed inside a task's session. It runs where the session does, and `--yes` answers nothing."""
    if caller.session and caller.digest:
        os.chdir(caller.session.dir)
    reply = run(caller, step)
    note = [Span(f"receipt {reply.receipt.id}", "dim")] if reply.receipt else []
    return reply.result._replace(screen=[*reply.result.screen, *note])


def _own(task: Task, step: Step) -> Step:
    """The step as this task's, if it is one that a client may ask for."""
    verb = table.verbs()[step.verb]
    if step.verb not in offer.verbs():
        raise TessError(f"only the user can run {verb.command}, and this runs with the rights of {task.name}")
    if step.host:
        raise TessError(f"{task.name} has no rights on other machines; leave out --host")
    slots = {name: value for name, value in step.slots.items() if (name, value) != (offer.TASK_SLOT, task.name)}
    if barred := next((verb.slots[name] for name in slots if name not in offer.slots(verb)), None):
        raise TessError(f"only the user can give {verb.command} its {barred.flag or barred.label}")
    if offer.TASK_SLOT in verb.slots:
        slots[offer.TASK_SLOT] = task.name
    if "timeout" in verb.slots:
        slots["timeout"] = min(slots.get("timeout", WAIT_SECONDS), MAX_WAIT_SECONDS)
    step = step._replace(slots=slots)
    return limits.spawning(task, step) if step.verb == limits.SPAWN else step


def _unbound(caller: Caller, step: Step) -> Result[Any]:
    if step != Step(offer.LISTING, {}):
        who = f"{caller.session.name}, which a task started," if caller.session else "a client without a token"
        raise TessError(f"{who} can list the sessions with {offer.LISTING}, and do nothing else")
    rows = [row for row in snapshot.take() if not row.is_request]
    listing = [{"name": row.name, "agent": row.agent, "state": row.state} for row in rows]
    return Result(listing, columns(tuple(entry.values()) for entry in listing), f"{count(len(rows), 'session')}.")


def _read(caller: Caller, task: Task, step: Step) -> Result[Any]:
    limits.sessions_of(task, step)
    seen = callers.reach(task)
    with records.only(seen) if table.verbs()[step.verb].risk is Risk.READ or target(step) == ALL else nullcontext():
        result = _handle(step)
    if "timeout" in step.slots:  # rights may have ended while it waited
        caller.task()
        if seen.keys() - callers.reach(task).keys() and target(step) in (None, ALL):
            raise TessError(f"{task.name}'s sessions changed while it waited; ask again")
        limits.sessions_of(task, step)
    return result


def _change(task: Task, step: Step, sessions: list[Record], receipt: Receipt) -> Reply:
    within: AbstractContextManager[None] = nullcontext()
    if step.verb == limits.SPAWN:
        within = allowances.giving(task, step.slots.get("budget"), step.slots["name"])
    elif target(step) == ALL:
        own = table.verbs()[step.verb].risk is Risk.APPROVAL  # on a lease, that is the user's to give
        within = records.only([record.id for record in sessions if record.owner == task.name or not own])
    try:
        with within:
            result = _handle(step)
    except Exception as error:
        failure = explain(error)
        return _failure(failure, receipts.move(receipt, "failed", str(failure)))
    return Reply(result, receipts.move(receipt, "failed" if result.code == 1 else "done", result.spoken))


def _handle(step: Step) -> Result[Any]:
    """Not `Step.run`, which also reaches other machines and finishes the user's interrupted work."""
    client = Client()
    result = table.verbs()[step.verb].handler(client, **step.slots)
    return result._replace(screen=[*client.shown, *result.screen])


def _pending(receipt: Receipt) -> Reply:
    said = f"Nothing was done yet: {receipt.action} waits for the user's yes, as {receipt.name}."
    return Reply(Result({"pending": receipt.id}, [said], said, PENDING), receipt)


def _failure(error: TessError, receipt: Receipt | None) -> Reply:
    return Reply(Result(None, [failed(str(error))], str(error), error.code), receipt)
