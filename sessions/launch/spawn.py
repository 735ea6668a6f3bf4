"""Spawning sessions. A spawn ends with an agent that has its task, or leaves nothing behind."""

import json
import os
import re
import sqlite3
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ...base.errors import TessError, UsageError, explain
from ...base.text import listed, shorten
from ...base.user import User
from ...personal import todos
from .. import agents, store
from ..agents.base.agent import Ability, Agent
from ..fleet import snapshot
from ..guards import budgets
from ..guards.deploys import denied
from ..guards.sandbox.setup import FOR_A_REVIEWER
from ..panes import observe, typist
from ..rights import bounds, callers
from ..row import Row
from ..spec import Spec
from ..state import State
from ..store import lineage, records
from ..store.records import Guards, Launch, Options, Record, Reported
from ..worktrees import project_hooks
from ..worktrees.feature import Feature
from ..worktrees.setup import installs
from . import naming, roles, start, stop, with_browser, workplace

MAX_SIDE_BY_SIDE = 16
_FLAGS: tuple[Ability, ...] = ("model", "effort", "auto", "readonly", "budget", "mcp")


def check(spec: Spec, also_taken: Sequence[str] = ()) -> Spec:
    """The spec with its name, feature and agent filled in, if it can be launched. Changes nothing."""
    agent = agents.require(spec.agent.lower() or agents.default())
    spec = replace(spec, agent=agent.name, effort=spec.effort.lower(), task=_task(spec.task))
    spec = _in_role(agent, spec) if spec.role else spec
    if parent := (caller := callers.confined()) and caller.agent:
        spec = bounds.inherited(parent, spec)
    spec = with_browser.checked(agent, spec) if spec.browser else spec
    _check_flags(agent, spec)
    if not agent.installed():
        raise TessError(f"{agent.program} is not installed, or not on the PATH; install it or name another agent")
    name = spec.name or naming.from_task(spec, agent.name, also_taken)
    naming.check(name)
    if name in also_taken or ((namesake := _namesake(name)) and observe.one(namesake).state is not State.DIED):
        raise TessError(f"there is already a session called {name}; choose another name, or run tess tell {name}")
    spec = replace(spec, name=name, feature=spec.feature or name)
    if parent and not spec.parent:  # once, before the sessions of one team start to take up room
        bounds.check_room(parent, spec, len(also_taken))
    return replace(spec, parent=parent.id) if parent else spec


def one(user: User, spec: Spec) -> Row:
    """The row is blocked, with no turn taken, when a start-up dialog holds the agent."""
    spec = check(spec)
    project = workplace.plan(spec.feature, spec.repos, spec.base, spec.cwd).project
    facts = {"name": spec.name, "task": spec.task, "agent": spec.agent}
    project_hooks.run(user, "before_session_create", project, **facts)
    with workplace.for_session(user, spec.name, spec.feature, spec.repos, spec.base, spec.cwd) as feature:
        record = enrol(user, spec, feature)
    project_hooks.run(
        user,
        "after_session_create",
        project,
        **facts,
        pane=record.launch.pane,
        worktree=feature.root,
        branch=record.branch,
    )
    return snapshot.row_of(record)


def several(user: User, specs: Sequence[Spec]) -> list[Row | TessError]:
    """Side by side. One that fails does not stop the others."""

    def attempt(spec: Spec | TessError) -> Row | TessError:
        try:
            return spec if isinstance(spec, TessError) else one(user, spec)
        except Exception as error:
            return explain(error)

    checked: list[Spec | TessError] = []
    for spec in specs:
        try:
            checked.append(check(spec, [other.name for other in checked if isinstance(other, Spec)]))
        except TessError as error:
            checked.append(error)
    with ThreadPoolExecutor(MAX_SIDE_BY_SIDE) as pool:
        return list(pool.map(attempt, checked))


def enrol(user: User, spec: Spec, feature: Feature, conversation: str = "") -> Record:
    """Store a session and start its agent, on its task or in a past conversation. A dead namesake makes way."""
    record = _record(spec, feature, _preamble(user, spec, feature))._replace(reported=Reported(conversation))
    if (namesake := _namesake(spec.name)) and observe.one(namesake).state is State.DIED:
        stop.close([namesake])
    try:
        with store.transaction():
            records.add(record)
            if spec.parent:
                lineage.add(record.id, spec.parent)
    except sqlite3.IntegrityError:
        raise TessError(f"there is already a session called {spec.name}; choose another name") from None
    try:
        return start.run(user, record, "" if conversation else roles.prompt(spec.role, spec.task))
    except BaseException:
        stop.forget(record)
        if namesake:
            records.update(namesake, closed=0)
        raise


def _preamble(user: User, spec: Spec, feature: Feature) -> str:
    reviews = spec.readonly and agents.get(spec.agent).confinement.way
    parts = [
        spec.preamble,
        with_browser.BRIEF * spec.browser,
        FOR_A_REVIEWER if reviews else installs.briefing(feature),
    ]
    try:
        parts.append(todos.briefing(feature.project.name))
    except (TessError, OSError) as error:
        user.show(f"{spec.name} starts without your todos: {explain(error)}")
    return "\n\n".join(filter(None, parts))


def _namesake(name: str) -> Record | None:
    return next((record for record in records.answering_to(name) if record.name == name), None)


def _task(task: str) -> str:
    """On a command line a task needs no cleaning, so it keeps its exact bytes."""
    if not typist.as_text(task).strip():
        return ""
    if "\0" in task or task != records.storable(task):
        raise TessError("the task is not text; save it as UTF-8")
    return task


def _in_role(agent: Agent, spec: Spec) -> Spec:
    role = spec.role.lower()
    roles.text(role)
    if not agent.converses:
        raise UsageError(f"a {agent.name} takes no role; leave it out or name an agent")
    if role in roles.READ_ONLY and spec.auto:
        raise UsageError(f"the role {role} is read-only, which --auto contradicts; leave one out")
    return replace(spec, role=role, readonly=spec.readonly or role in roles.READ_ONLY)


def _check_flags(agent: Agent, spec: Spec) -> None:
    if spec.readonly and spec.auto:
        raise UsageError("--readonly and --auto contradict each other; pass one of them")
    if not (agent.asks or spec.auto or spec.readonly):
        ways = listed([f"--{flag}" for flag in ("auto", "readonly") if flag in agent.abilities], "or")
        raise TessError(f"{agent.name} never asks before it acts; pass {ways}, or name another agent")
    for flag in _FLAGS:
        given = spec.budget is not None if flag == "budget" else getattr(spec, flag)
        if given and flag not in agent.abilities:
            raise TessError(f"tess cannot enforce --{flag} on {agent.name}; leave it out or name another agent")
    if spec.effort and agent.efforts and spec.effort not in agent.efforts:
        raise UsageError(
            f'{agent.name} takes the effort {listed(agent.efforts, "or")}, not "{shorten(spec.effort, 40)}"'
        )
    if spec.model and not re.fullmatch(r"\w[\w.:/@\[\]-]{0,200}", spec.model):
        raise UsageError(f'"{shorten(spec.model, 40)}" is not a model\'s name; give it as {agent.name} spells it')
    if spec.budget is not None:
        budgets.check_budget(agent, spec.budget, Record(agent=agent.name, options=Options(spec.model)))


def _record(spec: Spec, feature: Feature, preamble: str) -> Record:
    extras = {"env": dict(spec.env), "mcp": {name: list(argv) for name, argv in spec.mcp.items()}}
    guarded = agents.get(spec.agent).converses and not spec.can_deploy
    return Record(
        id=os.urandom(6).hex(),
        name=spec.name,
        agent=spec.agent,
        task=spec.task,
        dir=str(feature.dir),
        branch=feature.branch,
        feature=feature.name,
        project=str(feature.project),
        tag=records.storable(spec.tag),
        owner=spec.owner,
        created=time.time(),
        options=Options(spec.model, spec.effort, preamble, json.dumps(extras), spec.role),
        guards=Guards(spec.auto, spec.readonly, "\n".join(denied.commands()) if guarded else "", spec.budget),
        launch=Launch(starting=os.getpid()),
    )
