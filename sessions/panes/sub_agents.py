"""Stopping the sub-agents that work on in the background, by the agent's own keys for that."""

from collections.abc import Callable, Sequence
from functools import partial

from .. import agents
from ..store import queue
from ..store.records import Record
from ..system import processes
from ..system.tmux import Pane
from . import box, keys, observe, typist


def stop(record: Record) -> bool:
    """Whether any was told to stop. The caller holds `queue.steering`, and looks whether they did."""
    keyboard = agents.get(record.agent).keyboard
    marks, command = keyboard.sub_agents_marks(record), keyboard.sub_agents_command
    with typist.room(observe.one(record)):
        with queue.keyboard(record):
            draft_stays = box.clear(before := observe.one(record))  # it would take the keys
        listed = not (command and typist.type_raw(record, command))
        with queue.keyboard(record):
            told = listed and keyboard.stop_sub_agents(record, partial(_press, record))
            box.leave_view(observe.one(record))
            if not draft_stays:
                box.restore_draft(before, sent=False)
    if told and marks:
        commands = processes.commands_since(record.launch.pid, record.launch.launched)
        processes.end([pid for pid in commands if marks & processes.environment_of(pid).items()], ())
    return told


def _press(record: Record, presses: Sequence[str], test: Callable[[Pane], object]) -> Pane | None:
    if (look := observe.one(record)).dialog or look.about_to_ask:
        return None
    keys.press(record, *presses)
    passed = observe.until(record, box.KEY_SECONDS, lambda now: bool(now.pane and test(now.pane)))
    return passed.pane if passed else None
