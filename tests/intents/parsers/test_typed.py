from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError, UsageError
from tess.intents.dialogue import pipeline
from tess.intents.parsers import typed
from tess.intents.plan.context import Context
from tests.support.paper_fleet import FLEET, Talk, brief

SCENE = Context(lambda: FLEET)


@pytest.mark.parametrize(
    ("line", "outcome", "verb", "slots"),
    [
        ("status", "run", "status", {}),
        ("tess diff redis-fix", "run", "diff", {"session": "redis-fix"}),
        ("ship redis-fix --merge", "confirm", "ship", {"session": "redis-fix", "merge": True}),
        ("ship redis-fix --yes", "run", "ship", {"session": "redis-fix"}),
        ("ship redis-fix --dry-run", "run", "ship", {"session": "redis-fix", "dry_run": True}),
        ("local big what's a monad?", "run", "local", {"tier": "big", "text": "what's a monad?"}),
        ("ship --help", "run", "help", {"command": "ship"}),
        ("tell redis-fix 'don't say \"no\"'", "run", "tell", {"session": "redis-fix", "text": 'don\'t say "no"'}),
        (
            "tell redis-fix -- it's  $HOME\\ --force",
            "run",
            "tell",
            {"session": "redis-fix", "text": "it's  $HOME\\ --force"},
        ),
        ('tell all "rebase"', "confirm", "tell", {"session": "all", "text": "rebase"}),
        ('codex pager "page the list"', "run", "spawn", {"agent": "codex", "name": "pager", "text": "page the list"}),
    ],
)
def test_an_exact_command_needs_no_model_and_passes_the_policy(monkeypatch, world, line, outcome, verb, slots):
    monkeypatch.setenv("TESS_MODEL_DIR", str(world.home / "none"))
    plan = Talk().say(line)
    assert (plan.by, plan.outcome, brief(plan.steps)) == ("exact", outcome, [(verb, slots)])


@pytest.mark.parametrize(
    "line",
    [
        "ship it",
        "ship billing",
        "kill the cache one",
        "tell redis-fix to wait",
        "tell redis-fix it's billing-ui's turn",
        "tell redis-fix to run pytest -x",
        "tell redis-fix to run make --help",
        "kill redis-fix -- no, wait",
        "claude fix the login test",
        "claude stop",
        "new agent",
        "done with redis-fix",
        "status of the cache one",
    ],
)
def test_a_sentence_that_starts_with_a_verb_is_not_a_command(line):
    assert typed.read(line, SCENE) is None


def test_speech_is_never_exact():
    assert Talk().say("ship redis-fix", spoken=True).by == "embedded"


def test_a_near_name_is_not_taken_for_a_session_under_yes():
    assert Talk().say("kill redis-fi --yes").outcome == "clarify"


def test_a_faulty_flag_is_named():
    with pytest.raises(UsageError, match="did you mean --merge"):
        typed.read("ship redis-fix --merg", SCENE)


def test_a_sentence_has_a_limit_that_a_command_has_not():
    long = "word " * pipeline.MAX_CHARACTERS
    assert Talk().runs(f"tell redis-fix -- {long}") == [("tell", {"session": "redis-fix", "text": long.strip()})]
    with pytest.raises(TessError, match="over 10,000 characters"):
        Talk().say(f"tell redis-fix to {long}")


@given(
    st.lists(st.sampled_from(["tell", "ship", "new", "redis-fix", "--", "-y", "'", '"', '""']) | st.text(max_size=5))
)
def test_any_line_is_a_command_a_sentence_or_one_complaint(words):
    with suppress(UsageError):
        found = typed.read(" ".join(words), SCENE)
        assert found is None or found[0].verb.name
