import os
from dataclasses import replace
from unittest.mock import patch

import pytest

from tess.intents.names.closed import reopening
from tess.intents.names.resolve import Resolution, resolve
from tess.intents.plan.clause import Clause
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Draft
from tess.intents.table.step import Step
from tess.sessions.fleet import snapshot
from tess.sessions.pull import Pull
from tess.sessions.row import Row
from tess.sessions.state import State

FLEET = [
    Row("ledger", "claude", State.IDLE, since=30, tests="12 passed", pr=Pull(1, checks="passed", review="approved")),
    Row("avatars", "codex", State.IDLE, since=50, tests="1 failed, 3 passed: test_crop"),
    Row("pager", "claude", State.WORKING, since=90, tests="passed", conflict="with main in a.py"),
    Row("sitemap", "claude", State.IDLE, since=10, pr=Pull(2, state="merged", checks="passed", review="approved")),
    Row("invoices", "claude", State.IDLE, since=20, tests="passed", pr=Pull(3, state="draft", checks="pending")),
    Row("mailer", "gemini", State.IDLE, since=40, pr=Pull(4, review="changes-requested")),
]


@pytest.mark.parametrize(
    ("mention", "names"),
    [
        ("everything that's approved", "ledger"),
        ("whatever's green", "ledger pager"),
        ("the idle ones with passing tests", "ledger"),
        ("the one whose tests failed", "avatars"),
        ("the broken one", "avatars"),
        ("the red codex one", "avatars"),
        ("the one with the merge conflict", "pager"),
        ("anything that's already landed", "sitemap"),
        ("the draft", "invoices"),
        ("the one with changes requested", "mailer"),
        ("the one that just finished", "avatars"),
        ("the claude one that just finished", "ledger"),
        ("all the green ones except pager", "ledger"),
        ("the ones that aren't approved", ""),
        ("the red gemini one", ""),
    ],
)
def test_sessions_are_named_by_how_their_work_stands(mention, names):
    assert resolve(mention, FLEET).names == tuple(names.split())


def test_one_of_several_is_a_question_and_a_set_waits_for_a_yes():
    assert resolve("the green one", FLEET) == Resolution((), ("ledger", "pager"))
    assert not resolve("the green ones", FLEET).sure


def test_a_word_that_may_be_no_session_or_the_first_of_several_waits_for_a_yes():
    assert resolve("the draft one", FLEET).sure
    assert not resolve("the draft", FLEET).sure and not resolve("the one that just finished", FLEET).sure


@pytest.mark.parametrize(
    ("mention", "closed", "meant"),
    [
        ("the one I just killed", [], ["halted"]),
        ("the one I just killed", ["shut"], ["halted", "shut"]),
        ("the one I just closed", ["shut"], ["shut"]),
        ("the codex one that just crashed", ["shut"], ["fallen"]),
    ],
)
def test_what_is_wanted_back_may_have_been_stopped_closed_or_have_crashed(mention, closed, meant):
    dead = [Row("halted", "claude", State.DIED, stopped=True), Row("fallen", "codex", State.DIED)]
    context = Context(lambda: [*FLEET, *dead], closed=lambda: [Row(name, "claude", State.DIED) for name in closed])
    [draft] = reopening(Draft(Step("reopen", {}), True), Clause("reopen", (mention,)), context)
    assert (list(draft.gap.candidates) if draft.gap else [draft.step.slots["name"]]) == meant


def test_a_name_or_a_task_with_the_same_word_is_not_passed_over():
    namesake = Row("broken-links", "claude", State.WORKING)
    assert resolve("the broken one", [FLEET[0], namesake]).names == ("broken-links",)
    assert resolve("the broken one", [*FLEET, namesake]).candidates == ("avatars", "broken-links")
    assert resolve("the broken links one", [*FLEET, namesake]).names == ("broken-links",)
    mender = replace(namesake, name="mender", task="mend the failing tests")
    assert resolve("the failing tests one", [*FLEET, mender]).candidates == ("avatars", "mender")


def test_the_newest_and_the_oldest_are_told_by_when_they_were_started(world):
    for name in ("middle", "zebra", "apple"):
        world.tess("terminal", name, cwd=world.repo)
    with patch.dict(os.environ, world.env):
        fleet = snapshot.take()
        for mention in ("the newest", "the one I just started", "the last one I started", "my most recent session"):
            assert resolve(mention, fleet).names == ("apple",), mention
        assert resolve("the oldest one", fleet).names == ("middle",)
        assert resolve("the two oldest ones", fleet).names == ()
        assert resolve("the newest", [*fleet, FLEET[0]]).names == ()
