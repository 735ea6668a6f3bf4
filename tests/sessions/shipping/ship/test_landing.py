"""`ship --merge`."""
# ruff: noqa: F811

import os
import signal
import time

import pytest

from tess.base.errors import TessError
from tess.sessions.pull_requests import tracked
from tess.sessions.shipping.ship import landing
from tess.sessions.system import service
from tess.sessions.system.github import reading
from tess.sessions.system.github.repository import Repository
from tests.support.features import land_on_origin, run
from tests.support.github_state import Refused
from tests.support.shipping import await_note, files, hub, shipped, tree  # noqa: F401
from tests.support.world import until


def test_whatever_speaks_against_it_stops_the_merge_with_the_reason(world, hub, tree):
    pull = shipped(world, hub, "--draft")

    def refused(reason, *flags):
        with pytest.raises(TessError, match=f"pull/1 is not merged: it {reason}"):
            run(world, "ship", "fix", "--merge", "--done", *flags)
        assert (pull.state, pull.auto, tree.exists()) == ("OPEN", None, True)

    refused("is a draft")
    pull.check("lint", "FAILURE")
    pull.check("docs", "CANCELLED")
    refused("has failed lint and docs", "--ready")
    pull.check("lint", "SUCCESS")
    pull.check("docs", "SKIPPED")
    pull.review("maintainer", "CHANGES_REQUESTED")
    refused("has changes requested by maintainer")
    pull.review("maintainer", "APPROVED")
    pull.review("stranger", "CHANGES_REQUESTED")
    assert run(world, "ship", "fix", "--merge", "--done").data["repos"][0]["merged"]


def test_it_uses_a_method_that_the_repository_and_the_branch_allow(world, hub, tree):
    hub.methods, hub.branch_methods = {"MERGE", "REBASE"}, {"SQUASH", "REBASE"}
    assert "rebased onto main" in run(world, "ship", "fix", "--merge").shown
    assert [given["mergeMethod"] for given in world.github.inputs("PullRequestMerge")] == ["MERGE", "REBASE"]


def test_auto_merge_waits_for_required_checks_and_covers_only_the_commit_that_was_shipped(world, hub, tree):
    hub.required, hub.ci = {"tests"}, lambda pull: pull.check("tests", None)
    user = run(world, "ship", "fix", "--merge")
    assert (user.data["repos"][0]["merged"], "✓ merge" in user.shown) == (False, False)
    assert (user.data["waiting"], hub.pulls[0].auto) == ("will merge: it waits for tests", "SQUASH")

    world.commit(tree, "later.txt", "x")
    pull = shipped(world, hub)
    pull.check("tests", "SUCCESS")
    assert (pull.state, run(world, "pr", "fix").data[0]["shipping"]) == ("OPEN", "")


def test_the_service_merges_once_every_check_has_passed_even_after_it_was_killed(world, hub, tree):
    hub.required, hub.ci = {"tests"}, lambda pull: [pull.check(name, None) for name in ("tests", "optional")]
    pull = shipped(world, hub, "--merge", "--done")
    pull.check("tests", "SUCCESS")
    await_note(world, "waits for optional")
    assert (pull.state, pull.auto) == ("OPEN", None)
    os.kill(until(lambda: service.ask({}))["pid"], signal.SIGKILL)
    until(lambda: not service.running())
    pull.check("optional", "SUCCESS")
    world.tess("status")
    until(lambda: not tree.exists(), 60)
    assert "cache.py" in files(world)
    assert len(world.github.inputs("PullRequestMerge")) == 1


def test_a_failure_while_it_waits_turns_auto_merge_off_and_says_why(world, hub, tree):
    hub.required, hub.ci = {"tests"}, lambda pull: pull.check("tests", None)
    pull = shipped(world, hub, "--merge")
    pull.check("late", "FAILURE")
    await_note(world, "stopped: http://github.localhost/acme/app/pull/1 is not merged: it has failed late")
    pull.check("tests", "SUCCESS")
    assert pull.state == "OPEN"


def test_checks_that_have_not_started_yet_are_waited_for(world, hub, tree):
    world.commit(tree, ".github/workflows/ci.yml", "on: pull_request\n")
    ship = world.start("tess", "ship", "fix", "--merge", "--yes")
    until(lambda: world.github.times("Followed") > 1)
    hub.pulls[0].check("tests", "FAILURE")
    assert (ship.wait(60), hub.pulls[0].state) == (1, "OPEN")


def in_the_way(world, tree, age=100):
    """Of a merge, that many seconds after the push."""
    run(world, "pr", "fix")
    pull = tracked.at(tree)
    found = landing.obstacle(pull._replace(pushed_at=time.time() - age), pull.pushed)
    return found and (found.reason, found.passing, found.required)


def test_a_workflow_whose_jobs_are_no_checks_yet_holds_the_merge_back(world, hub, tree):
    pull = shipped(world, hub)
    pull.check("build", "SUCCESS")
    pull.workflow("QUEUED", event=None)
    pull.workflow("IN_PROGRESS", event="workflow_dispatch")
    assert in_the_way(world, tree) is None
    for state in [("IN_PROGRESS",), ("COMPLETED", "ACTION_REQUIRED")]:
        pull.workflow(*state)
        assert in_the_way(world, tree) == ("waits for workflow CI", True, False)
    pull.workflow("COMPLETED", "STARTUP_FAILURE")
    assert in_the_way(world, tree) == ("has failed workflow CI", False, False)
    pull.workflow("COMPLETED", "SUCCESS")
    assert in_the_way(world, tree) is None


def test_neither_one_quick_check_nor_silence_stands_for_the_checks_to_come(world, hub, tree, monkeypatch):
    monkeypatch.setattr(landing, "GATHERING_SECONDS", 40)
    starting = ("waits for its checks to start", True, False)
    world.commit(tree, ".github/workflows/ci.yml", "on: pull_request\n")
    pull = shipped(world, hub)
    assert in_the_way(world, tree) is None  # its workflows are for other files
    pull.check("licence", "SUCCESS")
    assert (in_the_way(world, tree, 0), in_the_way(world, tree)) == (starting, None)
    world.commit(tree, "later.txt", "x")
    shipped(world, hub)
    assert in_the_way(world, tree) == starting
    assert in_the_way(world, tree, 1000)[:2] == ("has had no check reported; if none is due, merge it on GitHub", False)


def test_auto_merge_is_turned_off_when_a_check_starts_that_it_would_not_wait_for(world, hub, tree):
    hub.required, hub.ci = {"tests"}, lambda pull: pull.check("tests", None)
    pull = shipped(world, hub, "--merge")
    assert pull.auto
    pull.check("optional", None)
    await_note(world, "waits for tests and optional")
    pull.check("tests", "SUCCESS")
    assert pull.state == "OPEN"
    assert "still being shipped" in run(world, "done", "fix", "--dry-run").shown


def test_what_happens_while_a_hook_runs_still_stops_the_merge(world, hub, tree, monkeypatch):
    pull = shipped(world, hub)
    monkeypatch.setattr(landing, "HOOK_SECONDS", 0)
    monkeypatch.setattr(landing.project_hooks, "run", lambda *_, **__: pull.review("maintainer", "CHANGES_REQUESTED"))
    with pytest.raises(TessError, match="changes requested"):
        run(world, "ship", "fix", "--merge")
    assert pull.state == "OPEN"


def test_a_pull_request_that_could_not_be_given_in_full_is_not_taken_for_closed(world, hub, tree, monkeypatch):
    def fail():
        raise Refused("Something went wrong while executing your query.")

    pull = shipped(world, hub)
    whole = pull.node
    monkeypatch.setattr(pull, "node", lambda: whole() | {"reviewThreads": lambda _: fail()})
    assert run(world, "pr", "fix").data[0]["state"] == "open"


def test_every_review_thread_is_read_however_many_there_are(world, hub, tree, monkeypatch):
    monkeypatch.setattr(os, "environ", world.env)
    pull = shipped(world, hub)
    for line in range(1, 206):
        pull.thread("README.md", line, ("maintainer", str(line)))
    found, allowance = reading.several(Repository("github.localhost", *hub.slug.split("/")), [pull.number])
    assert [comment.body for comment in found[pull.number].comments] == [str(line) for line in range(1, 206)]
    assert allowance.cost == 3


def test_a_queue_is_joined_and_newer_work_is_not_torn_down(world, hub, tree):
    hub.queue = True
    assert shipped(world, hub, "--merge").queued
    assert not shipped(world, hub).queued
    user = run(world, "ship", "fix", "--merge", "--done")
    assert (hub.pulls[0].queued, user.data["repos"][0]["merged"]) == (True, False)
    world.write(tree / "newer.txt", "x")
    hub.pulls[0].merge()
    await_note(world, "merged, but not torn down: fix has newer work")


def test_a_branch_that_has_to_be_up_to_date_is_brought_up_to_date_and_tested_again(world, hub, tree):
    hub.strict, world.env["TESS_TEST_CMD"] = True, 'ls >> "$HOME/tested"'
    land_on_origin(world, "theirs.txt", "x")
    pull = shipped(world, hub, "--merge")
    until(lambda: pull.state == "MERGED", 60)
    assert "theirs.txt" in (world.home / "tested").read_text()


def test_a_server_that_lacks_a_field_is_asked_through_gh_alone(world, hub, tree):
    world.github.lacks = "fragment Followed"
    pull = shipped(world, hub)
    pull.check("lint", "FAILURE")
    with pytest.raises(TessError, match="has failed lint"):
        run(world, "ship", "fix", "--merge")
    hub.required, hub.runs = {"tests"}, []
    pull.check("tests", None)
    pull.check("lint", None)
    assert in_the_way(world, tree) == ("waits for tests and lint", True, False)
    pull.check("lint", "SUCCESS")
    assert in_the_way(world, tree) == ("waits for tests", True, True)
    pull.check("tests", "SUCCESS")
    pull.review("maintainer", "CHANGES_REQUESTED")
    pull.review("maintainer", "COMMENTED", "one more thing")
    assert in_the_way(world, tree)[0] == "has changes requested by maintainer"
    pull.review("maintainer", "APPROVED")
    assert run(world, "ship", "fix", "--merge").data["repos"][0]["merged"]
