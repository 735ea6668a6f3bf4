import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.row import Row
from tess.sessions.state import Need, State
from tess.shell.voice.output.speakable import MAX_WORDS, news, speakable


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("**redis-fix** changed `src/cache/keys.py`.", "redis fix changed keys.py."),
        ("Merged #12 as 4f9a2c1d.", "Merged number 12 as."),
        ("See [the docs](https://example.com/a) or https://example.com/b.", "See the docs or a link."),
        ("\x1b[31mSpent $1.50\x1b[0m [[volm 0]]", "Spent 1.50 dollars volm 0"),
    ],
)
def test_paths_hashes_and_markup_are_not_spoken(text, spoken):
    assert speakable(text) == spoken


def test_a_long_reply_is_cut_but_keeps_its_question():
    assert speakable("It changed a lot. " * 900 + "Ship it?").endswith("the rest is on the screen. Ship it?")


def test_a_request_is_read_whole_or_says_that_it_is_not():
    def asks(detail):
        return speakable(news(Row("auth-audit", "claude", State.BLOCKED, detail, needs=Need.APPROVAL)))

    assert asks("wants to run `npm audit fix`") == "auth audit wants to run npm audit fix."
    assert asks("wants to run rm -rf /srv/data/cache").endswith("cache; the rest is on the screen.")
    assert asks("wants to run " + "make && " * 20 + "deploy").endswith("the rest is on the screen.")


@given(st.text(max_size=3000))
def test_whatever_an_agent_writes_is_one_short_plain_line(text):
    spoken = speakable(text)
    assert len(spoken.split()) <= MAX_WORDS
    assert not re.search(r"[\n\x1b\[\]<>*`/]", spoken)
