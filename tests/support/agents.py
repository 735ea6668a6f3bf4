"""Driving real agents through tess, and seeing what reached the model."""

import json

from tests.support import agent_homes
from tests.support.mock_model import history_of, tools_of
from tests.support.world import until

BOTH = ("claude", "codex")
TYPED = ("kimi", "gemini", "opencode")  # those whose task is typed
_HOMES = {
    "claude": ".claude.json",
    "codex": ".codex",
    "kimi": ".kimi-code",
    "gemini": ".gemini",
    "opencode": ".config/opencode",
}
_WHICH_DB = (
    '{"questions":[{"question":"Which db?","header":"DB",%s'
    '"options":[{"label":"SQLite","description":"small"},{"label":"Postgres","description":"big"}]}]}'
)
QUESTION = {
    "claude": "TOOL: AskUserQuestion " + _WHICH_DB % '"multiSelect":false,',
    "kimi": "TOOL: AskUserQuestion " + _WHICH_DB % "",
    "gemini": "TOOL: ask_user " + _WHICH_DB % '"type":"choice",',
    "opencode": "TOOL: question " + _WHICH_DB % "",
    "codex": 'TOOL: request_user_input_async {"questions":[{"title":"Which db?","options":["SQLite","Postgres"]}]}',
}


def use(world, *agents):
    for agent in agents:
        getattr(agent_homes if agent in TYPED else type(world), f"use_{agent}")(world)


def spawn(world, agent, *words, **options):
    """Start a real agent, and return its row."""
    if not (world.home / _HOMES[agent]).exists():
        use(world, agent)
    [row] = world.json(agent, *words, **options)
    return row


def gate(world, name="gate"):
    """A step that keeps an agent in a tool until the file that comes with it is made."""
    file = world.home / name
    return f"RUN: until [ -e {file} ]; do sleep 0.1; done", file


def requests(world):
    """The bodies of the requests for turns, without those for titles."""
    log = world.home / "model.jsonl"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    bodies = filter(None, (json.loads(line)["body"] for line in lines))
    return [body for body in bodies if tools_of(body) and "format" not in body.get("text", {})]


def heard(world, words):
    """The texts with these words in the newest request that has any."""
    for body in reversed(requests(world)):
        if found := [text for text in history_of(body) if text and words in text]:
            return found
    return []


def times_heard(world, words):
    return sum(text.count(words) for text in until(lambda: heard(world, words), what=f"the model never got {words}"))


def await_reply(world, name, words):
    def replied():
        return words in world.json("report", name)["message"] and world.row(name)["state"] == "idle"

    until(replied, what=lambda: world.screen(world.row(name)["pane"]))


def stand_in(world, program, script):
    """Put a script on the PATH in front of any real program of that name."""
    file = world.write(f"bin/{program}", script, 0o755)
    if not world.env["PATH"].startswith(str(file.parent)):
        world.env["PATH"] = f"{file.parent}:{world.env['PATH']}"
    return file
