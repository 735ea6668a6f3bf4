"""The far end of a relay, in the frames that 0.1.0 sends and reads."""

import json
import subprocess

import pytest

from tess.intents.dispatch import remote
from tess.sessions.system.hosts import Host
from tess.sessions.system.ssh import MARK


def relayed(world, verb, slots, agreed, answer):
    """The questions that it asked, and its last frame."""
    far = world.start("tess", "relay", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    request = {"verb": verb, "slots": slots, "agreed": agreed, "interactive": True, "folders": ["src/app"]}
    asked = []
    with far:
        while (frame := json.loads(far.stdout.readline().removeprefix(MARK)))[0] not in ("result", "error"):
            if frame[0] in ("ready", "confirm"):
                asked += frame[1:2]
                print(json.dumps(request if frame[0] == "ready" else {"value": answer}), file=far.stdin, flush=True)
    return asked, frame


@pytest.mark.parametrize(("agreed", "asked", "left"), [(True, 0, 0), (False, 1, 1)])
def test_it_asks_unless_the_other_end_has(world, agreed, asked, left):
    world.tess("terminal", "fix", cwd=world.repo)
    assert len(relayed(world, "done", {"session": "fix"}, agreed, answer=False)[0]) == asked
    assert len(world.json("status")) == left


def test_a_yes_from_the_other_end_does_not_cover_what_is_found_here(world):
    world.git("branch", "old", cwd=world.repo)
    assert relayed(world, "branches", {}, True, answer=False)[0] == ["Delete 1 merged branch (old)?"]
    assert "old" in world.git("branch", cwd=world.repo)


def test_a_result_is_read_with_or_without_an_offer():
    sent = {"data": None, "screen": [], "spoken": "", "code": 0, "about": None, "dialogs": [], "receipt": None}
    host = Host("build", "build")
    assert remote.result(["result", sent], host).offer is None
    offer = remote.result(["result", sent | {"offer": ["Stop it?", "kill", {"session": "x"}, None]}], host).offer
    assert offer == ("On build: Stop it?", "kill", {"session": "x"}, "build")
    assert remote.result(["result", sent | {"offer": ["Now?", "newer_verb", {}, None]}], host).offer is None
