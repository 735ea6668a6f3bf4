"""What tess says of a session's work stays true as the work goes on."""
# ruff: noqa: F811

import pytest

from tess.sessions.pull_requests import news, tracked
from tess.sessions.shipping import commit_text, feedback
from tess.sessions.worktrees import changes
from tests.support.features import new, run
from tests.support.shipping import PYTEST_LOG, hub, shipped, tree  # noqa: F401


def test_a_later_ship_updates_only_its_own_line_about_tests(world, hub, tree):
    pull = shipped(world, hub)
    pull.body = before = f"Mine\n\n{pull.body}\nNo tests were run.\n".replace("\n", "\r\n")
    world.env["TESS_TEST_CMD"] = "true"
    commit = world.commit(tree, "more.py", "x")
    shipped(world, hub)
    assert pull.body == before.replace("No tests were run.", f"`true` passed on {commit[:7]}.", 1) != before
    reworded = "## Tests\n\nNo tests were run. I tried it by hand.\n"
    assert commit_text.with_test_result(reworded, "true", commit) == reworded


def test_after_a_squash_only_new_work_is_shown_and_it_ends_the_offer_to_tear_down(world, hub, tree):
    shipped(world, hub).merge()
    assert run(world, "pr", "fix").result.offer.verb == "done"
    world.write(tree / "more.py", "x")
    assert run(world, "pr", "fix").result.offer is None
    world.commit(tree, "more.py", "x", "More")
    assert run(world, "pr", "fix").result.offer is None
    for _ in range(2):
        [found] = run(world, "diff", "fix").data
        assert (found["commits"], [file["path"] for file in found["files"]]) == (["More"], ["more.py"])
        run(world, "sync", "fix")


def test_a_log_is_offered_until_it_is_sent_and_again_for_a_new_failure(world, hub, tree):
    def offered():
        run(world, "pr", "fix")
        pull = tracked.at(tree)
        return news.next_step("fix", pull.summary, finished=False, log_sent=pull.failures_sent)

    (pull := shipped(world, hub)).check("tests", "FAILURE", PYTEST_LOG)
    assert offered().question == "Send it the log?"
    feedback.mark_sent(feedback.of_checks(tracked.at(tree)))
    assert offered() is None
    pull.check("lint", "FAILURE", PYTEST_LOG)
    assert offered().question == "Send it the log?"


def test_a_dry_run_names_the_remote_and_promises_no_pull_request_elsewhere(world):
    world.commit(new(world), "a.txt", "x")
    shown = run(world, "ship", "fix", "--dry-run").shown
    assert ("push fix to origin" in shown, "pull request" in shown) == (True, False)


def test_a_merge_that_stopped_half_way_is_named(world):
    world.commit(tree := new(world), "README.md", "ours")
    world.commit(world.repo, "README.md", "theirs")
    world.git("merge", "main", cwd=tree, code=1)
    changes.refresh(tree)
    assert changes.stored()[str(tree)].summary().startswith("merge in progress")
    world.git("merge", "--abort", cwd=tree)
    assert "in progress" not in changes.stored()[str(tree)].summary()


@pytest.mark.parametrize(
    ("first", "lead"), [("Add a cache", ""), ("feat(api)!: add a cache", "feat(api): "), ("[AB-12] Cache", "[AB-12] ")]
)
def test_later_commits_keep_only_the_type_or_ticket_of_the_message(first, lead):
    assert commit_text.later_message(first) == (lead and f"{lead}follow up on checks and reviews")
