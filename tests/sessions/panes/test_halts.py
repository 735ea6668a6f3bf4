"""An agent that is signed out, at its usage limit, or done while its sub-agent is not."""

import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.agents.base import halts
from tess.sessions.store import records
from tests.support import agent_settings
from tests.support.agents import BOTH, await_reply, gate, spawn, use
from tests.support.world import until

NOON = datetime(2026, 12, 30, 12, 0, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("error", "need", "resets"),
    [
        ("You've hit your 5-hour limit · resets 4:40pm (UTC)", "limit", "2026-12-30 16:40"),
        ("You've hit your weekly limit · resets Jan 2, 9am (Asia/Tokyo)", "limit", "2027-01-02 00:00"),
        ("Session limit reached · resets 11am (UTC)", "limit", "2026-12-31 11:00"),
        ("You've hit your usage limit. Try again at 12:00 PM (UTC).", "limit", "2026-12-30 12:00"),
        ("You've hit your usage limit, try again at Jan 5th, 2027 3:34 PM (UTC)", "limit", "2027-01-05 15:34"),
        ("You have exhausted your quota. It will reset after 2h5m.", "limit", "2026-12-30 14:05"),
        ("Credit balance is too low", "limit", None),
        ("Not logged in · Please run /login", "sign-in", None),
        ("unexpected status 401 Unauthorized", "sign-in", None),
        ("API key not valid. Please pass a valid API key.", "sign-in", None),
        ("429 rate limit, slow down", None, None),
        ("500 from http://localhost:401/v1", None, None),
    ],
)
def test_an_error_gives_the_need_and_the_time_of_reset(error, need, resets):
    halt = halts.of_error(error, NOON)
    assert (halt and halt.need) == need
    assert (f"{datetime.fromtimestamp(halt.resets_at, UTC):%F %R}" if halt and halt.resets_at else None) == resets


@given(st.lists(st.sampled_from(["resets ", "in ", "at ", "Feb 31, ", "99", "7", ":", "pm", "h", ".", " (../x)"])))
def test_any_words_give_a_later_time_or_none(parts):
    reset = halts.reset_time("".join(parts), NOON)
    assert reset == 0 or reset >= NOON - 86400


@pytest.mark.parametrize("agent", BOTH)
def test_a_usage_limit_blocks_until_the_next_turn_and_its_reset_is_stored(world, agent):
    use(world, agent)
    if agent == "claude":  # only a subscription has such a limit
        world.env["CLAUDE_CODE_OAUTH_TOKEN"] = world.env.pop("ANTHROPIC_API_KEY")
    began = time.time()
    spawn(world, agent, "one", "SAY: first")
    world.tess("inject", "one", "LIMIT: 7200")
    world.tess("wait", "one", code=2)
    row = world.row("one")
    assert (row["state"], row["needs"]) == ("blocked", "limit") and "resets at" in row["detail"]
    assert began + 7199 <= row["resets_at"] <= time.time() + 7260
    assert records.get("one").reported.resets_at == row["resets_at"]
    assert "asks nothing" in world.tess("approve", "one", code=2).stderr
    world.tess("tell", "one", "SAY: a reply about the usage limit and a 401")
    await_reply(world, "one", "a 401")
    assert not records.get("one").reported.resets_at


@pytest.mark.parametrize("agent", BOTH)
def test_a_spawn_says_that_the_agent_is_signed_out(world, agent):
    use(world, agent)
    del world.env["ANTHROPIC_API_KEY" if agent == "claude" else "MOCK_API_KEY"]
    world.write(".codex/config.toml", "check_for_update_on_startup = false\n")
    shown = world.tess(agent, "one", "SAY: hello", code=2).stdout
    assert "needs you to sign in" in shown and "✓" not in shown
    assert world.row("one")["needs"] == "sign-in"


def test_codex_is_working_while_its_sub_agent_is_and_still_takes_a_message(world):
    use(world, "codex")
    agent_settings.apply(world, "codex", "still")
    step, opened = gate(world)
    errand = f'{{"task_name": "part", "fork_turns": "none", "message": "{step}"}}'
    spawn(world, "codex", "one", f"TOOL: spawn_agent {errand} ;; SAY: delegated", "--auto")
    until(lambda: "sub-agent" in world.row("one")["detail"])
    world.tess("wait", "one", "--timeout", "1", code=3)
    assert world.json("tell", "one", "SAY: heard")[0]["outcome"] == "delivered"
    opened.touch()
    world.tess("wait", "one")


def test_a_turn_whose_sub_agent_outlasts_it_counts_as_finished_in_the_end(world):
    step, opened = gate(world)
    errand = f'{{"task_name": "part", "fork_turns": "none", "message": "{step}"}}'
    spawn(world, "codex", "one", f"TOOL: spawn_agent {errand} ;; SAY: delegated", "--auto")
    until(lambda: "sub-agent" in world.row("one")["detail"])
    opened.touch()
    world.tess("wait", "one")
    assert world.row("one")["ended"] == "finished"
