"""Agents that an entry declares."""

import re
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions import agents
from tess.sessions.agents.base.agent import Start
from tess.sessions.fleet import snapshot
from tess.sessions.launch import spawn
from tess.sessions.spec import Spec
from tests.support import agent_homes
from tests.support.agents import requests, times_heard
from tests.support.records import record_of
from tests.support.world import until

MANUAL = Path(__file__).parents[3] / "docs/agents.md"
PLAIN = 'command = ["sh"]\n'


def declare(world, text, name="mine"):
    return world.write(f".config/tess/agents/{name}.toml", text)


def command_of(agent, prompt="", **stored):
    return agents.require(agent).command(
        Start(record_of("0123456789ab", "one", agent, **stored), prompt, "", "", {}, {}, [])
    )


def test_the_manual_s_example_runs_a_real_agent(world):
    agent_homes.use_kimi(world)
    file = declare(world, re.search(r"(?s)```toml\n(.*?)```", MANUAL.read_text())[1], "moon")
    assert world.repo

    def reaches(state):
        return until(lambda: (row := snapshot.row("one")).state == state and row, 60, lambda: world.screen(row["pane"]))

    [row] = world.json("moon", "one", "RUN: touch yes ;; SLEEP: 2 ;; SAY: first", "--model", "other", "--trust")
    folder = Path(row["dir"])
    assert reaches("blocked").detail == "wants to run touch yes"
    assert world.json("tell", "one", "--", "!1 RUN: touch no")[0]["outcome"] == "queued"
    assert not (folder / "yes").exists()
    world.tess("approve", "one")
    until(lambda: snapshot.row("one").detail == "wants to run touch no", 60)
    world.tess("deny", "one")
    reaches("idle")
    assert ((folder / "yes").exists(), (folder / "no").exists()) == (True, False)
    assert (times_heard(world, "!1 RUN: touch no"), requests(world)[-1]["model"]) == (1, "mock-other")
    assert "first" in world.json("report", "one")["message"]

    file.write_text("command = ")
    assert world.row("one")["agent"] == "moon"
    world.tess("kill", "one", "--yes")
    assert f"{file} is not TOML" in world.tess("reopen", "one", code=1).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "names no program"),
        ("command = []", "names no program"),
        ("command = sh", "is not TOML"),
        ('command = "sh -i"', "command takes a list of words"),
        (b"\xff\xfec\x00", "not UTF-8"),
        ("#" * 200_000, "over 100,000 bytes"),
        (PLAIN + 'promt = ["{prompt}"]', 'no key "promt"; did you mean prompt?'),
        (PLAIN + 'prompt = ["-i"]', "prompt needs {prompt}"),
        (PLAIN + "env = { A = 1 }", "env takes a table of texts"),
        (PLAIN + 'stdin = "yes"', "stdin takes true or false"),
        (PLAIN + "working = '('", "working is not a regular expression"),
        (PLAIN + "box = '> .*'", "box needs a group"),
        (PLAIN + "rules = 3", "[[rules]]"),
        (PLAIN + "[[rules]]\nshows = 'busy'\ncue = 'x'", "each rule needs a cue, and shows ="),
        (PLAIN + "[[rules]]\nshows = 'menu'\ncue = 'x'\nsays = '\\2'", "says does not fit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_entry_is_one_sentence_and_harms_no_other_agent(world, text, words):
    file = declare(world, text)
    with pytest.raises(TessError) as raised:
        spawn.check(Spec("one", "mine"))
    assert str(raised.value).count(str(file)) == 1
    assert words in str(raised.value)
    assert "\n" not in str(raised.value)
    assert "mine" not in agents.installed()
    assert spawn.check(Spec("one", "terminal")).agent == "terminal"


def test_an_entry_reads_as_people_save_it(world):
    world.write(".config/tess/agents/Mine.TOML", b'\xef\xbb\xbf\r\nCommand = ["sh"]\r\n\r\n  AUTO = ["-x"]\r\n')
    assert command_of("mine", auto=True).argv == ["sh", "-x"]


def test_a_user_s_entry_replaces_a_built_in_one(world):
    assert command_of("cursor").argv == ["cursor-agent"]
    declare(world, PLAIN, "cursor")
    assert command_of("cursor").argv == ["sh"]


def test_the_manual_lists_every_built_in_agent_and_each_loads():
    for name in set(agents.names()) - {agents.TERMINAL}:
        assert agents.require(name).program
        assert f"| `{name}` |" in MANUAL.read_text()


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (Spec("one", "qwen", readonly=True), "cannot enforce --readonly on qwen"),
        (Spec("one", "copilot", budget=1), "cannot enforce --budget on copilot"),
        (Spec("one", "gemini", effort="low"), "cannot enforce --effort on gemini"),
        (Spec("one", "pi"), "pi never asks before it acts; pass --auto or --readonly"),
        (Spec("one", "amp"), "amp never asks before it acts; pass --auto,"),
    ],
)
def test_what_cannot_be_kept_is_refused_at_the_start(spec, words):
    with pytest.raises(TessError, match=words):
        spawn.check(spec)


@pytest.mark.parametrize("task", ["update", "--yolo now", "/logout now", "!ls -l", "@secrets.txt here"])
def test_a_task_is_never_a_flag_a_command_or_a_file(world, task):
    declare(world, PLAIN + 'prompt = ["{prompt}"]')
    assert command_of("mine", task).argv == ["sh", f"Task: {task}"]


@pytest.mark.parametrize("agent", ["cursor", "coven"])
def test_a_task_that_cannot_be_typed_stays_out_of_ps(world, agent):
    command = command_of(agent, "rotate the secret key")
    file = Path(re.search(r"file (.*)\. Read", command.argv[-1])[1])
    assert command.prompted and "secret" not in " ".join(command.argv)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("rotate the secret key", 0o600)


def test_a_task_keeps_its_bytes_however_it_is_given(world):
    declare(world, PLAIN + 'prompt = ["--interactive={prompt}"]')
    task = "fix {model} and \\1 in $HOME\n'now'"
    assert f"--interactive={task}" in command_of("mine", task).argv and not command_of("qwen", task).prompted
    assert Path(command_of("amp", task).stdin).read_text() == task
    assert not command_of("mine", "long " * 30_000).prompted


def test_a_relaunch_resumes_with_its_guard():
    first = command_of("pi", "look around", readonly=True)
    again = command_of("pi", readonly=True, address=first.address)
    assert again.argv == first.argv
    assert {"--tools", "--session-id"} <= set(again.argv)


def test_qwen_resumes_its_own_conversation_and_never_a_neighbour_s(world):
    first = command_of("qwen")
    flag, _, own = first.argv[-1].partition("=")
    assert flag == "--session-id"
    world.write(".qwen/projects/app/chats/neighbour.jsonl", "")
    assert command_of("qwen", address=first.address).argv == first.argv
    world.write(f".qwen/projects/app/chats/{own}.jsonl", "")
    assert command_of("qwen", address=first.address).argv[-1] == f"--resume={own}"
