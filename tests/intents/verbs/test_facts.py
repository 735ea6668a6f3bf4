"""Questions about the work get facts."""

import os
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from tess.base.errors import TessError
from tess.intents import dispatch
from tess.intents.table.step import Step
from tests.support.features import land_on_origin, run
from tests.support.user import ScriptedUser, text_of


def answer(world, question):
    user = run(world, "answer", question)
    assert user.data["sources"] == [], question
    return user.shown


def two_sessions_on_one_file(world):
    world.env["TESS_TEST_CMD"] = 'test ! -e broken || { echo "the file broken exists"; exit 1; }'
    trees = {}
    for name in ("cache", "pager"):
        world.tess("terminal", name, cwd=world.repo)
        trees[name] = Path(world.tess("path", name).stdout.strip())
        world.commit(trees[name], "orders.py", f"{name} = 1\n")
    return trees


def test_files_tests_conflicts_links_and_what_ended_are_answered_exactly(world):
    world.use_github()
    trees = two_sessions_on_one_file(world)
    world.commit(trees["cache"], "cache.py", "x = 1\n")
    world.commit(trees["pager"], "broken", "x")

    assert "+x = 1" in run(world, "diff", "cache").shown
    assert "+x = 1" not in world.tess("diff", "cache").stdout
    assert answer(world, "who touched cache.py?").strip() == "cache changed cache.py."
    assert "pager changed orders.py" in answer(world, "which session edited the orders file")
    assert "not been changed by cache or pager" in answer(world, "did anyone change src/app.py")
    assert "cache and pager both change orders.py" in answer(world, "what conflicts?")
    assert "pager is untested" in answer(world, "did the tests pass on pager?")
    with suppress(TessError):
        run(world, "test", "pager")
    assert "the file broken exists" in answer(world, "why did pager's tests fail?")
    ready = answer(world, "what's ready for review?")
    assert "cache is ready" in ready and "pager" not in ready
    assert "pager is not ready for review" in answer(world, "is pager ready for review?")
    assert "orders.c has not been changed" in answer(world, "who touched orders.c?")

    assert "No pull request was shipped" in answer(world, "what shipped today?")
    run(world, "ship", "cache")
    assert "/pull/1" in answer(world, "what is the link of cache's pull request?")
    land_on_origin(world, "orders.py", "theirs = 1\n")
    world.git("fetch", "-q", cwd=world.repo)
    assert "pager conflicts with main in orders.py" in answer(world, "does pager conflict with main?")
    run(world, "done", "cache")
    assert "Shipped: cache (#1" in answer(world, "what shipped today?")
    assert "Torn down: cache." in answer(world, "what did I tear down today?")
    assert "Nothing was torn down" in answer(world, "what was torn down yesterday?")


def ask(world, question, last=None):
    user = ScriptedUser()
    with patch.dict(os.environ, world.env):
        result = dispatch.run(user, Step("answer", {"text": question, "last": last}))
    return (user.shown + text_of(result.screen)).strip()


def test_failures_commits_pull_requests_and_the_day_are_answered_in_any_words(world):
    hub = world.use_github()
    trees = two_sessions_on_one_file(world)
    (trees["pager"] / "broken").write_text("x")
    world.tess("test", "pager", code=1)

    assert "the file broken exists" in ask(world, "why did they fail?", last="pager")
    assert "cache is untested" in ask(world, "which sessions haven't been tested yet?")
    assert "cache and pager both change" in ask(world, "do any of these branches conflict with each other?")
    assert "pager has 1 uncommitted file (broken) and 1 unpushed commit" in ask(world, "anything uncommitted?")
    assert ask(world, "how long has it been running?", last="pager").startswith("pager was started")
    assert "2 sessions started today: cache and pager" in ask(world, "how many sessions did I start today?")
    assert "0 sessions started" in ask(world, "how many sessions did I start yesterday?")

    run(world, "ship", "cache")
    assert "cache has nothing uncommitted or unpushed" in ask(world, "does cache have unpushed commits?")
    assert "#1 can be merged" in ask(world, "is the cache PR mergeable?")
    hub.pulls[0].check("lint", "FAILURE", "orders.py:1: error: bad name")
    hub.pulls[0].thread("orders.py", 1, ("maria", "Call it total"))
    assert "bad name" in ask(world, "what does the lint check complain about?")
    assert "it has failed lint" in ask(world, "can PR 1 be merged?")
    assert "Call it total" in ask(world, "any review comments on PR 1?")
    assert "No open session has that pull request" in ask(world, "any review comments on PR 7?")
    assert "Shipped today: cache (#1" in ask(world, "what have you done today?")
    assert "pager is now" in ask(world, "write me a standup summary")
    assert ask(world, "what's the weather like in Lisbon").startswith("tess cannot answer that")


def test_a_request_is_shown_and_not_judged_and_a_change_is_traced_to_its_prompt(world):
    world.use_claude()
    world.tess("claude", "billing", "RUN: touch invoice.txt")
    world.await_state("billing", "blocked")
    assert "wants to run touch invoice.txt" in ask(world, "what command is it trying to run now?")
    judged = ask(world, "is that safe?", last="billing")
    assert "cannot judge" in judged and "touch invoice.txt" in judged
    world.tess("approve", "billing")
    world.await_state("billing", "idle")
    assert 'billing was told: "RUN: touch invoice.txt' in ask(world, "who told it to change invoice.txt?")
    assert "No turn" in ask(world, "who told it to change other.txt?")
    assert "billing is not asking anything" in ask(world, "what is billing asking?")
