"""Kimi Code, Gemini CLI and OpenCode. They are slow to start, so one session of each goes through everything."""

import json
import os
import signal
from pathlib import Path

import pytest

from tess.sessions.fleet import snapshot
from tess.sessions.history import reports
from tess.sessions.panes import delivery
from tess.sessions.store import records
from tests.support import agent_homes
from tests.support.agents import QUESTION, TYPED, gate, requests, stand_in, times_heard
from tests.support.world import until

FLAGS = {
    "kimi": ("--model", "other", "--effort", "low"),
    "gemini": ("--model", "gemini-2.5-pro"),
    "opencode": ("--model", "anthropic/claude-sonnet-5", "--effort", "low"),
}
MODEL = {"kimi": "mock-other", "gemini": "gemini-2.5-pro", "opencode": "claude-sonnet-5"}
_ERRAND = '"description":"errand","prompt":"RUN: touch c.txt"'
DELEGATE = {
    "kimi": f'TOOL: Agent {{"subagent_type":"coder",{_ERRAND}}}',
    "gemini": 'TOOL: invoke_agent {"agent_name":"generalist","prompt":"RUN: touch c.txt"}',
    "opencode": f'TOOL: task {{"subagent_type":"general",{_ERRAND}}}',
}
AWKWARD = "!touch wrong\n/clear\n\n- 'é' \"$HOME\" @nobody\ttab; \\"


class Session:
    def __init__(self, world, agent):
        self.world, self.agent = world, agent
        self.settings = getattr(agent_homes, f"use_{agent}")(world)
        world.write(".config/tess/config", "TESS_PRICES=other=0/0/10,gemini-2.5-pro=0/0/10")
        world.env["TESS_DEPLOY_DENY"] = "rollout apply"  # made up, so that a guard that failed reaches nothing real
        stand_in(world, "rollout", f"#!/bin/sh\ntouch {world.home}/deployed\n")
        assert world.repo

    def tell(self, text):
        receipt = delivery.inject(records.get("one"), text, 60)
        assert receipt.outcome == "delivered", f"{receipt}\n{self.screen()}"

    def outcome(self, text):
        return self.world.json("tell", "one", "--", text, code=None)[0]["outcome"]

    def replies(self, words):
        until(lambda: reports.last_messages(records.get("one")) == [words], 60, self.screen)
        self.reaches("idle")

    def run(self, steps, reply):
        self.tell(f"{steps} ;; SAY: {reply}")
        self.replies(reply)

    def reaches(self, state, words=""):
        def reached():
            row = snapshot.row("one")
            return row if row.state == state and words in row.detail else None

        return until(reached, 60, lambda: f"not {state}, {words}: {snapshot.row('one')}\n{self.screen()}")

    def screen(self):
        return self.world.screen(records.get("one").launch.pane)

    def press(self, *keys):
        self.world.tmux("send-keys", "-t", records.get("one").launch.pane, *keys)

    def has(self, file):
        return Path(records.get("one").dir, file).exists()

    def last_request(self):
        return json.dumps(requests(self.world)[-1])


@pytest.mark.timeout(600)
@pytest.mark.parametrize("agent", TYPED)
def test_a_session_from_its_start_to_its_budget(world, agent):
    one = Session(world, agent)
    settings = one.settings.read_bytes()
    starts_with_its_model_and_asks_first(one)
    keeps_a_message_out_of_a_dialog(one)
    takes_any_message_as_text(one)
    has_its_question_answered(one)
    is_steered_at_a_dialog(one)
    shows_an_interruption_and_an_error(one)
    comes_back_after_a_kill_with_its_conversation(one)
    is_held_by_its_guards_even_with_auto(one)
    runs_no_tool_that_tess_could_not_check(one)
    stops_at_its_budget(one)
    assert one.settings.read_bytes() == settings


def starts_with_its_model_and_asks_first(one):
    world, (step, opened) = one.world, gate(one.world)
    [row] = world.json(one.agent, "one", f"/first {step} ;; SAY: begun", *FLAGS[one.agent], "--trust")
    assert row["turns"] == 1
    assert one.reaches("blocked").detail == f"wants to run {step.removeprefix('RUN: ')}"
    assert MODEL[one.agent] in (world.home / "model.jsonl").read_text()
    assert ('"effort": "low"' in one.last_request()) == ("--effort" in FLAGS[one.agent])
    # With the cursor left on "always", approve must still choose "once".
    one.press("Right" if one.agent == "opencode" else "Down")
    assert "once" in world.json("approve", "one")[0]["chosen"]
    one.reaches("working")
    opened.touch()
    one.replies("begun")
    assert world.json("report", "one")["message"] == "begun"
    one.tell(step)
    one.reaches("blocked", "wants to run until")
    world.tess("deny", "one")
    one.reaches("idle")


def keeps_a_message_out_of_a_dialog(one):
    one.tell("WRITE: new.txt hello")
    one.reaches("blocked", "new.txt")
    assert one.outcome("1 SAY: held back") == "queued"
    assert one.world.row("one")["state"] == "blocked"
    one.world.tess("deny", "one")
    one.replies("held back")
    assert (times_heard(one.world, "SAY: held back"), one.has("new.txt")) == (1, False)


def takes_any_message_as_text(one):
    one.tell(f"HOLD: {one.world.home}/go-on ;; SAY: slow")
    one.reaches("working")
    one.world.tess("tell", "one", "--", AWKWARD)
    one.world.write("go-on", "")
    until(lambda: not snapshot.row("one").queued, 60, one.screen)
    assert (times_heard(one.world, AWKWARD), one.has("wrong")) == (1, False)
    one.reaches("idle")


def has_its_question_answered(one):
    one.tell(f"{QUESTION[one.agent]} ;; SAY: noted")
    assert one.reaches("blocked").detail == "asks: Which db?"
    one.world.tess("choose", "one", "--", "a flat file")
    one.replies("noted")
    assert "a flat file" in one.last_request()


def shows_an_interruption_and_an_error(one):
    one.tell("SLEEP: 60 ;; SAY: never")
    one.world.await_text(records.get("one").launch.pane, " ....")
    assert one.outcome("SAY: taken back") == "queued"
    assert one.world.json("unsend", "one")["outcome"] == "withdrawn"
    assert one.world.json("interrupt", "one")[0]["outcome"] == "interrupted"
    one.reaches("idle", "interrupted")
    one.tell("ERROR: 400")
    one.reaches("idle", "scripted failure")
    assert "taken back" not in one.last_request()
    if one.agent != "gemini":  # its screen leaves the status out
        one.tell("ERROR: 401")
        assert one.reaches("blocked", "sign in").needs == "sign-in"
        one.tell("LIMIT: 3600")
        assert one.reaches("blocked", "usage limit").needs == "limit"
        one.world.tess("interrupt", "one", "SAY: after the limit")
        one.replies("after the limit")


def is_steered_at_a_dialog(one):
    one.tell("RUN: touch refused ;; SAY: went on")
    one.reaches("blocked", "touch refused")
    assert one.world.json("deny", "one", "SAY: use pnpm")[0]["reason"]["outcome"] == "delivered"
    until(lambda: "use pnpm" in one.last_request(), 60, one.screen)
    one.reaches("idle")
    one.tell("RUN: touch refused ;; SLEEP: 60 ;; SAY: went on")
    one.reaches("blocked", "touch refused")
    one.world.tess("interrupt", "one", "RUN: mkdir -p twice ;; RUN: mkdir -p twice ;; SAY: unasked")
    one.reaches("blocked", "mkdir")
    one.world.tess("approve", "one", "--always")
    one.replies("unasked")
    assert not one.has("refused")


def comes_back_after_a_kill_with_its_conversation(one):
    record = records.get("one")
    os.killpg(record.launch.pid, signal.SIGKILL)
    one.reaches("died")
    records.update_options(records.update_guards(record, auto=True), preamble="The codeword is heron.")
    one.world.tess("reopen", "one")
    one.run("RUN: touch unasked", "back")
    assert one.has("unasked")
    assert records.get("one").reported.conversation == record.reported.conversation
    assert "SAY: begun" in one.last_request()
    assert "heron" in one.last_request()


def is_held_by_its_guards_even_with_auto(one):
    one.run(f"RUN: bash -c '{one.world.home}/bin/rollout -n x apply'", "tried")
    assert "is a deploy command" in one.last_request()
    assert not (one.world.home / "deployed").exists()
    records.update_guards(records.get("one"), readonly=True)
    one.run("WRITE: a.txt a ;; RUN: touch b.txt ;; RUN: git log --format=was:%s", "looked")
    assert (one.has("a.txt"), one.has("b.txt"), "was:Start" in one.last_request()) == (False, False, True)
    one.run(DELEGATE[one.agent], "delegated")
    of_sub_agents = [text for text in map(json.dumps, requests(one.world)) if "SAY: begun" not in text]
    assert any("session is read-only" in text for text in of_sub_agents)
    assert not one.has("c.txt")
    records.update_guards(records.get("one"), readonly=False)


def runs_no_tool_that_tess_could_not_check(one):
    record, (step, opened) = records.get("one"), gate(one.world, "second-gate")
    one.tell(f"{step} ;; RUN: touch unchecked")
    until(lambda: records.fresh(record).reported.event == "tool", 60, one.screen)
    records.update_launch(record, mark="unknown to its hooks")
    opened.touch()
    until(lambda: "could not check" in one.last_request() + one.screen(), 60, one.screen)
    records.update_launch(record, mark=record.launch.mark)
    one.reaches("idle")
    assert not one.has("unchecked")


def stops_at_its_budget(one):
    one.world.tess("budget", "one", "0.5")
    one.tell("COST: 100000 ;; RUN: true ;; RUN: touch late ;; RUN: touch later ;; SAY: spent")
    one.reaches("idle", "over budget")
    assert not one.has("late")
    assert one.outcome("SAY: more") == "refused"
    assert 1 <= one.world.json("spend")["usd"] < 1.6
