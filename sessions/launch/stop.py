"""Ending, closing and renaming sessions. None of this touches a worktree."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Sequence

from ...base.errors import TessError
from .. import agents, store
from ..agents.base import copies
from ..panes import observe
from ..previews import panes as previews
from ..reserved import LAUNCH_VARIABLE
from ..store import records
from ..store.records import Record
from ..system import processes, tmux
from ..turns import conversation
from . import naming, with_browser


def stop(fleet: Sequence[Record]) -> None:
    """End their agents, with all that those started, and close their panes."""
    fleet = [records.fresh(record) for record in fleet]
    panes = [(record, pane) for record, pane in zip(fleet, observe.panes_of(fleet), strict=True) if pane]
    launches = {record.launch.mark for record in fleet if record.launch.mark}
    if os.environ.get(LAUNCH_VARIABLE) in launches and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # run from inside the session, tess must outlive its pane
    for record in fleet:
        records.update_launch(records.update(record, stopped=True), starting=0)
    daemons = [words for record in fleet if (words := agents.get(record.agent).daemon)]
    roots = [pane.pid for _, pane in panes if not pane.dead]
    left = processes.end(roots, launches, daemons, _own_folders(fleet)) if launches else []
    for socket in {record.launch.socket for record, _ in panes}:
        tmux.close(socket, [pane.id for record, pane in panes if record.launch.socket == socket])
    for record in fleet:
        with_browser.end(record)
        conversation.keep(record)
        copies.carry_back(record.folder)
        previews.end(record)
    if left:
        raise TessError(f"process {left[0]} would not end; end it by hand and try again")


def _own_folders(fleet: Sequence[Record]) -> dict[str, float]:
    """Their worktrees, if no other session is still at work there."""
    busy = {record.feature.lower() for record in records.open_sessions() if not record.stopped}
    alone = (record for record in fleet if record.feature and record.feature.lower() not in busy)
    return {os.path.realpath(record.dir): record.launch.launched for record in alone if record.launch.launched}


def close(fleet: Sequence[Record]) -> None:
    """Stop them and take them out of the fleet. What a relaunch needs is kept."""
    stop(fleet)
    for record in fleet:
        records.update(record, closed=records.fresh(record).closed or time.time())
        shutil.rmtree(record.folder, ignore_errors=True)


def forget(record: Record) -> None:
    if not record.closed:
        stop([record])
    records.delete(record)
    shutil.rmtree(record.folder, ignore_errors=True)


def settle(name: str) -> bool:
    """Finish or undo a spawn whose tess was killed. True if the session stays."""
    record = next((record for record in records.answering_to(name) if record.name == name), None)
    if record is None or not record.launch.starting:
        return record is not None
    from . import start

    try:
        record = start.verify(start.recover_pane(record))
    except TessError:
        if not records.fresh(record).reported.turns:  # one that took its task may have work to show
            forget(record)
            return False
    records.update_launch(record, starting=0)
    return True


def rename(record: Record, name: str) -> Record:
    """Its worktree and branch keep their names, and it still answers to its feature."""
    naming.check(name)
    with store.transaction():
        if any(other.id != record.id for other in records.answering_to(name)):
            raise TessError(f"there is already a session called {name}; choose another name")
        store.db().execute("UPDATE spend SET name = ? WHERE session = ?", (name, record.id))
        record = records.update(record, name=name)
    pane = observe.one(record).pane
    if pane and pane.session.endswith(naming.in_tmux(record._replace(name=""))):  # not one of the user's own
        tmux.rename(record.launch.socket, record.launch.pane, naming.in_tmux(record))
    return record
