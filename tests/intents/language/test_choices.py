import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.intents.language import choices

DIGESTS = ["SHA-256 (Recommended)", "SHA-512", "No digest"]


@pytest.mark.parametrize(
    ("answer", "labels", "meant"),
    [
        ("sha-256", DIGESTS, [0]),
        ("sha 512", DIGESTS, [1]),
        ("go with the 512 one", DIGESTS, [1]),
        ("the recommended one", DIGESTS, [0]),
        ("2", DIGESTS, [1]),
        ("option two", DIGESTS, [1]),
        ("the first one", DIGESTS, [0]),
        ("last", DIGESTS, [2]),
        ("4", ["2", "4", "8"], [1]),
        ("option 2", ["2", "4", "8"], [1]),
        ("go", ["Rust", "Go"], [1]),
        ("use go", ["Rust", "Go"], [1]),
        ("c++", ["C", "C++"], [1]),
        ("blake3", DIGESTS, None),
        ("not sha-256", DIGESTS, None),
        ("sha-512, but only for new files", DIGESTS, None),
        ("8080", ["3000", "5000"], None),
        ("cache", ["No cache, ever", "Redis"], None),
    ],
)
def test_an_answer_is_a_label_a_number_a_place_or_words_of_its_own(answer, labels, meant):
    assert choices.read(answer, labels) == meant


@pytest.mark.parametrize("answer", ["sha", "7", "the fifth", "option b", "sha-257"])
def test_a_near_miss_is_never_sent_as_free_text(answer):
    with pytest.raises(TessError, match=r"nothing was answered.*2 SHA-512"):
        choices.read(answer, DIGESTS)


def test_checkboxes_take_several():
    assert choices.read("the last and sha-256", DIGESTS, several=True) == [0, 2]


@given(st.text(max_size=30), st.lists(st.text(min_size=1, max_size=12), max_size=4), st.booleans())
def test_any_answer_gives_real_options_words_or_a_sentence(answer, labels, several):
    try:
        assert set(choices.read(answer, labels, several) or ()) <= set(range(len(labels)))
    except TessError as error:
        assert "nothing was answered" in str(error)
