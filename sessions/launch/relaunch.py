"""Bringing a conversation back: a stored session's, with its guards, or one that tess never ran."""

from dataclasses import replace
from pathlib import Path

from ...base.display import Span
from ...base.errors import TessError
from ...base.files import locked
from ...base.user import User
from .. import agents, store
from ..fleet import progress, snapshot
from ..guards import budgets
from ..panes import observe
from ..reserved import HERE
from ..row import Row
from ..spec import Spec
from ..state import State
from ..store import records
from ..store.records import Record
from ..system import processes, tmux
from ..turns import conversation as kept
from ..turns import log
from ..worktrees import feature as features
from . import naming, spawn, start, stop, workplace


def reopen(user: User, record: Record) -> Row:
    """A session that runs is returned as it is. Its folder must be there."""
    with locked(record.folder.with_suffix(".reopening")):
        record = records.fresh(record)
        cut_short = record.launch.starting and not record.launch.is_being_started
        if cut_short or observe.one(record).state is State.DIED:
            _revive(user, record)
    return snapshot.row_of(record)


def adopt(user: User, agent: str, conversation: str, folder: Path, task: str = "") -> Row:
    """The session that has this conversation, made if need be. No twin is ever started."""
    adapter, record = agents.get(agent), records.holding(agent, conversation)
    if record and observe.one(record).state is not State.DIED:
        return snapshot.row_of(record)
    if pid := adapter.running(conversation):
        return _unmanaged(agent, pid, folder, task)
    if "resume" not in adapter.abilities:
        raise TessError(f"tess cannot resume a conversation of {agent}")
    if record:
        moved = not Path(record.dir).is_dir()
        return reopen(user, records.update(record, dir=str(folder), feature="", branch="") if moved else record)
    home = features.holding(folder)
    spec = Spec(agent=agent, task=records.storable(task[:2000]).replace("\0", ""))
    earlier = records.once_holding(agent, conversation)
    spec = spawn.check(_under_guards_of(earlier, spec) if earlier else spec)
    with workplace.for_session(user, spec.name, HERE, cwd=folder) as here:
        place = replace(home, dir=here.dir) if home and here.dir.is_relative_to(home.dir) else here
        return snapshot.row_of(spawn.enrol(user, spec, place, conversation))


def _under_guards_of(earlier: Record, spec: Spec) -> Spec:
    if over := budgets.over_budget(earlier):
        raise TessError(f"that conversation is {earlier.name}'s, which can spend no more ({over})")
    left = None if earlier.guards.budget is None else earlier.guards.budget - budgets.spent(earlier)
    return replace(spec, readonly=bool(earlier.guards.readonly), budget=left, model=earlier.options.model)


def _revive(user: User, record: Record) -> None:
    agent = agents.get(record.agent)
    if not agent.installed():
        raise TessError(f"{agent.program} is not installed, or not on the PATH; install it to reopen {record.name}")
    if not Path(record.dir).is_dir():
        raise TessError(f"{record.name}'s folder {record.dir} is gone")
    stop.stop([record])  # its dead pane, and whatever outlived it
    kept.restore(record)
    cut_off = progress.was_cut_off(record)
    conversation = record.reported.conversation if agent.can_resume(record) else ""
    if not conversation and record.reported.conversation and (record.reported.turns or log.count(record)):
        user.show(Span(f"{record.agent} no longer has {record.name}'s conversation, so it starts a new one", "warn"))
    with store.transaction():
        taken = record.closed and any(other.name == record.name for other in records.answering_to(record.name))
        name = naming.free(record.name) if taken else record.name
        revived = records.update_reported(records.update(record, name=name, closed=0), conversation=conversation)
    try:
        start.run(user, revived)
    except BaseException:
        (stop.close if record.closed else stop.stop)([revived])
        raise
    if cut_off and not records.fresh(record).reported.turns:
        records.update_reported(record, cut_off=True)


def _unmanaged(agent: str, pid: int, folder: Path, task: str) -> Row:
    family = processes.ancestry(pid)
    pane = next((pane for pane in tmux.survey("").values() if pane.pid in family), None)
    if pane is None:
        raise TessError(f"that conversation is open in another terminal (process {pid}); go on with it there")
    return Row(folder.name, agent, State.WORKING, "running outside tess", task, str(folder), pane=pane.id)
