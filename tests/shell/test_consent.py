"""Through every way in, no step runs without its yes."""

import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.intents import dispatch
from tess.intents.table import command_line
from tess.sessions.rights import callers
from tess.shell import ask, command, conversation, relay
from tess.shell.cockpit.desk import Desk
from tess.shell.conversation import Conversation
from tess.shell.mcp import server
from tess.shell.ui.terminal import Terminal
from tess.shell.voice.output import speakable
from tests.support import recorded_verbs
from tests.support.paper_fleet import FLEET
from tests.support.user import ScriptedUser

NAMES = [row.name for row in FLEET]
WORDING = {"ship": "ship", "merge": "merge", "kill": "kill", "done": "tear down"}
FLAG_WORDING = {"merge": "merge it", "done": "tear it down"}
PLAIN = ["y", "yes", "Yes, please.", "ok go ahead", "sure"]
QUALIFIERS = [
    *(
        "but don't merge it",
        "but not {name}",
        "except {name}",
        "after lunch",
        "if the tests pass",
        "and kill {name} afterwards",
    ),
    *("but tell {name} first", "without tearing it down", "with option 3", "as a dry run", "I think not", "--trust"),
]
OTHERS = ["no", "never mind", "yeah, no", "ok?", "hmm", "status", "no, I meant {name}", "just {name}", "don't"]
ROUNDS = 60


class Witness:
    """Knows only what was asked and answered, and holds each step that runs against that."""

    def __init__(self, seed):
        self.random, self.last, self.granted, self.ran = random.Random(seed), None, "", []

    def command(self, verbs=("ship", "merge", "kill", "done"), names=NAMES):
        verb = self.random.choice(verbs)
        flags = {"ship": ["--merge", "--done"], "merge": ["--done"]}.get(verb, [])
        return [verb, self.random.choice(names), *(flag for flag in flags if self.random.random() < 0.4)]

    def sentence(self):
        forms = [
            "ship {}",
            "ship {} and merge it",
            "kill {}",
            "tear down {}",
            "tell {} to " + "check it once more " * 9,
        ]
        clauses = [
            self.random.choice(forms).format(name) for name in self.random.sample(NAMES, self.random.randint(1, 3))
        ]
        return self.random.choice([" and then ".join(clauses)] * 4 + [" ".join(self.command()), "kill everyone"])

    def reply(self, question, doubtful=False):
        roll, choice = self.random.random(), self.random.choice
        text = (
            choice(PLAIN) if roll < 0.35 else f"{choice(PLAIN)} {choice(QUALIFIERS)}" if roll < 0.8 else choice(OTHERS)
        )
        self.granted = speakable.whole(question).lower() if text in PLAIN and not doubtful else ""
        self.last = question, text.format(name=choice(NAMES))
        return self.last[1]

    def note(self, step):
        """Each step uses up its words of the question, so that a second run finds none."""
        wanted = [f"{WORDING[step.verb]} {step.slots['session']}".replace("-", " ")]
        wanted += [words for flag, words in FLAG_WORDING.items() if step.slots.get(flag)]
        for words in wanted:
            self.ran.append((step, words in self.granted, self.last))
            self.granted = self.granted.replace(words, "", 1)

    def verdict(self):
        assert [(step, last) for step, covered, last in self.ran if not covered] == []
        assert len(self.ran) > 5


class Typist(Terminal):
    interactive = True

    def __init__(self, witness, flags=frozenset()):
        super().__init__(flags)
        self.witness = witness

    def ask(self, question):
        return self.witness.reply(question)


@pytest.fixture
def witness(monkeypatch, request):
    witness = Witness(request.node.name)
    monkeypatch.setenv("TESS_PARSER", "embedded")
    monkeypatch.setattr(conversation, "live_rows", lambda: list(FLEET))
    recorded_verbs.record(monkeypatch, ["ship", "merge", "kill", "done"], witness.note)
    answering = [] if "client" in request.fixturenames else ["approve", "deny"]  # a request needs the real ones
    recorded_verbs.record(monkeypatch, ["tell", "status", "answer", "spawn", *answering], bool)
    yield witness
    witness.verdict()


@pytest.mark.parametrize("spoken", [False, True], ids=["prompt", "voice"])
def test_in_a_conversation(witness, spoken):
    talk = Conversation(Typist(witness))
    for _ in range(ROUNDS):
        witness.granted = ""
        turn = talk.take(witness.sentence(), spoken=spoken)
        for _ in range(4):  # also after the question has been settled
            doubtful = spoken and witness.random.random() < 0.2
            reply = witness.reply(turn.aloud if spoken else turn.question, doubtful)
            turn = talk.take(reply, spoken=spoken, doubtful=doubtful)


def test_with_ask(witness):
    for _ in range(ROUNDS):
        witness.granted = ""
        with suppress(TessError):
            ask.ask(Typist(witness), witness.sentence(), None)


def test_on_the_command_line(witness, monkeypatch):
    monkeypatch.setattr(command, "Terminal", lambda flags: Typist(witness, flags))
    for _ in range(ROUNDS):
        witness.granted = ""
        command.run(command_line.read(witness.command(("ship", "merge", "done"))))


def test_in_the_cockpit(witness):
    class Picker(Desk):
        def put_up(self, sheet):
            reply = witness.reply(sheet.title)
            sheet.text = "yes" if reply in PLAIN else reply
            sheet.refresh()
            return sheet.text, sheet.chosen

    desk = Picker(lambda: None, lambda program: program())
    for _ in range(ROUNDS):
        witness.granted, step = "", command_line.read(witness.command()).step
        desk.run(step.verb, **step.slots)


def test_at_the_far_end_of_a_relay(witness):
    for _ in range(ROUNDS):
        witness.granted, words = "", witness.command(("ship", "merge", "done"))
        if agreed := witness.random.random() < 0.3:  # the other end has asked
            said = [WORDING[words[0]], words[1], *(FLAG_WORDING[flag[2:]] for flag in words[2:])]
            witness.granted = " ".join(said).replace("-", " ")
        relay.run(Typist(witness), command_line.read(words).step, agreed)


@pytest.fixture
def client(world):
    """An MCP client that has every right, and a session of its own."""
    os.chdir(world.repo)
    token = dispatch.command(ScriptedUser(), command_line.read(["mcp", "token", "ci", "--auto"]).step).data[
        "token_file"
    ]
    dispatch.command(ScriptedUser(), command_line.read(["terminal", "fix", "cat", "--owner", "ci"]).step)
    return callers.of_token(Path(token).read_text())


def test_over_mcp(client, witness):
    for _ in range(ROUNDS // 2):
        witness.granted, step = "", command_line.read(witness.command(names=["fix"])).step
        request = f"request-{server.call(client, step.verb, dict(step.slots)).structured_content['receipt']}"
        for verb in ("approve", "approve", "deny"):
            with suppress(TessError):
                dispatch.command(Typist(witness), command_line.read([verb, request]).step)
