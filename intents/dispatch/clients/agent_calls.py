"""One call by an agent that tess started. It gets the verbs that are declared fit for agents, within its own guards."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ....base.display import Line
from ....base.errors import TessError
from ....base.text import listed
from ....base.user import User
from ....sessions import agents
from ....sessions.reserved import ALL
from ....sessions.rights import bounds
from ....sessions.store import lineage, records
from ....sessions.store.records import Record
from ... import table
from ...plan.yes import Given, Yes
from ...table import Risk, Trait
from ...table.result import Result
from ...table.step import Step, only_reads, placed, risk, target
from .. import local
from . import is_for_agents
from .calls import Unattended

REVIEWED = {
    "ask": "text parser trailing unnamed",
    "inject": "session text timeout force",
    "kill": "session dry_run",
    "ritual": "ritual text name repo dry_run",
    "spawn": "name text agent file model effort role tag budget auto readonly can_deploy browser repo base join "
    "issue pr owner dry_run",
    "team": "file dry_run parallel",
    "tell": "session text",
    "todo_add": "text project",
    "todo_done": "ids",
}
"""The slots of changing verbs that are known to lift no guard. An agent is refused any other."""


class _Agent(Unattended):
    """It has the caller's input and output. No flag and no terminal of its own answers a question."""

    def __init__(self, user: User) -> None:
        self._user = user

    def show(self, *lines: Line) -> None:
        self._user.show(*lines)

    def stream(self, text: str) -> None:
        self._user.stream(text)

    def piped(self) -> str:
        return self._user.piped()


def run(user: User, agent: Record, step: Step) -> Result[Any]:
    agent, step = records.fresh(agent), placed(step)
    _check(agent, step)
    within: AbstractContextManager[None] = nullcontext()
    if not only_reads(step):
        _take_environment_of(agent)
        if target(step) == ALL:
            within = records.only(_all_in_reach(user, agent, step))
        elif name := target(step):
            for other in records.matching(name):
                if obstacle := _obstacle(agent, step, other):
                    raise TessError(f"{agent.name} cannot {table.verbs()[step.verb].command} {other.name}: {obstacle}")
    with within:  # what was interrupted is the user's to finish
        return local.run(_Agent(user), step, Yes(step, Given.BY_ORDER), recover=False)


def _check(agent: Record, step: Step) -> None:
    verb = table.verbs()[step.verb]
    given = [verb.slots[name] for name, value in step.slots.items() if value != verb.slots[name].default]
    reviewed = verb.slots if verb.risk is Risk.READ else REVIEWED.get(verb.name, "").split()
    barred = next((slot for slot in given if slot.arg.user_only or slot.name not in reviewed), None)
    if not is_for_agents(verb):
        what = f"run {verb.command}"
    elif barred:
        what = f"give {verb.command} its {barred.flag or barred.label}"
    elif step.host is not None:
        what = "reach another machine"
    elif only_reads(step):
        return
    elif agent.closed or agent.stopped:
        raise TessError(f"this runs inside the session {agent.name}, which has ended, so it can change nothing")
    elif agent.guards.readonly and not (verb.session_slot or verb.has(Trait.DELEGATES)):
        raise TessError(f"{agent.name} is read-only, so it cannot run {verb.command}")
    else:
        return
    raise TessError(f"only the user can {what}, and this runs inside the session {agent.name}")


def _obstacle(agent: Record, step: Step, other: Record) -> str:
    if risk(step) is not Risk.CHANGE:
        return "" if other.id in {kin.id for kin in lineage.descendants(agent)} else "only the user can, or its spawner"
    advantage = bounds.advantage(other, agent)
    return advantage and f"it {advantage}, so only the user can"


def _all_in_reach(user: User, agent: Record, step: Step) -> list[str]:
    others = [other for other in records.open_sessions() if other.id != agent.id]
    reached = [other.id for other in others if not _obstacle(agent, step, other)]
    if left := [other.name for other in others if other.id not in reached and agents.get(other.agent).converses]:
        if not reached:
            raise TessError(f"only the user can {table.verbs()[step.verb].command} {listed(left)}")
        user.show(f"left out, as only the user can {table.verbs()[step.verb].command} them: {listed(left)}")
    return reached


def _take_environment_of(agent: Record) -> None:
    """The one that it was started with. With its own, it would choose the settings and programs of what it spawns."""
    from ....sessions.system import processes

    if not (started_with := processes.environment_of(agent.launch.pid)):
        raise TessError(f"tess cannot see {agent.name}'s own process from here, so it can change nothing")
    for name in os.environ.keys() - started_with.keys():
        os.environ.pop(name, None)
    os.environ.update(started_with)
