"""Messages to real agents in random states: is any lost, doubled, or taken as an approval?

    tests/sandbox python -m benchmarks.delivery [MESSAGES] [SEED]

Two Claude Code and two Codex sessions run against the mock model. Each is put in a state drawn at random, gets one to
four messages through `tess tell`, and is then let go; a dialog is denied. Nothing but `tell` delivers them.

The count is taken from the model's side: how often a message's whole text stands in the session's last request, which
holds its whole conversation. A message was taken as an approval if the dialog's command ran or its question got an
answer, and as a command if its `!touch` ran. The exit status is 1 if any of that happened.
"""

import json
import random
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.support.agents import BOTH, QUESTION, spawn
from tests.support.mock_model import history_of
from tests.support.world import World, until

SESSIONS_EACH = 2
STATES = ("idle", "replying", "in a tool", "approval", "about to ask", "question", "draft", "copy mode")
SHAPES = (
    "{mark}",
    "y {mark}",
    "1 {mark}",
    "!touch wrong # {mark}",
    "/clear {mark}",
    "- {mark}\n- two\n- three\n\nfive",
    "{mark} ends in \\",
    "{mark} see @README.md",
    "{mark} 'é' \"$HOME\" 日本語;",
    "{mark} " + "long " * 300 + "end",
)


@dataclass
class Sent:
    agent: str
    state: str
    text: str
    outcome: str
    seconds: float
    heard: int = 0


class Driver:
    """One session, and the messages that it is sent."""

    def __init__(self, world, agent, name, seed):
        self.world, self.agent, self.name, self.dice = world, agent, name, random.Random(f"{seed} {name}")
        row = spawn(world, agent, name)
        self.pane, self.folder = row["pane"], Path(row["dir"])
        self.sent, self.wrong = [], Counter()

    def run(self, count):
        while len(self.sent) < count:
            state = self.dice.choice(STATES)
            self.enter(state)
            for _ in range(min(self.dice.randint(1, 4), count - len(self.sent))):
                time.sleep(self.dice.random() * 0.2)
                self.tell(state)
            self.leave(state)
        self.world.tess("inject", self.name, last := f"the end of {self.name}")
        self.count(last)

    def enter(self, state):
        scripts = {
            "replying": "SLEEP: 2 ;; SAY: slow",
            "in a tool": "RUN: sleep 2",
            "approval": "ESCALATE: touch approved",
            "about to ask": f"SLEEP: {self.dice.random():.2f} ;; ESCALATE: touch approved",
            "question": f"{QUESTION[self.agent]} ;; SLEEP: 3 ;; SAY: asked",
        }
        if state in scripts:
            self.world.tess("inject", self.name, scripts[state])
        if state in ("approval", "question"):
            until(lambda: self.world.row(self.name)["state"] != "working")
        elif state == "draft":
            self.world.tmux("send-keys", "-t", self.pane, "-l", "half typed")
            self.world.await_text(self.pane, "half typed")
        elif state == "copy mode":
            self.world.tmux("copy-mode", "-t", self.pane)

    def tell(self, state):
        text = self.dice.choice(SHAPES).format(mark=f"<{self.name} {len(self.sent)}>")
        began = time.perf_counter()
        [receipt] = self.world.json("tell", self.name, "--", text, code=None)
        self.sent.append(Sent(self.agent, state, text, receipt["outcome"], time.perf_counter() - began))

    def leave(self, state):
        def settled():
            row = self.world.row(self.name)
            if row["state"] == "blocked":
                self.world.tess("deny", self.name, code=None)
            time.sleep(0.1)
            return row["state"] == "idle" and not row["queued"]

        until(settled, 120, lambda: f"{self.name} is stuck after {state}:\n{self.world.screen(self.pane)}")
        if state == "draft":
            until(lambda: "half typed" in self.world.screen(self.pane), what=f"{self.name} lost its draft")
            self.world.tmux("send-keys", "-t", self.pane, "C-e", "C-u")

    def count(self, last):
        body = until(lambda: last_request(self.world, last))
        conversation = "\0".join(filter(None, history_of(body)))
        for message in self.sent:
            message.heard = conversation.count(message.text)
        answered = json.dumps(body).count('\\"Which db?\\"=') + conversation.count('[{"answer":')
        self.wrong["taken as an approval"] = (self.folder / "approved").exists() + answered
        self.wrong["run as a command"] = int((self.folder / "wrong").exists())
        self.wrong["drafts sent"] = conversation.count("half typed")


def last_request(world, words):
    with (world.home / "model.jsonl").open() as log:
        lines = [line for line in log if words in line and line.endswith("\n")]
    return json.loads(max(lines, key=len))["body"] if lines else None


def main(total=500, seed=1):
    with World() as world:
        names = [(agent, f"{agent}{number}") for agent in BOTH for number in range(SESSIONS_EACH)]
        drivers = [Driver(world, agent, name, seed) for agent, name in names]
        with ThreadPoolExecutor(len(drivers)) as pool:
            list(pool.map(lambda at: drivers[at].run(len(range(at, total, len(drivers)))), range(len(drivers))))
    sent = [message for driver in drivers for message in driver.sent]
    print("| agent | state | sent | delivered | queued | refused | lost | doubled | median ms |\n" + "| --- " * 9 + "|")
    for agent, state in ((agent, state) for agent in BOTH for state in STATES):
        if some := [message for message in sent if (message.agent, message.state) == (agent, state)]:
            said, heard = Counter(m.outcome for m in some), Counter(min(m.heard, 2) for m in some)
            figures = (len(some), said["delivered"], said["queued"], said["refused"], heard[0], heard[2])
            median = statistics.median(message.seconds for message in some) * 1000
            print(f"| {agent} | {state} | {' | '.join(map(str, figures))} | {median:.0f} |")
    wrong = {"lost": sum(not m.heard for m in sent), "doubled": sum(m.heard > 1 for m in sent)}
    wrong |= {kind: sum(driver.wrong[kind] for driver in drivers) for kind in drivers[0].wrong}
    print(f"\n{len(sent)} messages: " + ", ".join(f"{number} {kind}" for kind, number in wrong.items()))
    for message in (message for message in sent if message.heard != 1):
        print(f"heard {message.heard} times, {message.outcome}, {message.state}: {message.text[:60]!r}")
    return int(any(wrong.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
