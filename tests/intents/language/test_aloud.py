import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.intents.language import replies
from tess.intents.language.aloud import gist, playback
from tess.intents.language.aloud.playback import Wish

REPORT = """Done!

## Summary

I added a **cache** in front of the orders query, keyed by customer. It holds entries for a minute.

```python
cache = Cache(ttl=60)  # did not test this?
```

- `orders.py` reads through it
- `settings.py` has the lifetime

I didn't run the tests, as the database is down. The docs mention the new setting.

Should I bump the version?"""


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            REPORT,
            "I added a cache in front of the orders query, keyed by customer. "
            "I didn't run the tests, as the database is down. Should I bump the version?",
        ),
        ("All tests pass.\n\n- Renamed the loader.\n", "All tests pass. Renamed the loader."),
        (
            "The retry loop now backs off as it should.\nIt is tidier. 0 failed. However, 2 tests still fail on 3.12.",
            "The retry loop now backs off as it should. However, 2 tests still fail on 3.12.",
        ),
        (
            "Two ways would work here, and both are small.\n1. Redis. It is fast.\n2. SQLite\n\nWhich do you prefer?",
            "Two ways would work here, and both are small. 1: Redis. 2: SQLite. Which do you prefer?",
        ),
        ("Which store?\n- Redis\n- SQLite", "Which store? Redis. SQLite."),
        ("Done.", "Done."),
        ("", ""),
    ],
)
def test_the_gist_is_what_was_done_the_catch_and_the_question(message, expected):
    assert gist.of(message) == expected


@given(st.text("ab1 .?:\n`#|-*", max_size=200))
def test_the_gist_has_only_the_agents_own_words(message):
    assert set(gist.of(message)) <= set(f"{message} .:,{gist.CODE}")


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("Okay, go on.", Wish.GO_ON),
        ("Tess, could you read all of it, please?", Wish.EVERYTHING),
        ("Sorry, say that again?", Wish.AGAIN),
        ("Um, what are the options?", Wish.OPTIONS),
        ("Be quiet now.", Wish.QUIET),
        ("Run the tests again", None),
        ("Tell it to go on", None),
        ("stop redis-fix", None),
        ("No.", None),
        ("Yes, go on", None),
    ],
)
def test_only_words_that_ask_for_nothing_else_steer_the_reading(text, wish):
    assert playback.read(text) == wish


def test_only_go_on_can_also_be_a_yes():
    assert {playback.read(" ".join(form)) for form in replies.forms("yes") | replies.forms("no")} == {None, Wish.GO_ON}
