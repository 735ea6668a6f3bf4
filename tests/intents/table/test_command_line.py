import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.intents.table import command_line
from tess.intents.table.step import Step


@pytest.mark.parametrize(
    ("words", "step"),
    [
        (["ship", "--merge", "redis-fix"], Step("ship", {"session": "redis-fix", "merge": True})),
        (["Ship", "redis-fix", "--host", "box"], Step("ship", {"session": "redis-fix"}, "box")),
        (["tell", "all", "--", "use", "--force"], Step("tell", {"session": "all", "text": "use --force"})),
        (["tell", "x", "- first\n- second"], Step("tell", {"session": "x", "text": "- first\n- second"})),
        (["spawn", "fix the login test"], Step("spawn", {"text": "fix the login test"})),
        (
            ["ship", "x", "--reviewer", "a,b", "--reviewer", "c"],
            Step("ship", {"session": "x", "reviewer": ["a", "b", "c"]}),
        ),
        (["resume", "webhook", "retries"], Step("resume", {"text": "webhook retries"})),
    ],
)
def test_a_command_gives_only_the_slots_that_were_typed(words, step):
    assert command_line.read(words).step == step


@pytest.mark.parametrize(
    "sentence", ["ship the cache one", "tell the cache one to stop", "claude fix the login test", "who is blocked"]
)
def test_a_sentence_that_starts_with_a_verb_is_no_command(sentence):
    assert command_line.read(sentence.split()) is None


@given(st.lists(st.text(), min_size=1))
def test_whatever_follows_two_dashes_is_text(words):
    assert command_line.read(["tell", "x", "--", *words]) == (
        Step("tell", {"session": "x", "text": " ".join(words)}),
        set(),
    )


@given(
    st.lists(st.sampled_from(["spawn", "tell", "approve", "--", "-", "-y", "--option", "--budget", "1"]) | st.text())
)
def test_any_words_are_a_command_a_sentence_or_a_plain_error(words):
    try:
        command = command_line.read(words)
    except TessError as error:
        assert error.code
    else:
        assert command is None or command.flags <= command_line.COMMON_FLAGS.keys()
