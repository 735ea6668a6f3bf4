import json
from pathlib import Path

import psutil
import pytest

from tess.sessions.guards import greeting
from tess.sessions.store import records
from tess.sessions.system import processes
from tests.support.agents import BOTH, QUESTION, TYPED, await_reply, gate, heard, requests, spawn, times_heard, use
from tests.support.mcp_client import connect
from tests.support.world import until

SERVER = {
    "claude": 'TOOL: Bash {"command": "sleep 601", "run_in_background": true}',
    "codex": 'TOOL: exec_command {"cmd": "sleep 601", "yield_time_ms": 2000}',
    "kimi": 'TOOL: Bash {"command": "sleep 601", "description": "server", "run_in_background": true}',
    "gemini": 'TOOL: run_shell_command {"command": "sleep 601", "is_background": true}',
    "opencode": "RUN: setsid sleep 601 >/dev/null 2>&1 &",
}
SUB_AGENT = {
    "claude": 'TOOL: Agent {"description": "NAME", "prompt": "STEP\\n"}',
    "codex": 'TOOL: spawn_agent {"task_name": "NAME", "fork_turns": "none", "message": "STEP"}',
    "kimi": 'TOOL: Agent {"subagent_type":"coder", "description":"NAME", "prompt": "STEP", "run_in_background": true}',
    "gemini": 'TOOL: invoke_agent {"agent_name": "generalist", "prompt": "STEP\\n"}',
    "opencode": 'TOOL: task {"subagent_type": "general", "description": "NAME", "prompt": "STEP", "background": true}',
}


def interrupt(world, *words, **options):
    [ended] = world.json("interrupt", "one", *words, **options)
    return ended["outcome"], ended["message"] and ended["message"]["outcome"]


def await_tool(name="one"):
    until(lambda: records.get(name).reported.event == "tool")


@pytest.mark.parametrize("agent", BOTH)
def test_an_interrupt_ends_any_turn_and_the_new_direction_is_read_next(world, agent):
    row = spawn(world, agent, "one", "SLEEP: 60 ;; SAY: never")
    pid = records.get("one").launch.pid
    assert interrupt(world) == ("interrupted", None)
    assert world.row("one")["state"] == "idle"
    assert interrupt(world) == ("idle", None)

    turns = {
        "a tool": "RUN: sleep 60",
        "a dialog": "ESCALATE: touch approved",
        "a question": f"{QUESTION[agent]} ;; SLEEP: 60",
        "retries": "ERROR: 500",
    }
    for what, script in turns.items():
        world.tess("inject", "one", script)
        if what in ("a dialog", "a question"):
            world.await_state("one", "blocked")
        elif what == "a tool":
            await_tool()
        assert interrupt(world, "--", f"SAY: after {what}") == ("interrupted", "delivered")
        await_reply(world, "one", f"after {what}")
        assert times_heard(world, f"SAY: after {what}") == 1
    last = json.dumps(requests(world)[-1])
    assert "SAY: never" in last and "ERROR: 500" in last, "an interrupted prompt stays in the conversation"
    assert "tess:000000" not in last + world.screen(row["pane"])
    assert not Path(row["dir"], "approved").exists() and records.get("one").launch.pid == pid


@pytest.mark.parametrize("agent", BOTH)
def test_a_message_can_be_taken_back_until_the_tool_that_it_waits_for_ends(world, agent):
    step, opened = gate(world)
    spawn(world, agent, "one", f"{step} ;; SLEEP: 60 ;; SAY: never", "--auto")
    await_tool()
    assert "too late" in world.tess("unsend", "one", code=1).stdout
    for text in ("keep this", "scratch this"):
        world.tess("tell", "one", text)
    assert [(m["text"], m["withdrawable"]) for m in world.json("queue")] == [
        ("keep this", True),
        ("scratch this", True),
    ]
    assert world.json("unsend", "one")["text"] == "scratch this"
    assert "keep this" in world.tess("queue", "one").stdout

    opened.touch()
    assert times_heard(world, "keep this") == 1  # in the same turn, which has a minute to go
    until(lambda: not world.json("queue"))
    late = world.tess("unsend", "one", code=1)
    assert "too late" in late.stdout and "tess interrupt one" in late.stdout + late.stderr
    assert not heard(world, "scratch this")


@pytest.mark.parametrize("agent", [*BOTH, *TYPED])
def test_an_interrupt_ends_the_running_command_and_sub_agents_but_no_server(world, agent):
    def runs(seconds):
        found = (each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", seconds])
        return any(processes.environment_of(each.pid).get("HOME") == str(world.home) for each in found)

    assert world.repo
    world.env["OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS"] = "true"
    row = spawn(world, agent, "one", f"{SERVER[agent]} ;; RUN: sleep 602; touch late", "--auto", "--trust")
    until(lambda: runs("602"), 60, lambda: world.screen(row["pane"]))
    assert interrupt(world) == ("interrupted", None)
    until(lambda: not runs("602"))

    errands = [SUB_AGENT[agent].replace("NAME", f"part{n}").replace("STEP", f"RUN: sleep {n}") for n in ("603", "604")]
    world.tess("inject", "one", " ;; ".join([*errands, "SAY: delegated"]))
    until(lambda: runs("603") and (agent == "gemini" or runs("604")), 90)
    if agent != "gemini":  # whose sub-agents run within its turn
        until(lambda: "delegated" in world.json("report", "one")["message"], 90)
    assert world.row("one")["state"] == "working"
    if agent in (*BOTH, "kimi"):
        world.tmux("send-keys", "-t", row["pane"], "my draft")
        world.await_text(row["pane"], "my draft")
    outcome = "recalled" if agent in (*BOTH, "kimi") else "interrupted"
    assert interrupt(world, "--", "SAY: turned") == (outcome, "delivered"), world.screen(row["pane"])
    await_reply(world, "one", "turned")
    until(lambda: not (runs("603") or runs("604")))
    assert runs("601") and not Path(row["dir"], "late").exists()
    assert ("my draft" in world.screen(row["pane"])) == (outcome == "recalled") and not heard(world, "my draft")


def test_a_message_reaches_codex_while_its_pane_shows_a_sub_agent(world):
    errand = SUB_AGENT["codex"].replace("STEP", "SLEEP: 600").replace("NAME", "part")
    row = spawn(world, "codex", "one", f"{errand} ;; SAY: delegated")
    until(lambda: "sub-agent" in world.row("one")["detail"])
    world.tmux("send-keys", "-t", row["pane"], "M-Right")
    world.await_text(row["pane"], "Viewing sub-agent")
    assert world.json("tell", "one", "SAY: heard")[0]["outcome"] == "delivered"
    assert world.screen(row["pane"]).count(greeting.ANSWER) == 1


def test_a_terminal_gets_ctrl_c_and_the_dead_are_named(world):
    world.tess("terminal", "one", "sleep 600", cwd=world.repo)
    assert "none to take back" in world.tess("unsend", "one", code=1).stderr
    assert interrupt(world, "--", "ls", code=1) == ("interrupted", "refused")
    assert world.row("one")["state"] == "idle"
    world.tess("kill", "one", "--yes")
    assert "tess reopen one" in world.tess("interrupt", "one", code=1).stderr


def test_a_client_steers_its_own_agent(world):
    use(world, "claude")
    with connect(world, "--token-file", world.json("mcp", "token", "ci")["token_file"]) as client:
        client.call("spawn", name="one", text="ESCALATE: touch approved")
        world.await_state("one", "blocked")
        assert client.call("approve", session="one", always=True)["outcome"] == "pending"
        client.call("tell", session="one", text="scratch this")
        assert [message["text"] for message in client.call("queue")["result"]] == ["scratch this"]
        assert client.call("unsend", session="one")["result"]["outcome"] == "withdrawn"
        assert client.call("deny", session="one", text=QUESTION["claude"] + " ;; SLEEP: 60")["outcome"] == "done"
        until(lambda: world.row("one")["dialog_kind"] == "question")
        assert client.call("choose", session="one", text="the last one")["outcome"] == "done"
        assert client.call("interrupt", session="one", text="SAY: turned")["result"][0]["outcome"] == "interrupted"
    await_reply(world, "one", "turned")
    assert not heard(world, "scratch this") and not Path(world.row("one")["dir"], "approved").exists()
