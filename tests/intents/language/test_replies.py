import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.intents.language import replies

OPTIONS = ["billing-api", "billing-ui", "login-2"]


@pytest.mark.parametrize("text", ["y", "Yes.", "yeah, go ahead", "ok do it please", "Sure, why not", "that’s right"])
def test_a_yes_has_many_forms(text):
    assert replies.is_yes(text)


@pytest.mark.parametrize(
    "text",
    ["", "no", "yeah, no", "yes, wait", "ok?", "Thank you.", "um", "yes but test first", "don't do it", "yesterday"],
)
def test_nothing_else_is_a_yes(text):
    assert not replies.is_yes(text)


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("2", 1),
        ("the second one", 1),
        ("number one", 0),
        ("3rd", 2),
        ("the last one please", 2),
        ("The API one.", 0),
        ("billing-ui", 1),
        ("login two", 2),
        ("logn", 2),
        ("no, the first", 0),
        ("billing", None),
        ("4", None),
        ("that one", None),
        ("not the first one", None),
        ("never mind", None),
        ("", None),
    ],
)
def test_a_choice_is_made_by_place_or_by_words(text, index):
    assert replies.chosen(text, OPTIONS) == index


@given(st.text(), st.lists(st.text(), max_size=4))
def test_any_reply_is_read(text, options):
    assert replies.chosen(text, options) in (None, *range(len(options)))
    assert text.endswith(replies.read(text).rest)
