import os
import time

import pytest

from tess.sessions.panes import observe
from tess.sessions.panes.observe import Look
from tess.sessions.state import State
from tess.sessions.store import records
from tess.sessions.system.tmux import Pane
from tests.support.records import record_of


@pytest.mark.parametrize(
    ("event", "since_hook", "since_output", "age"),
    [("asking", 30, 0, 30), ("asking", 0, 0, 0), ("tool", 30, 0, 0), ("tool", 30, 1, 0), ("", 0, 31, 30)],
)
def test_a_dialog_is_as_old_as_its_hook_or_a_still_pane_proves(event, since_hook, since_output, age, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    record = record_of("id", "one", "claude", event=event, event_at=1000 - since_hook)
    assert Look(record, State.BLOCKED, "", Pane("%1", activity=1000 - since_output)).dialog_age == age


def test_a_terminal_whose_shell_has_yet_to_start_is_not_at_work():
    """Or its first prompt would be announced as the end of that work."""
    record = record_of("id", "one", "terminal", starting=os.getpid())
    assert observe.judge(record, Pane("%1", program="python")).starting


def test_a_session_that_was_started_or_stopped_during_a_look_has_not_died(world):
    world.tess("terminal", "one", cwd=world.repo)
    running = records.get("one")
    [look] = observe.many([running._replace(launch=records.Launch())])
    assert look.state is not State.DIED
    world.tess("kill", "one", "--yes")
    [look] = observe.many([running])
    assert (look.detail, bool(look.record.stopped)) == ("stopped", True)


def test_the_limit_of_an_agent_without_hooks_resets_from_when_it_was_shown(world):
    world.write(
        ".config/tess/agents/moon.toml", 'command = ["moon"]\n[[rules]]\nshows = "idle"\ncue = "limit"\nmeans = "limit"'
    )
    now = int(time.time())
    look = observe.judge(record_of("id", "one", "moon"), Pane("%1", activity=now, text="Your limit resets in 2h"))
    assert look.halt.resets_at == now + 7200 and "which resets at" in look.detail
