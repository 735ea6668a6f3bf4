"""Every verb through the command line, the prompt, MCP and the web page, for several sizes of fleet and repository.

    tests/sandbox python -m benchmarks.speed [--sessions 3,30,300] [--files 20,50000] [--rounds 3] [--agents 30]

Figures are medians in milliseconds. "command" is the whole process. "prompt" is an exact line through the REPL's
conversation, up to its last line of output. "MCP" is a round trip from the SDK's client; a verb that there waits for
the user's yes is not timed. "web" is the same line sent as the page sends it, until its outcome has come back. The
first sessions are real Claude Code on the mock model, and the rest are terminals. In the large repository all but
three sessions share a worktree. A unit is `python -c pass`, which takes turns with the commands that it measures.
"""

import argparse
import json
import os
import pty
import shlex
import statistics
import sys
import threading
from collections import defaultdict
from contextlib import redirect_stdout, suppress
from pathlib import Path

import httpx

from benchmarks.timing import move_into, once_ms, table
from benchmarks.worktrees import fill
from tess.base.program import hook_command
from tess.intents import table as verb_table
from tess.intents.table import Reach, command_line
from tess.sessions.fleet import snapshot
from tess.sessions.launch import spawn
from tess.sessions.spec import Spec
from tess.sessions.store import records
from tess.shell.conversation import Conversation
from tess.shell.ui.terminal import Terminal
from tests.support.agents import QUESTION
from tests.support.mcp_client import connect
from tests.support.repositories import fake_program
from tests.support.user import ScriptedUser
from tests.support.web import Device, Server
from tests.support.world import World, free_port, until

USUAL_FLEET, TURNS = 30, 15
INTERFACES = ("command", "prompt", "MCP", "web")
# Run in this order. `s0` is an idle agent, and `{new}` a name that is fresh each time.
READING = """
status; status s0; tally; digest; report s0; pane s0; wait s0; spend; diff s0; ls; wt; path s0; clean; recover
branches --dry-run; resume login test --limit 5; answer 'did we fix the login test'; todo list; todo all; ritual list
doctor; rights; receipts; commands; help; version; primer; watch status; note acme; brief; people; companies
queue; when; compare; pr; repos; hub; log; reminders; company acme; todo path; mic list; serve devices
completion bash; todo hook
"""
CHANGING = """
tell s0 hello; inject s0 hello; budget s0 50; rename s0 {new}; rename {new} s0; env s0; add acme -- a line
todo add -- {new}; todo done {new}; todo reopen {new}; todo rm {new}; todo clear; grant other s0; revoke other s0
mcp rotate other; commands run hello; commands new {new}; mcp token {new}; log -- a line; person ann -- a line
interrupt s0; test s1; sync s1; ritual save {new}
team team.yaml --dry-run; ritual review-stack --dry-run; orchestrate goal --dry-run
primer install; primer remove; ritual default review-stack; browser grant s2 {origin}; browser revoke s2
deps s2 --trust; preview s2 --trust; preview s2 --stop; lease end s2
"""
TURNS_OF_S0 = "approve s0; undo s0; redo s0; deny s0; choose s0 sqlite; unsend s0; forward s0 tests"
LIFE = """
new {new}; rm {new}; claude {new}a hello; kill {new}a; reopen {new}a; ship {new}a; merge {new}a; done {new}a
"""
AWAITS_A_YES_OVER_MCP = {
    "ship",
    "merge",
    "kill",
    "done",
    "grant",
    "todo_add",
    "todo_done",
    "test",
    "sync",
    "undo",
    "redo",
}
# In npm's place, so that `deps` and `preview` time tess alone.
NPM = f'[ "$1" != run ] || exec {sys.executable} -m http.server --bind 127.0.0.1 "$PORT"'


def lines(script):
    return [line.strip() for line in script.replace("\n", ";").split(";") if line.strip()]


class Page:
    """A device that keeps its line open, as a page does."""

    def __init__(self, device):
        self.device, self.jobs, self.news = device, {}, threading.Condition()
        threading.Thread(target=self.follow, daemon=True).start()

    def follow(self):
        with suppress(httpx.HTTPError), self.device.events() as events:
            for news in events:
                with self.news:
                    self.jobs |= {job["id"]: job for job in news.get("jobs", ())}
                    self.news.notify_all()

    def say(self, text, **more):
        key = self.device.post(kind="say", text=text, **more).raise_for_status().json()["id"]
        with self.news:
            assert self.news.wait_for(lambda: key in self.jobs and not self.jobs[key]["running"], 300), text
        return self.jobs[key]


class Bench:
    def __init__(self, world, client, page):
        self.world, self.client, self.tools, self.page = world, client, client.tools(), page
        self.conversation = Conversation(Terminal(frozenset({"--yes"})))
        self.count, self.verbs = 0, set()

    def time(self, script, rounds):
        times = defaultdict(list)
        for interface in INTERFACES * rounds:
            self.count += 1
            for line in lines(script):
                words = shlex.split(line.format(new=f"n{self.count}x", origin=self.world.model_url))
                step = command_line.read(words).step
                self.verbs.add(step.verb)
                self.prepare(step)
                if self.offers(interface, step.verb):
                    try:
                        ms = once_ms(getattr(self, interface.lower()), words, step)
                        times[line, interface].append(ms)
                        print(f"{ms:.0f} ms: {line}, {interface}", file=sys.stderr)
                    except AssertionError as refusal:
                        print(f"Not timed, as it failed or was refused: {line}, {interface}: {str(refusal)[-200:]!r}")
                elif script is not READING and self.offers("command", step.verb):
                    self.command(words, step)
        return {key: statistics.median(values) for key, values in times.items()}

    def offers(self, interface, verb):
        if interface == "MCP":
            return verb in self.tools and verb not in AWAITS_A_YES_OVER_MCP
        if verb == "lease_end" or (interface, verb) == ("web", "commands_run"):  # a client's, and a terminal's
            return False
        return interface == "command" or verb in verb_table.verbs(Reach.REPL)

    def prepare(self, step):
        world, gate = self.world, self.world.home / f"gate{self.count}"
        records.update(records.get("s2"), owner="" if step.verb == "lease_end" else "bench")
        if step.verb in ("approve", "deny", "choose"):
            world.tess("inject", "s0", QUESTION["claude"] if step.verb == "choose" else f"RUN: touch asked{self.count}")
            until(lambda: snapshot.row("s0").state == "blocked")
        elif step.verb == "unsend":
            world.tess("inject", "s0", f"HOLD: {gate} ;; SAY: over")
            world.tess("tell", "s0", "hello")
        elif step.verb in ("tell", "inject", "wait", "undo", "redo"):
            until(lambda: snapshot.row("s0").state == "idle")
        elif step.verb == "forward":
            gate.touch()  # ends the turn that was held for `unsend`
            until(lambda: snapshot.row("s0").state == "idle")
            world.tess("test", "s0", env={"TESS_TEST_CMD": "false"}, code=1)
        elif step.verb == "deps":
            for name in ("package.json", "package-lock.json"):
                world.commit(records.get("s2").dir, name, json.dumps({"scripts": {"dev": f"serve {self.count}"}}))
        elif step.verb == "lease_end":
            world.tess("grant", "bench", "s2", "--yes")
        elif step.verb == "ship":
            self.world.commit(records.get(step.slots["session"]).dir, f"work{self.count}.txt", "work")

    def command(self, words, step):
        self.world.tess(*with_yes(words, step))

    def prompt(self, words, step):
        with open(os.devnull, "w") as screen, redirect_stdout(screen):
            turn = self.conversation.take(shlex.join(with_yes(words, step)))
            turn = self.conversation.take("yes") if turn.question else turn
        assert not turn.code, (words, turn)

    def mcp(self, words, step):
        reply = self.client.call(step.verb, **step.slots)
        assert reply["outcome"] == "done", (words, reply)

    def web(self, words, step):
        job = self.page.say(shlex.join(with_yes(words, step)))
        job = self.page.say("yes", after=job["id"]) if job.get("asks") else job
        assert job.get("ok"), job["lines"]


def with_yes(words, step):
    cut = words.index("--") if "--" in words else len(words)
    return words if step.verb == "commands_run" else [*words[:cut], "--yes", *words[cut:]]


def furnish(world, files):
    world.use_claude()
    world.use_github()
    fill(world, files)
    world.git("push", "-q", "origin", "main")
    world.env |= {"TESS_VAULT": str(world.home / "vault"), "TESS_MCP_SESSIONS": "1000", "TESS_TEST_CMD": "true"}
    world.env |= {"TESS_FIRST_PORT": str(free_port()), "BROWSER": "true"}
    fake_program(world, "npm", NPM)
    for note in ("hub/NOW.md", "hub/Log.md", "hub/Companies/Acme.md"):
        world.write(f"vault/{note}", "A note.\n")
    world.write(".config/tess/commands/hello", "#!/bin/sh\n", 0o755)
    world.write(world.repo / "team.yaml", "agents: [{name: a, prompt: one}, {name: b, prompt: two}]")
    move_into(world)


def grow(size, apart, agents):
    def spec(number):
        feature = f"s{number}" if number < apart else "s1"
        agent, task = ("claude", "fix the login test") if number < agents else ("terminal", "cat")
        return Spec(f"s{number}", agent, task, feature, owner="bench", browser=number == 2 and agent == "claude")

    wanted = [spec(number) for number in range(size) if not records.find(f"s{number}")]
    for at in range(0, len(wanted), 3):
        failures = [row for row in spawn.several(ScriptedUser(), wanted[at : at + 3]) if isinstance(row, Exception)]
        assert not failures, failures
    until(lambda: all(row.state == "idle" for row in snapshot.take() if row.agent == "claude"))


def first_prompt(world):
    leader, follower = pty.openpty()
    process = world.start("tess", stdin=follower, stdout=follower, stderr=follower)
    shown = b""
    while "▸".encode() not in shown:
        shown += os.read(leader, 65536)
    process.kill()
    for end in (leader, follower):
        os.close(end)


def whole_processes(world):
    record = records.get("s1")  # the hook of s0, which has a budget, also waits for the last reply's cost
    call = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git status"}})
    hook = [*hook_command(), record.id, record.launch.mark]
    actions = {
        "python -c pass": lambda env: world.run(sys.executable, "-c", "pass"),
        "tess --help": lambda env: world.tess("--help", env=env),
        "tess todo": lambda env: world.tess("todo", env=env),
        "a hook": lambda env: world.run(*hook, stdin=call, env=env),
        "tess status": lambda env: world.tess("status", env=env),
        'tess ask "is anybody waiting?"': lambda env: world.tess("ask", "is anybody waiting?", env=env),
        "the first prompt": lambda env: first_prompt(world),
    }
    rows = {what: [what] for what in actions}
    for env in ({}, {"TESS_WARM_MINUTES": "0"}):
        turns = [{what: once_ms(action, env) for what, action in actions.items()} for _ in range(TURNS)]
        times = {what: statistics.median(turn[what] for turn in turns) for what in actions}
        for what, ms in times.items():
            rows[what] += [ms, f"{ms / times['python -c pass']:.1f}"]
    table(["whole process", "warm, ms", "units", "cold, ms", "units"], rows.values())


def measure(files, sizes, rounds, agents):
    with World() as world:
        furnish(world, files)
        token = world.json("mcp", "token", "bench", "--auto")["token_file"]
        world.tess("mcp", "token", "other")
        with connect(world, "--token-file", token) as client:
            bench, found = Bench(world, client, Page(Device(Server(world)))), {}
            for size in sizes:
                grow(size, apart=size if files < 1000 else 3, agents=agents)
                if size == USUAL_FLEET and files < 1000:
                    whole_processes(world)
                found[size] = bench.time(READING, rounds)
                for script in (CHANGING, TURNS_OF_S0, LIFE):
                    found[size] |= bench.time(script, 1)

    def cell(size, line):
        return " / ".join(f"{found[size][line, way]:.0f}" if (line, way) in found[size] else "–" for way in INTERFACES)

    rows = [
        (f"`{line}`", *(cell(size, line) for size in sizes)) for line in lines(READING + CHANGING + TURNS_OF_S0 + LIFE)
    ]
    table([f"{files:,} files: {' / '.join(INTERFACES)}", *(f"{size} sessions" for size in sizes)], rows)
    return bench.verbs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", default="3,30,300")
    parser.add_argument("--files", default="20,50000")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--agents", type=int, default=30)
    given = parser.parse_args()
    verb_table.load("tess.shell.verbs")
    start, timed = Path.cwd(), set()
    for files in map(int, given.files.split(",")):
        timed |= measure(files, [int(size) for size in given.sessions.split(",")], given.rounds, given.agents)
        os.chdir(start)
    print("Not timed here:", ", ".join(verb.command for name, verb in verb_table.verbs().items() if name not in timed))


if __name__ == "__main__":
    main()
