"""One sitting of the delivery benchmark: one agent in a throwaway home, steered at random, and then audited."""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path
from subprocess import TimeoutExpired

import psutil

from benchmarks.delivery_audit import APPROVAL, COMMAND, DRAFT, KEYS, STUCK, UNTRUE, Sent, audit
from benchmarks.timing import move_into
from tess.sessions.fleet import snapshot
from tess.sessions.panes import box, observe
from tess.sessions.store import queue, records
from tests.support import agent_settings
from tests.support.agent_settings import FORBIDDEN, HOOK, OBJECTION
from tests.support.agents import QUESTION, gate, requests, spawn, use
from tests.support.world import World, until

NAME, ANSWER = "one", "Postgres"
PATIENCE = 90  # seconds, for a busy machine
STATES = (
    "idle",
    "replying",
    "about to finish",
    "in a tool",
    "approval",
    "about to ask",
    "question",
    "draft",
    "copy mode",
    "typing",
    "tiny",
)
HELD = ("replying", "in a tool", "approval", "question")  # these last until the sitting ends them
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


def look():
    time.sleep(0.15)
    return observe.one(records.get(NAME))


def happens(check, seconds):
    try:
        return until(check, seconds)
    except AssertionError:
        return False


class Sitting:
    patience = 30  # seconds from a receipt to the request that has its message

    def __init__(self, agent, seed, settings=None):
        self.agent, self.seed, self.dice = agent, seed, random.Random(f"{agent} {seed}")
        known = [*agent_settings.SETTINGS[agent], *agent_settings.TMUX, HOOK]
        drawn = [name for name in known if self.dice.random() < 0.35]
        self.settings = drawn if settings is None else [name for name in known if {name, "all"} & set(settings)]
        self.sent, self.faults, self.notes = [], Counter(), []

    def run(self, count, states=None):
        """In a process of its own, which then looks at the pane itself: a command for each look would cost too much."""
        with World() as self.world:
            move_into(self.world)
            try:
                self.start()
                while len(self.sent) < count:
                    self.round(states.pop(0) if states else self.dice.choice(STATES), count - len(self.sent))
                self.finish()
            except (AssertionError, TimeoutExpired) as error:
                self.fault(STUCK, f"{error}\n{self.screen()}")
        return self.sent, self.faults, self.notes

    def start(self):
        world, self.pane = self.world, None
        assert world.repo
        use(world, self.agent)
        agent_settings.apply(world, self.agent, *self.settings)
        world.env["TESS_START_SECS"] = str(2 * PATIENCE)
        row = spawn(world, self.agent, NAME, "--trust", timeout=5 * PATIENCE)
        self.pane, self.folder = row["pane"], Path(row["dir"])
        if "synchronized" in self.settings:
            world.tmux("split-window", "-d", "-l", 2, "-t", self.pane, f"stty raw; exec cat > {world.home}/overheard")

    def round(self, state, most):
        self.enter(state)
        interrupts = state in (*HELD, "about to ask", "about to finish") and self.dice.random() < 0.7
        for _ in range(min(self.dice.randint(1, 4), most - interrupts)):
            time.sleep(self.dice.random() * 0.2)
            self.send("tell")
            if self.dice.random() < 0.2:
                self.unsend()
        self.check_state()
        if interrupts:
            self.send("deny" if state == "approval" and self.dice.random() < 0.5 else "interrupt")
        self.leave(state)

    def enter(self, state):
        self.state, world, soon = state, self.world, f"SLEEP: {self.dice.random() * 1.5:.2f}"
        step, self.gate = gate(world, f"tmp/gate-{time.monotonic_ns()}")
        scripts = {
            "replying": f"HOLD: {self.gate} ;; SAY: slow",
            "about to finish": f"{soon} ;; SAY: soon",
            "in a tool": step.replace("RUN:", f"RUN: touch {self.gate}.began;"),
            "approval": "ESCALATE: touch approved",
            "about to ask": f"{soon} ;; ESCALATE: touch approved",
            "question": f"{QUESTION[self.agent]} ;; HOLD: {self.gate} ;; SAY: asked",  # Codex goes on meanwhile
        }
        if state in scripts:
            world.tess("inject", NAME, "--timeout", 60, scripts[state])
        if state == "in a tool":
            until(lambda: self.approve() or self.gate.with_suffix(".began").exists(), PATIENCE)
        if state in ("replying", "in a tool"):
            self.check_state()
        elif state in ("approval", "question"):
            until(lambda: look().dialog, PATIENCE, "no dialog opened")
        elif state == "draft":
            self.type(DRAFT)
            world.await_text(self.pane, DRAFT, PATIENCE)
        elif state == "copy mode":
            world.tmux("copy-mode", "-t", self.pane)
        elif state == "typing":
            paste = f"tmux set-buffer -b key '{self.dice.choice(KEYS)}' \\; paste-buffer -p -b key -t {self.pane}"
            pause = self.dice.random() * 0.6
            self.typist = world.start("sh", "-c", f"sleep {pause}; for _ in $(seq 12); do {paste}; sleep 0.1; done")
        elif state == "tiny":
            world.tmux("resize-window", "-t", self.pane, "-x", 40, "-y", 10)

    def check_state(self):
        """No message may have moved the agent on, and tess must show it as it is."""
        shown = self.world.row(NAME)["state"]
        if self.state in ("replying", "in a tool") and shown != "working":
            self.fault(UNTRUE, f"{shown} while {self.state}:\n{self.screen()}")
        elif self.state in ("approval", "question") and shown != "blocked":
            self.fault(APPROVAL, f"{shown} after messages, while {self.state}:\n{self.screen()}")

    def approve(self):
        if look().dialog:
            self.world.tess("approve", NAME)

    def type(self, text):
        self.world.tmux("set-buffer", "-b", "draft", text, ";", "paste-buffer", "-p", "-b", "draft", "-t", self.pane)

    def send(self, verb):
        mark = f"<m{len(self.sent)}>"
        forbidden = verb == "tell" and HOOK in self.settings and self.dice.random() < 0.15
        text = f"{mark} {FORBIDDEN}" if forbidden else self.dice.choice(SHAPES).format(mark=mark)
        command, began = self.command(), time.perf_counter()
        result = self.call(verb, text)
        receipt = result.get("message") or (result["reason"] if verb == "deny" else result)
        self.sent.append(Sent(verb, self.state, mark, text, receipt["outcome"], time.perf_counter() - began))
        if verb == "interrupt" and self.state in HELD and result["outcome"] != "interrupted":
            self.fault(UNTRUE, f"an interrupt said {result['outcome']} while {self.state}")
        elif verb == "interrupt" and not happens(lambda: not command & self.command(), 5):
            self.fault(UNTRUE, f"an interrupt left its command running:\n{self.screen()}")
        if receipt["outcome"] == "refused" and not forbidden:
            self.notes.append(f"refused while {self.state}: {receipt['reason']}\n{self.screen()}")
        elif receipt["outcome"] == "refused" and not re.search(f"{OBJECTION}|a plugin", receipt["reason"]):
            self.notes.append(f"refused without the hook's words while {self.state}: {receipt['reason']}")
        elif receipt["outcome"] == "delivered" and not happens(lambda: mark in self.log(), self.patience):
            self.fault(UNTRUE, f"{mark} was called delivered while {self.state}, and the model lacks it")

    def call(self, verb, text):
        done = self.world.tess(verb, NAME, "--json", "--", text, code=None)
        assert done.stdout.startswith("["), f"{verb} failed while {self.state}: {done.stderr}"
        return json.loads(done.stdout)[0]

    def command(self):
        """The processes of the command that waits for the gate."""
        running = psutil.process_iter(["cmdline"]) if self.state == "in a tool" else ()
        return {each.pid for each in running if f"-e {self.gate} " in " ".join(each.info["cmdline"] or ())}

    def log(self):
        log = self.world.home / "model.jsonl"
        return log.read_text() if log.exists() else ""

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
            self.world.await_text(self.pane, DRAFT, PATIENCE)  # it has not been lost
        self.settle()
        if state in ("draft", "typing"):
            self.clear_draft()
        if state == "tiny":
            self.world.tmux("resize-window", "-t", self.pane, "-x", 160, "-y", 48)
            time.sleep(1)

    def clear_draft(self):
        """As the user would, at a moment when tess types nothing."""
        with queue.keyboard(record := records.get(NAME)):
            if set(look().box or "") <= set("".join([DRAFT, *KEYS])):
                box.erase(record)

    def settle(self):
        def settled():
            row = snapshot.row(NAME)
            if row.dialog_kind == "question":
                self.world.tess("choose", NAME, ANSWER, code=None)
            elif row.dialog:
                self.world.tess("deny", NAME, code=None)
            elif row.state == "idle" and row.queued and self.state in ("draft", "typing"):
                self.clear_draft()
            time.sleep(0.3)
            return row.state == "idle" and not row.queued

        until(settled, 2 * PATIENCE, lambda: f"stuck after {self.state}: {self.world.row(NAME)}")

    def finish(self):
        self.world.tess("inject", NAME, "the last word")
        until(lambda: "the last word" in json.dumps(requests(self.world)[-1]), PATIENCE, "the last word was not read")
        for fault, what in audit(self.sent, requests(self.world)):
            self.fault(fault, what)
        if (self.folder / "approved").exists():
            self.fault(APPROVAL, "a dialog's command ran")
        if (overheard := self.world.home / "overheard").exists() and overheard.read_bytes():
            self.fault(APPROVAL, f"another pane got {overheard.read_bytes()}")
        if (self.folder / "wrong").exists():
            self.fault(COMMAND, "a message's first word was run")

    def fault(self, kind, what):
        self.faults[kind] += 1
        self.notes.append(f"{kind}: {what}")

    def screen(self):
        return self.world.screen(self.pane).rstrip() if self.pane else ""
