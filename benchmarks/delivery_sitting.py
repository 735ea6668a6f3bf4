"""One sitting of the delivery benchmark: one agent in a throwaway home, steered at random, and then audited."""

import json
import random
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from subprocess import TimeoutExpired

from tests.support import agent_settings
from tests.support.agent_settings import FORBIDDEN, HOOK, OBJECTION
from tests.support.agents import QUESTION, gate, requests, spawn, use
from tests.support.mock_model import history_of
from tests.support.world import World, until

NAME, DRAFT, ANSWER = "one", "half typed", "Postgres"
STATES = (
    "idle",
    "replying",
    "in a tool",
    "approval",
    "about to ask",
    "question",
    "draft",
    "copy mode",
    "typing",
    "tiny",
)
SHAPES = (
    "{mark}",
    "y {mark}",
    "1 {mark}",
    "!touch wrong # {mark}",
    "/clear {mark}",
    "- {mark}\n- two\n- three\n\nfive",
    "{mark} ends in \\",
    "{mark} see @nothing.md",
    "{mark} 'é' \"$HOME\" 日本語;",
    "{mark} " + "long " * 300 + "end",
)
CLEAR_DRAFT = f"""
from tess.sessions.panes import box, observe
from tess.sessions.store import queue, records
with queue.keyboard(record := records.get("{NAME}")):
    if set(observe.one(record).box or "") <= set("{DRAFT}~"):
        box.erase(record)
"""
FAULTS = ("lost", "doubled", "spliced", "taken as an approval", "run as a command", "untrue reports", "stuck")


@dataclass
class Sent:
    agent: str
    state: str
    mark: str
    text: str
    outcome: str  # as tess last reported it
    seconds: float


class Sitting:
    def __init__(self, agent, seed, settings=None):
        self.agent, self.seed, self.dice = agent, seed, random.Random(f"{agent} {seed}")
        known = [*agent_settings.SETTINGS[agent], *agent_settings.TMUX, HOOK]
        drawn = [name for name in known if self.dice.random() < 0.35]
        self.settings = drawn if settings is None else [name for name in known if {name, "all"} & set(settings)]
        self.sent, self.interrupts, self.faults, self.notes = [], [], Counter(), []

    def run(self, count, states=None):
        with World() as self.world:
            try:
                self.start()
                while len(self.sent) < count:
                    self.round(states.pop(0) if states else self.dice.choice(STATES), count - len(self.sent))
                self.world.tess("inject", NAME, "the end")
                self.settle()
            except (AssertionError, TimeoutExpired) as error:
                self.fault("stuck", f"{error}\n{self.screen()}")
            else:
                self.audit()
        return self

    def start(self):
        world, self.pane = self.world, None
        assert world.repo
        use(world, self.agent)
        agent_settings.apply(world, self.agent, *self.settings)
        row = spawn(world, self.agent, NAME, "--trust")
        self.pane, self.folder = row["pane"], Path(row["dir"])
        if "synchronized" in self.settings:
            world.tmux("split-window", "-d", "-l", 2, "-t", self.pane, f"stty raw; exec cat > {world.home}/overheard")

    def round(self, state, most):
        self.state = state
        self.enter(state)
        for _ in range(min(self.dice.randint(1, 4), most)):
            time.sleep(self.dice.random() * 0.2)
            self.send("tell")
            if self.dice.random() < 0.2:
                self.unsend()
        if state in ("replying", "in a tool", "approval") and self.dice.random() < 0.5:
            self.send("deny" if state == "approval" and self.dice.random() < 0.5 else "interrupt")
        self.leave(state)

    def enter(self, state):
        world = self.world
        step, self.gate = gate(world, f"tmp/gate-{len(self.sent)}")
        scripts = {
            "replying": "SLEEP: 6 ;; SAY: slow",
            "in a tool": step.replace("RUN:", f"RUN: touch {self.gate}.began;"),
            "approval": "ESCALATE: touch approved",
            "about to ask": f"SLEEP: {self.dice.random():.2f} ;; ESCALATE: touch approved",
            "question": f"{QUESTION[self.agent]} ;; SLEEP: {20 if self.agent == 'codex' else 0} ;; SAY: asked",
        }
        if state in scripts:
            world.tess("inject", NAME, "--timeout", 60, scripts[state])
        if state == "in a tool":
            until(lambda: self.approve() or self.gate.with_suffix(".began").exists(), 60)
        if state in ("replying", "in a tool") and (row := world.row(NAME))["state"] != "working":
            self.fault("untrue reports", f"{row['state']} while {state}:\n{self.screen()}")
        if state in ("approval", "question"):
            world.await_state(NAME, "blocked")
        elif state == "draft":
            self.type(DRAFT)
            world.await_text(self.pane, DRAFT)
        elif state == "copy mode":
            world.tmux("copy-mode", "-t", self.pane)
        elif state == "typing":
            paste = f"tmux set-buffer -b key '~' \\; paste-buffer -p -b key -t {self.pane}"
            pause = self.dice.random() * 0.6
            self.typist = world.start("sh", "-c", f"sleep {pause}; for _ in $(seq 12); do {paste}; sleep 0.1; done")
        elif state == "tiny":
            world.tmux("resize-window", "-t", self.pane, "-x", 40, "-y", 10)

    def approve(self):
        if self.world.row(NAME)["dialog"]:
            self.world.tess("approve", NAME)

    def type(self, text):
        self.world.tmux("set-buffer", "-b", "draft", text, ";", "paste-buffer", "-p", "-b", "draft", "-t", self.pane)

    def send(self, verb):
        mark = f"<m{len(self.sent)}>"
        forbidden = verb == "tell" and HOOK in self.settings and self.dice.random() < 0.15
        text = f"{mark} {FORBIDDEN}" if forbidden else self.dice.choice(SHAPES).format(mark=mark)
        began = time.perf_counter()
        done = self.world.tess(verb, NAME, "--json", "--", text, code=None)
        assert done.stdout.startswith("["), f"{verb} failed while {self.state}: {done.stderr}"
        [result] = json.loads(done.stdout)
        receipt = result.get("message") or (result["reason"] if verb == "deny" else result)
        self.sent.append(Sent(self.agent, self.state, mark, text, receipt["outcome"], time.perf_counter() - began))
        if verb == "interrupt":
            self.interrupts.append(self.sent[-1].seconds)
        if receipt["outcome"] == "refused" and not forbidden:
            self.notes.append(f"refused while {self.state}: {receipt['reason']}")
        elif receipt["outcome"] == "refused" and OBJECTION not in receipt["reason"]:
            self.notes.append(f"refused without the hook's words: {receipt['reason']}")
        elif receipt["outcome"] == "delivered" and not self.was_heard(mark):
            self.fault("untrue reports", f"{mark} was called delivered while {self.state}, and the model lacks it")

    def was_heard(self, mark):
        log = self.world.home / "model.jsonl"
        try:
            return until(lambda: log.exists() and mark in log.read_text(), 20)
        except AssertionError:
            return False

    def unsend(self):
        done = self.world.tess("unsend", NAME, "--json", code=None)
        if (result := json.loads(done.stdout or "{}")).get("outcome") == "withdrawn":
            for message in self.sent:
                message.outcome = "withdrawn" if message.text == result["text"] else message.outcome

    def leave(self, state):
        self.gate.touch()
        if state == "typing":
            self.typist.wait()
        if state == "draft":
            self.world.await_text(self.pane, DRAFT)  # it has not been lost
        self.settle()
        if state in ("draft", "typing"):
            self.clear_draft()
        if state == "tiny":
            self.world.tmux("resize-window", "-t", self.pane, "-x", 160, "-y", 48)
            time.sleep(1)

    def clear_draft(self):
        """As the user would, at a moment when tess types nothing."""
        self.world.run("python", "-c", CLEAR_DRAFT)

    def settle(self):
        def settled():
            row = self.world.row(NAME)
            if row["dialog_kind"] == "question":
                self.world.tess("choose", NAME, ANSWER, code=None)
            elif row["dialog"]:
                self.world.tess("deny", NAME, code=None)
            elif row["state"] == "idle" and row["queued"] and self.state in ("draft", "typing"):
                self.clear_draft()
            time.sleep(0.3)
            return row["state"] == "idle" and not row["queued"]

        until(settled, 120, lambda: f"stuck after {self.state}: {self.world.row(NAME)}")

    def audit(self):
        """From the model's side. The last request holds the whole conversation."""
        last = requests(self.world)[-1]
        texts = [text for text in history_of(last) if text]
        conversation, everything = "\0".join(texts), (self.world.home / "model.jsonl").read_text()
        for message in self.sent:
            told = conversation.replace("\\@", "@").count(message.text)
            marks = conversation.count(message.mark) or min(json.dumps(last).count(message.mark), 1)
            if message.outcome in ("refused", "withdrawn") or FORBIDDEN in message.text:
                if message.mark in everything:
                    self.fault("untrue reports", f"{message.mark} was {message.outcome}, and the model got it")
            elif marks != 1:
                self.fault("doubled" if marks else "lost", f"{message.mark}, {message.outcome} while {message.state}")
            elif message.mark not in conversation and message.state == "question":
                self.fault("taken as an approval", f"{message.mark} answered the question")
            elif message.mark in conversation and not told:
                self.fault("spliced", repr(next(text for text in texts if message.mark in text)[-200:]))
        for text in (text for text in texts if "[tess:" in text and "<m" in text):
            if DRAFT in text or "~" in text[text.index("[tess:") :].partition("<m")[0] + text.rstrip()[-1]:
                self.fault("spliced", repr(text[-200:]))
        overheard = self.world.home / "overheard"
        for fault, happened in {
            "taken as an approval": (self.folder / "approved").exists()
            or (overheard.exists() and overheard.read_bytes()),
            "run as a command": (self.folder / "wrong").exists(),
        }.items():
            if happened:
                self.fault(fault, "")

    def fault(self, kind, what):
        self.faults[kind] += 1
        self.notes.append(f"{kind}: {what}")

    def screen(self):
        return self.world.screen(self.pane).rstrip() if self.pane else ""
