"""Questions about the work, from words to facts. tests/intents/facts/ has the answer of each kind."""

import re
from pathlib import Path

import pytest

from tess.intents import table
from tess.intents.parsers.tagger import embedded
from tess.intents.plan.clause import ASK, REPORTING
from tess.sessions import store
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.intents.facts.test_kinds import two_sessions_on_one_file
from tests.support.features import run

MANUAL = (Path(__file__).parents[3] / "docs/talking.md").read_text()
SHOWN = re.findall(r'"([^"]+)"', MANUAL.partition("| about | ask |")[2].partition("\n\n")[0])
FLEET = [Row(name, "claude", State.IDLE) for name in ("billing", "auth")]


def answer(world, question):
    user = run(world, "answer", question)
    assert user.data["sources"] == [], question
    return user.shown.strip()


def test_the_manuals_questions_are_read_as_kinds_of_question():
    kinds = [clause.verb for question in SHOWN for clause in embedded.parse(question, FLEET)]
    assert len(kinds) == len(SHOWN) and len({*kinds}) > 20
    assert all(kind.startswith(ASK) for kind in kinds), kinds


@pytest.mark.parametrize("words", ["ask billing whether it has pushed", "ask auth which files it changed"])
def test_a_question_for_an_agent_is_a_message(words):
    assert [clause.verb for clause in embedded.parse(words, FLEET)] == ["tell"]


def test_no_verb_that_answers_a_question_changes_anything():

    assert {table.verbs()[name].risk for name in REPORTING} == {table.Risk.READ}


def test_words_reach_the_facts_with_their_sessions_and_files(world):
    hub = world.use_github()
    trees = two_sessions_on_one_file(world)
    world.commit(trees["cache"], "cache.py", "x = 1\n")
    (trees["pager"] / "broken").write_text("x")
    world.tess("test", "pager", code=1)

    assert "+x = 1" in run(world, "diff", "cache").shown
    assert "+x = 1" not in world.tess("diff", "cache").stdout
    assert answer(world, "who touched cache.py?") == "cache changed cache.py."
    assert "pager changed orders.py" in answer(world, "which session edited the orders file")
    assert answer(world, "does pager have cache.py?") == "pager has no cache.py."
    assert "cache and pager both change orders.py" in answer(world, "do cache and pager overlap?")
    assert "the file broken exists" in answer(world, "why did pager's tests fail?")
    both = answer(world, "which branch is pager on, and is it behind main?")
    assert "on the branch pager" in both and "pager is up to date" in both and "cache" not in both
    assert "pager is on the branch" in world.tess("ask", "--yes", "I need pager's branch name").stdout

    run(world, "ship", "cache")
    assert "/pull/1" in answer(world, "what is the link of cache's pull request?")
    hub.pulls[0].check("lint", "FAILURE", "orders.py:1: error: bad name")
    assert "bad name" in answer(world, "show me the lint log")
    assert "it has failed lint" in answer(world, "can PR 1 be merged?")
    run(world, "done", "cache")
    assert "Shipped today: cache (#1" in answer(world, "what shipped today?")
    assert "cache was torn down" in answer(world, "how big is cache's change?")
    assert "Nothing was torn down" in answer(world, "what was torn down yesterday?")
    assert answer(world, "what's the weather like in Lisbon").startswith("tess cannot answer that")


def test_a_part_of_a_day_is_not_answered_as_the_whole_of_today(world):
    world.cwd = world.repo
    [old], _ = world.json("terminal", "old"), world.json("terminal", "fresh")
    store.db().execute("UPDATE sessions SET created = created - 7200 WHERE id = ?", (old["id"],))
    assert re.search(
        r"1 session started since \d\d:\d\d \w+: fresh", answer(world, "what was started in the last hour?")
    )
    assert "18:00 yesterday" in answer(world, "what happened overnight?")
    assert "00:00 today" in answer(world, "what shipped this morning?")
    assert "fresh" in answer(world, "what was started in the last forty five minutes?").partition(" since ")[2]
