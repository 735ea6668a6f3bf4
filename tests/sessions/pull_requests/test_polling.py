# ruff: noqa: F811

import time

import pytest

from tess.base.errors import TessError
from tess.sessions import store
from tess.sessions.fleet import inbox, orders, snapshot
from tess.sessions.fleet.events import Feed
from tess.sessions.pull_requests import polling, standing, tracked
from tess.sessions.system import service
from tests.intents.dispatch.test_clients import client
from tests.support.features import new, run
from tests.support.github_state import said
from tests.support.shipping import hub, shipped, tree  # noqa: F401

WHERE = "github.localhost/acme/app"


@pytest.fixture(autouse=True)
def by_hand(world, hub, monkeypatch):
    """The test polls in the service's place."""
    del world.env["TESS_PR_POLL"]
    monkeypatch.setattr(service, "wake", lambda *_: True)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)


def pause():
    polling.poll(WHERE)
    assert standing.due_repositories() == []
    return store.db().execute("SELECT min(due) FROM pulls").fetchone()[0] - time.time()


def test_one_request_covers_a_repository_and_they_grow_rarer_until_something_changes(world, hub, tree):
    world.commit(new(world, "other"), "other.txt", "x")
    first, _ = shipped(world, hub), shipped(world, hub, name="other")
    assert standing.due_repositories() == [WHERE]
    pause()
    before, earlier = len(world.github.requests), tracked.at(tree).pause
    pause()
    assert (len(world.github.requests), tracked.at(tree).pause > earlier) == (before + 1, True)
    first.check("tests", None)
    pause()
    assert tracked.at(tree).pause == earlier

    world.github.remaining = 20
    assert pause() > 1000
    world.github.remaining = 0
    assert pause() > 600
    world.github.remaining, world.github.down = 5000, True
    pause()
    user = run(world, "pr")
    assert (user.result.code, "checks pending" in user.shown, "as it stood" in user.shown) == (0, True, True)

    world.github.down = False
    first.merge()
    run(world, "done", "other")
    polling.poll(WHERE)
    assert (tracked.at(tree).summary.state, standing.any_open()) == ("merged", False)


def test_only_those_who_can_write_are_trusted_and_no_agent_is_shown_the_others(world, hub, tree):
    pull = shipped(world, hub)
    pull.comments += [
        said(who, f"words of {who}\x1b[2J") for who in ("dev", "maintainer", "member", "stranger", "cover-bot")
    ]
    pull.thread("cache.py", 1, ("review-bot", "words of a bot"), ("dev", "my reply"))
    pull.thread("cache.py", 2, ("dev", "not sent yet"))["comments"]["nodes"][0]["state"] = "PENDING"
    pull.review("member", "COMMENTED", "words of a reader")
    [found] = run(world, "pr", "fix").data
    assert [each["author"] for each in found["open_comments"] if each["trusted"]] == ["dev", "dev", "maintainer"]
    assert (found["comments"], found["outside_comments"]) == (2, 4)
    shown = world.tess("pr", "fix").stdout
    assert ("words of stranger" in shown, "\x1b" in shown) == (True, False)
    for flags in ((), ("--json",)):
        shown = world.tess("pr", "fix", *flags, env={"CLAUDECODE": "1"}).stdout
        assert ("words of maintainer" in shown, "words of stranger" in shown) == (True, False)
    assert "--yes" in world.tess("forward", "fix", "reviews", "--everyone", code=1).stderr
    with pytest.raises(TessError, match="no agent to hand 2 review comments to"):
        run(world, "forward", "fix", "reviews")


def test_each_piece_of_news_reaches_a_job_once_and_makes_an_order_due(world, hub, tree):
    def told():
        """By a service that has just started."""
        events = (feed := Feed(announce=True)).poll()
        return [event.kind for event in inbox.post("job", ["key"], feed.rows, events, first=True) if event.said]

    run(world, "terminal", "fix")
    pull = shipped(world, hub)
    for change, kind in (
        (lambda: pull.check("tests", "FAILURE"), "checks-fail"),
        (lambda: pull.check("tests", "SUCCESS"), "checks-pass"),
        (pull.merge, "merged"),
    ):
        assert not orders.occurrence(kind, snapshot.row("fix"))
        change()
        polling.poll(WHERE)
        assert (told(), told()) == ([kind], [])
        assert orders.occurrence(kind, snapshot.row("fix"))


def test_a_client_sees_only_its_own_pull_requests_and_cannot_run_tests_unasked(world, hub, tree):
    world.env["TESS_TEST_CMD"] = "true"
    ci = client()
    run(world, "terminal", "fix")
    shipped(world, hub).comments.append(said("stranger", "words of a stranger"))
    assert ci("pr")["result"] == []
    run(world, "grant", "ci", "fix", "--rights", "read,steer")
    [found] = ci("pr", session="fix")["result"]
    assert (found["outside_comments"], "words of a stranger" in str(ci("pr", session="fix"))) == (1, False)
    assert ci("test", session="fix")["outcome"] == "pending"
    assert ci("forward", session="fix", everyone=True)["outcome"] == "refused"
