import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import unknown
from tess.base.text import dollars, marked, printable


@given(st.text(st.sampled_from("\x1b[]0;m\x07\x9b\r\\Pa\u202e \n") | st.characters()))
def test_no_control_character_survives(text):
    assert not [char for char in printable(text) if unicodedata.category(char) in ("Cc", "Cs") and char not in "\t\n"]


def test_an_escape_goes_whole_and_the_words_stay():
    assert printable("\x1b[31mred\x1b[0m\t\x1b]52;c;aGk=\x07naïve 日本\r\n") == "red\tnaïve 日本\n"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("reddis", 'no session "reddis"; did you mean redis-fix?'),
        ("ATUH-audit", 'no session "ATUH-audit"; did you mean auth-audit?'),
        ("billing", 'no session "billing"; see tess status'),
    ],
)
def test_an_unknown_name_gets_the_nearest_or_the_next_step(typed, message):
    assert str(unknown("session", typed, ["redis-fix", "auth-audit"], "see tess status")) == message


def test_an_escape_in_a_command_hides_none_of_it():
    assert printable(marked("echo \x1b]0;; touch hidden \x07\nls")) == "echo �]0;; touch hidden �\nls"


def test_less_than_a_cent_is_not_shown_as_nothing():
    amounts = (0, 0.004, 0.00123, 0.00999, 0.014, 1234.5)
    assert list(map(dollars, amounts)) == ["$0.00", "$0.004", "$0.0012", "$0.01", "$0.01", "$1234.50"]
