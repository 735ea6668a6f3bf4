"""Each kind of question has a true answer. tests/intents/verbs/test_facts.py puts them in words."""

import os
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from tess.intents import dispatch, facts
from tess.intents.facts.kinds import KINDS
from tess.intents.parsers.tagger import tags
from tess.intents.plan.clause import ASK, Clause
from tess.intents.table.step import Step
from tess.sessions import store
from tests.support.features import land_on_origin, run
from tests.support.user import ScriptedUser, text_of
from tests.support.world import until


def found(world, kind, *mentions, text="", last=None, group=(), said="", spared=()):
    clause = Clause(ASK + kind, mentions, {"text": text}, said=said, spared=spared)
    with patch.dict(os.environ, world.env):
        return facts.of_clause(ScriptedUser(), clause, facts.context_of(last, group))


def fact(*arguments, **options):
    answer = found(*arguments, **options)
    return text_of(answer.result.screen).strip() if answer.result else answer.lacking


def two_sessions_on_one_file(world):
    world.env["TESS_TEST_CMD"] = 'test ! -e broken || { echo "the file broken exists"; exit 1; }'
    trees = {}
    for name in ("cache", "pager"):
        world.tess("terminal", name, cwd=world.repo)
        trees[name] = Path(world.tess("path", name).stdout.strip())
        world.commit(trees[name], "orders.py", f"{name} = 1\n")
    return trees


def test_every_kind_that_the_parser_learns_has_an_answer():
    assert KINDS.keys() == tags.declared("ask").keys()


def test_no_kind_fails_on_an_empty_fleet_a_plain_folder_a_lost_worktree_or_a_closed_session(world, tmp_path):
    for kind in KINDS:
        assert fact(world, kind, text="idle") or kind == "standup", kind
    world.tess("terminal", ".", cwd=tmp_path)
    [plain] = [row["name"] for row in world.json("status")]
    trees = two_sessions_on_one_file(world)
    run(world, "done", "cache")
    trees["pager"].rename(tmp_path / "moved")
    for kind in KINDS:
        for name in (plain, "pager"):
            assert found(world, kind, name, text="a.py").result or kind in ("meaning", "owner"), (kind, name)
        assert "cache was torn down" in fact(world, kind, "cache", text="a.py"), kind
    assert "not a git checkout" in fact(world, "size", plain)
    assert "no longer a worktree" in fact(world, "touched", "pager", text="orders.py")


def test_what_changed_is_told_from_git(world):
    trees = two_sessions_on_one_file(world)
    (trees["cache"] / "docs").mkdir()
    (trees["cache"] / "docs/notes.md").write_text("one\ntwo\n")

    assert fact(world, "files", "cache") == "cache changed 2 files: docs/notes.md and orders.py."
    assert fact(world, "size", "cache").startswith("cache has changed 2 files, with 3 lines added and 0 removed")
    assert "cache has 1 commit that main lacks" in fact(world, "commits", "cache")
    assert fact(world, "branch", "cache") == "cache is on the branch cache in app, based on main."
    assert fact(world, "unsaved", "cache") == "cache has 1 uncommitted file (docs/notes.md) and 1 unpushed commit."
    for words in ("notes.md", "notes dot md", "the docs folder", "docs/", "./docs/notes.md"):
        assert fact(world, "touched", text=words) == "cache changed docs/notes.md.", words
        assert fact(world, "exists", "cache", text=words).startswith("cache has docs"), words
    assert fact(world, "touched", "cache", text="any documentation") == "cache changed docs/notes.md."
    assert fact(world, "touched", "pager", text="unit tests").endswith(
        '"unit tests".\npager changed 1 file: orders.py.'
    )
    assert fact(world, "touched", text="orders.c") == "orders.c has not been changed by cache or pager."
    assert fact(world, "touched", text="the pricing model") == ""
    assert fact(world, "exists", "pager", text="notes.md") == "pager has no notes.md."
    assert fact(world, "exists", "pager", text="that file") == "pager changed 1 file: orders.py."
    assert "outside" in fact(world, "exists", "pager", text="../../cache/app/orders.py")
    patch = fact(world, "patch", "cache", text="notes.md")
    assert "+two" in patch and "cache = 1" not in patch
    (trees["pager"] / "orders.py").unlink()
    assert fact(world, "exists", "pager", text="orders.py") == "pager has no orders.py."


def test_a_file_that_was_deleted_or_renamed_is_told_as_such(world):
    world.commit(world.repo, "old.py", "kept = 1\n")
    world.commit(world.repo, "unused.py", "gone = 2\n")
    world.tess("terminal", "tidy", cwd=world.repo)
    tree = Path(world.tess("path", "tidy").stdout.strip())
    (tree / "old.py").rename(tree / "new.py")
    (tree / "unused.py").unlink()
    assert fact(world, "files", "tidy") == (
        "tidy changed 2 files: new.py and unused.py. It deleted unused.py. It renamed old.py to new.py."
    )


def test_the_base_and_the_other_sessions_are_compared(world):
    world.use_github()
    two_sessions_on_one_file(world)
    world.tess("terminal", "quiet", cwd=world.repo)
    assert "cache and pager both change orders.py" in fact(world, "conflicts", "cache", "pager")
    assert fact(world, "conflicts", "cache", "quiet").startswith("cache and quiet share no changed file.")
    assert fact(world, "behind", "cache") == "cache is up to date with main, as last fetched."
    land_on_origin(world, "orders.py", "theirs = 1\n")
    world.git("fetch", "-q", cwd=world.repo)
    assert fact(world, "behind", "cache") == "cache is 1 commit behind main, as last fetched."
    assert fact(world, "conflicts", "pager").startswith("pager conflicts with main in orders.py.")
    assert "1 unmerged commit" in fact(world, "teardown", "cache")
    assert fact(world, "teardown", "quiet").startswith("quiet has nothing unmerged")


def test_a_question_is_about_those_it_names_the_last_one_or_all(world):
    two_sessions_on_one_file(world)

    def about(*mentions, **options):
        return [line.split()[0] for line in fact(world, "files", *mentions, **options).splitlines()]

    assert about() == about("everyone") == about("it") == ["cache", "pager"]
    assert about(last="pager") == about("it", last="pager") == about("everyone", spared=("cache",)) == ["pager"]
    assert about(last="pager", said="who changed which files") == ["cache", "pager"]
    assert about("those two", group=("cache", "pager")) == ["cache", "pager"]
    assert found(world, "files", "the cache one", last="pager").result.about == "cache"
    assert fact(world, "files", "zeppelin") == 'No session on this machine fits "zeppelin".'
    assert fact(world, "files", "it", last="api@devbox") == 'No session on this machine fits "api@devbox".'


def test_tests_checks_and_what_comes_next(world):
    hub = world.use_github()
    trees = two_sessions_on_one_file(world)
    (trees["pager"] / "broken").write_text("x")
    world.tess("test", "pager", code=1)
    assert "the file broken exists" in fact(world, "failures", "pager")
    until(lambda: "the file broken exists" in fact(world, "why", "pager"))
    assert "cache is untested" in fact(world, "tests")
    assert "pager's tests fail" in fact(world, "next") and "cache has changes to review" in fact(world, "next")
    assert "cache is ready" in fact(world, "ready") and "pager" not in fact(world, "ready")
    (trees["pager"] / "broken").unlink()
    assert "untested as it stands" in fact(world, "tests", "pager")
    assert ": failed (exited 1)." in fact(world, "tests", "pager")

    run(world, "ship", "cache")
    assert fact(world, "unsaved", "cache") == "cache has nothing uncommitted or unpushed."
    hub.pulls[0].review("maintainer", "APPROVED")
    assert "#1 can be merged" in fact(world, "mergeable", "PR 1")
    assert "approved by maintainer" in world.tess("pr", "cache").stdout
    hub.pulls[0].check("lint", "FAILURE", "orders.py:1: error: bad name")
    hub.pulls[0].check("build", "SUCCESS")
    assert "bad name" in fact(world, "failures", text="lint")
    assert fact(world, "failures", text="build") == "The check build passed on cache's #1."
    assert "it has failed lint" in fact(world, "mergeable", "cache")


def test_the_day_and_what_is_left_of_the_last(world):
    world.use_github()
    two_sessions_on_one_file(world)
    assert "2 sessions started today: cache and pager" in fact(world, "started")
    assert "0 sessions started" in fact(world, "started", said="how many did I start yesterday")
    assert fact(world, "leftover").startswith("No session is open from before today.")
    store.db().execute("UPDATE sessions SET created = created - 2 * 86400 WHERE name = 'pager'")
    left = fact(world, "leftover")
    assert "pager is now" in left and "1 unpushed commit" in left and "cache" not in left

    run(world, "ship", "cache")
    run(world, "done", "cache")
    assert "Shipped today: cache (#1" in fact(world, "shipped")
    assert "cache was shipped" in fact(world, "shipped", "cache")
    assert fact(world, "closed") == "Torn down today: cache."
    assert fact(world, "closed", "pager") == "pager has not been torn down."
    assert "Torn down today: cache" in fact(world, "standup") and "Shipped today" in fact(world, "deeds")


def test_an_agent_is_known_from_its_record_its_turns_and_its_transcript(world):
    world.use_claude()
    world.tess("claude", "billing", "--budget", "5", "--model", "sonnet", "RUN: touch invoice.txt")
    world.await_state("billing", "blocked")
    assert "wants to run touch invoice.txt" in fact(world, "request") == fact(world, "why", "billing")
    assert "cannot judge" in fact(world, "safety") and "touch invoice.txt" in fact(world, "safety")
    assert "waits for your approval" in fact(world, "next")
    assert "turn would be cut off" in fact(world, "teardown")
    assert fact(world, "eta").startswith("tess cannot tell how long")
    world.tess("approve", "billing")
    world.await_state("billing", "idle")
    world.tess("tell", "billing", "SAY: all done")
    until(lambda: 'It last said: "all done."' in fact(world, "why", "billing"))
    assert "not asking anything" in fact(world, "request", "billing")

    assert 'billing was told: "RUN: touch invoice.txt' in fact(world, "cause", text="invoice.txt")
    assert "No turn" in fact(world, "cause", text="other.txt")
    first, *earlier = fact(world, "told").splitlines()
    assert first.endswith('"SAY: all done"') and len(earlier) == 2 and "RUN: touch" in earlier[1]
    assert '"SAY: all done" for billing, was delivered' in world.tess("queue", "billing").stdout
    assert 'The last was "touch invoice.txt"' in fact(world, "ran", text="touch")
    assert "no shell command like" in fact(world, "ran", text="pytest")
    assert fact(world, "task") == 'billing\'s task is: "RUN: touch invoice.txt"'
    assert fact(world, "owner", text="the invoice").startswith("billing is idle")
    assert "billing is claude, with the model" in fact(world, "agent") and "sonnet" in fact(world, "agent")
    assert "is not read-only" in fact(world, "guards") and "budget of $5.00" in fact(world, "guards")
    assert "It may spend $" in fact(world, "cost")
    assert "Its last turn took" in fact(world, "elapsed")
    assert fact(world, "limit").startswith("billing is not at a usage limit")
    assert fact(world, "unknown", "billing") == 'tess cannot tell that itself.\nbilling last said: "all done."'


def asked(world, question, last=None):
    with patch.dict(os.environ, world.env):
        return dispatch.run(ScriptedUser(), Step("answer", {"text": question, "last": last}))


def test_an_agents_own_words_answer_what_no_fact_does(world):
    world.use_claude()
    report = "I read the shop. Coupon codes are not validated. No secrets found. Checkout is slow in the tax lookup."
    world.tess("claude", "audit", f"SAY: {report}")
    world.tess("terminal", "shell", cwd=world.repo)
    until(lambda: "tax lookup" in world.tess("report", "audit").stdout)

    answer = found(world, "said", "it", text="secrets", last="audit", said="did it mention secrets?").result
    assert answer.screen == ['audit said: "No secrets found."']
    assert answer.offer.verb == "tell" and answer.offer.slots["text"].endswith("did it mention secrets?")
    assert not found(world, "said", "shell", text="secrets", said="did shell mention secrets?").result.offer
    assert fact(world, "said", "audit", text="giraffes").startswith('audit last said: "I read the shop.')
    assert "tax lookup" in fact(world, "said", "audit", text="poor performance when paying")
    assert fact(world, "said", text="coupons", last="shell", said="did anyone mention coupons").startswith("audit said")
    assert fact(world, "said", text="giraffes") == ""
    assert "No secrets found" in text_of(asked(world, "did it say anything about secrets?", "audit").screen)
    assert "I read the shop" in text_of(asked(world, "why did it pick that approach?", "audit").screen)
    assert "found nothing" in asked(world, "is it going to rain", "audit").spoken

    run(world, "done", "audit")
    assert "No secrets found" in fact(world, "unknown", said="didn't the audit agent look for secrets?", last="shell")
    shown = world.tess("ask", "what did audit say?").stdout
    assert "I read the shop" in shown and "audit was torn down" in shown


def test_an_issue_is_told_with_the_session_that_works_on_it(world):
    hub = world.use_github()
    world.use_claude()
    hub.add_issue(12, "Coupons are not checked", "Any code is accepted.")
    with chdir(world.repo):
        untaken = text_of(asked(world, "what's issue twelve about?").screen)
    assert 'Issue 12 is open: "Coupons are not checked"' in untaken and "No session was started" in untaken
    world.tess("claude", "coupons", "--issue", "12", cwd=world.repo)
    for answer in (fact(world, "issue", text="12"), fact(world, "issue", "coupons")):
        assert "Any code is accepted" in answer and "coupons works on issue 12" in answer and "Closes #12" in answer
    assert asked(world, "did we close issue 12?").about == "coupons"


def test_labels_are_explained_and_other_words_are_left_to_the_history(world):
    for label, part in (("base +3", "commits that it lacks"), ("+40 −2", "lines added"), ("same files", "other")):
        assert part in fact(world, "meaning", text=label) and "\n" not in fact(world, "meaning", text=label)
    assert len(fact(world, "meaning", text="idle and stopped").splitlines()) == 2
    assert fact(world, "meaning", text="serendipity") == ""


def test_an_untested_session_comes_with_the_offer_to_test_it(world):
    two_sessions_on_one_file(world)
    for kind in ("tests", "failures"):
        assert found(world, kind, "cache").result.offer[1:3] == ("test", {"session": "cache"})
    assert not found(world, "tests").result.offer
    run(world, "test", "cache")
    assert not found(world, "tests", "cache").result.offer


def test_an_offer_that_ended_a_turn_is_given_as_what_it_asked(world):
    world.use_claude()
    world.tess("claude", "scanner", "SAY: It scans now. Shall I write a help page too?")
    until(lambda: 'ended with: "Shall I write a help page too?"' in fact(world, "request", "scanner"))
