import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.intents.language.numbers import spoken
from tess.shell.voice.input.writing.digits import in_digits


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Ship PR four twelve.", "Ship PR 412."),
        ("Return a four oh four, not a five hundred.", "Return a 404, not a 500."),
        ("Use port eighty eighty", "Use port 8080"),
        ("Twenty-four hours, or two hundred and forty one", "24 hours, or 241"),
        ("wait a hundred and five seconds and three more", "wait 105 seconds and 3 more"),
        ("move to Python three point twelve", "move to Python 3.12"),
        ("release one point oh point two", "release 1.0.2"),
        ("pick option one", "pick option 1"),
        ("ship the issue three eighteen one", "ship the issue 318 one"),
        ("between two and five", "between 2 and 5"),
    ],
)
def test_numbers_are_written_in_digits(said, written):
    assert in_digits(said) == written


@pytest.mark.parametrize(
    "said",
    [
        "Ship the cache one.",
        "kill the node one and the other two",
        "give the cache one two tries",
        "no one wants two-factor auth in step-two",
        "a budget of two fifty",
        "remind me at three thirty",
        "a few hundred rows, oh, and someone's two.py",
    ],
)
def test_what_is_no_plain_number_stays(said):
    assert in_digits(said) == said


@given(st.integers(0, 99_999))
def test_a_number_comes_back_as_it_was_spoken(number):
    assert in_digits(f"close issue {spoken(number)}.") == f"close issue {number}."


@given(st.lists(st.sampled_from(["one", "two", "forty", "hundred", "a", "and", "oh", "point", "the", "issue", ","])))
def test_any_string_of_number_words_keeps_the_words_around_it(words):
    written = in_digits(f"start {' '.join(words)} end")
    assert written.startswith("start ")
    assert written.endswith(" end")
