import json
import os
import signal
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tess.intents.table import command_line, standing
from tess.intents.table.step import Step, deferred
from tess.sessions.fleet import orders, snapshot
from tess.sessions.store import records
from tess.sessions.system import service
from tests.support.agents import await_reply, gate, spawn, stand_in, times_heard, use
from tests.support.mcp_client import connect
from tests.support.world import until


def states(world):
    return {order["id"]: order["state"] for order in world.json("when")}


def kill_service():
    os.kill(until(lambda: service.ask({}))["pid"], signal.SIGKILL)
    until(lambda: not service.running())


@pytest.mark.parametrize("text", ["add it", 'don\'t touch "a\\b" -- or --yes', '"quoted"', "two\nlines", "--help"])
def test_a_step_comes_out_of_its_order_as_it_went_in(text):
    step = Step("tell", {"session": "billing", "text": text})
    order = standing.order("finishes", "auth", step)
    assert deferred(order) == step
    assert deferred(command_line.read(["when", "finishes", "auth", "--", "tell", "billing", "--", text]).step) == step


def test_an_order_runs_once_although_the_service_was_dead_when_its_time_came(world):
    stand_in(world, "notify-send", f'#!/bin/sh\necho "$@" >> {world.home}/notified\n')
    wait, opened = gate(world)
    spawn(world, "claude", "one", "--auto", f"{wait} ;; SAY: first")
    world.tess("when", "finishes", "one", "--", "tell", "one", "SAY: the index")
    world.tess("rename", "one", "two")
    kill_service()
    opened.touch()
    until(lambda: records.get("two").reported.event == "stop")
    await_reply(world, "two", "the index")
    assert "order 1 " in until(lambda: "".join(f.read_text() for f in world.home.glob("notified")))
    kill_service()
    again = world.tess("when", "finishes", "two", "--", "kill", "it").stdout
    assert "waits for the next time" in again
    assert states(world) == {1: "done", 2: "waiting"} and times_heard(world, "the index") == 1
    world.tess("when", "--cancel", "2")
    assert "cancelled" in world.tess("when", "--cancel", "2", code=1).stderr
    world.tess("when", "blocked", "two", "--", "status", "two")
    assert [order["id"] for order in world.json("when", "--cancel", "all")] == [3]
    assert "No standing order is waiting" in world.tess("when", "--cancel", "all").stdout


def test_an_order_that_is_killed_as_it_runs_is_reported_and_not_run_again(world):
    world.write(".config/tess/commands/slow", f"#!/bin/sh\necho $PPID >> {world.home}/ran\nexec sleep 100\n", 0o755)
    spawn(world, "claude", "one", "SAY: ready")
    await_reply(world, "one", "ready")
    world.tess("when", "blocked", "one", "--", "slow")
    prompt = world.terminal("tess")
    world.await_text(prompt, "1 idle")
    world.tess("tell", "one", "RUN: touch asked")
    job = until(lambda: "".join(file.read_text() for file in world.home.glob("ran")))
    psutil.Process(int(job)).kill()
    until(lambda: states(world) == {1: "failed"})
    world.await_text(prompt, "order 1 (when one is blocked")
    assert "not run again" in world.json("when")[0]["outcome"] and (world.home / "ran").read_text() == job


def test_the_yes_is_given_with_the_order_and_the_order_ends_with_its_session(world):
    world.tess("terminal", "one", cwd=world.repo)
    assert "--yes" in world.tess("when", "finishes", "one", "--", "ship", "--merge", code=1).stderr
    assert "in advance" in world.tess("when", "blocked", "one", "--", "approve", "one", code=1).stderr
    assert "did you mean ship" in world.tess("when", "merged", "one", "--", "shipp", code=2).stderr
    assert "no session" in world.tess("when", "merged", "one", "--", "tell", "nobody", "hi", code=1).stderr
    assert "needs a terminal" in world.tess("when", "blocked", "one", "--", "attach", code=2).stderr
    assert not states(world)
    made = json.loads(world.tess("when", "blocked", "one", "--yes", "--json", "--", "ship", "--merge").stdout)
    assert made["command"] == "ship one and merge it"
    world.tess("done", "one", "--yes")
    world.tess("reopen", "one")
    assert states(world) == {1: "lapsed"}


def test_orders_follow_a_pull_request_to_its_merge(world):
    world.env["TESS_PR_POLL"] = "0.2"
    hub = world.use_github()
    hub.ci = lambda pull: pull.check("tests", None)
    world.tess("terminal", "one", cwd=world.repo)
    world.commit(world.row("one")["dir"], "a", "1")
    assert "no pull request" in world.tess("when", "checks-fail", "one", "--", "todo", "add", "mend it").stdout
    world.tess("when", "checks-pass", "one", "--", "ship", "--merge", "--yes")
    world.tess("when", "merged", "one", "--yes", "--", "done")
    world.tess("ship", "one", "--yes")
    hub.pulls[0].check("tests", "FAILURE")
    until(lambda: states(world) == {1: "done", 2: "waiting", 3: "waiting"}, 60)
    assert "mend it" in world.tess("todo").stdout
    hub.pulls[0].check("tests", "SUCCESS")
    until(lambda: set(states(world).values()) == {"done"}, 90, lambda: world.tess("when").stdout)
    assert (hub.pulls[0].state, world.json("status")) == ("MERGED", [])


def test_an_agent_carries_on_when_its_limit_resets(world):
    spawn(world, "codex", "one", "SAY: ready")
    await_reply(world, "one", "ready")
    world.tess("tell", "one", "LIMIT: 3600", code=None)
    until(lambda: world.row("one")["resets_at"])
    world.tess("when", "limit-resets", "one", "--", "tell", "it", "SAY: carried on")
    assert states(world) == {1: "waiting"}
    world.tess("tell", "one", "LIMIT: 2", code=None)
    until(lambda: states(world) == {1: "done"}, 120, lambda: world.row("one"))
    await_reply(world, "one", "carried on")

    world.tess("when", "limit-resets", "one", "--", "tell", "it", "SAY: after the reboot")
    world.tess("kill", "one", "--yes")
    records.update_reported(records.get("one"), resets_at=1)
    world.tess("reopen", "one")
    await_reply(world, "one", "after the reboot")


def test_a_client_orders_and_undoes_only_with_the_users_yes_and_sees_only_its_own(world):
    use(world, "claude")
    world.tess("terminal", "private")
    world.tess("when", "blocked", "private", "--", "status")
    token = world.json("mcp", "token", "ci", "--auto")["token_file"]
    with connect(world, "--token-file", token) as client:
        folder = Path(client.call("spawn", name="one", text="WRITE: a 1 ;; SAY: wrote", auto=True)["result"][0]["dir"])
        await_reply(world, "one", "wrote")
        assert client.call("diff", session="one", turn=True)["result"][0]["files"][0]["path"] == "a"
        assert client.call("when")["result"] == []
        assert client.call("when", cancel=1)["outcome"] == "pending"
        ordered = client.call("when", event="merged", session="one", command="kill it")
        undone = client.call("undo", session="one")
        assert (ordered["outcome"], undone["outcome"], (folder / "a").exists()) == ("pending", "pending", True)
        assert "kill one" in world.tess("status").stdout
        for asked in (ordered, undone):
            world.tess("approve", f"request-{asked['receipt']}", "--yes")
        assert [order["command"] for order in client.call("when")["result"]] == ["kill one"]
    assert not (folder / "a").exists() and states(world) == {1: "waiting", 2: "waiting"}


def test_an_order_says_that_a_question_holds_it_back_and_an_old_finish_never_sets_it_off(world):
    stand_in(world, "notify-send", f'#!/bin/sh\necho "$@" >> {world.home}/notified\n')
    spawn(world, "claude", "one", "SAY: ready")
    until(lambda: (row := world.row("one"))["ended"] == "finished" and not row["queued"])
    world.tess("when", "finishes", "one", "--", "todo", "add", "look")
    order, row = orders.find(1), snapshot.row("one")
    assert not orders.is_over(order, replace(row, queued=1)) and not orders.has_come(order, row)
    assert orders.past(records.get("one"), "finishes", replace(row, queued=1)) == order.past
    world.tess("tell", "one", "SAY: Which database?")
    said = until(lambda: "".join(file.read_text() for file in world.home.glob("notified")))
    assert "one asks: Which database?" in world.tess("when").stdout
    assert "order 1 still waits" in said and states(world) == {1: "waiting"}
    world.tess("tell", "one", "SAY: done")
    until(lambda: states(world) == {1: "done"})


def test_orders_on_one_event_run_in_turn_although_the_first_ends_that_event(world):
    ran = world.home / "ran"
    for name, work in (("slow", "sleep 2"), ("quick", ":")):
        world.write(f".config/tess/commands/{name}", f"#!/bin/sh\n{work}\necho {name} >> {ran}\n", 0o755)
    spawn(world, "claude", "one", "SAY: ready")
    until(lambda: (row := world.row("one"))["ended"] == "finished" and not row["queued"])
    for command in (("tell", "it", "SAY: Which database?"), ("slow",), ("quick",)):
        world.tess("when", "finishes", "one", "--", *command)
    world.tess("tell", "one", "SAY: over")
    until(lambda: set(states(world).values()) == {"done"}, 90, lambda: world.tess("when").stdout)
    assert ran.read_text().split() == ["slow", "quick"]
