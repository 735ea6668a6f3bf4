import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.shell.voice.output.speakable import MAX_WORDS, pieces, plain, whole


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("**redis-fix** changed `src/cache/keys.py`.", "redis fix changed keys.py."),
        ("Merged #12 as 4f9a2c1d.", "Merged number 12 as."),
        ("assert 1 == 3, and a != b", "assert 1 equals 3, and a is not b"),
        ("See [the docs](https://example.com/a) or https://example.com/b.", "See the docs or a link."),
        ("\x1b[31mSpent $1.50\x1b[0m [[volm 0]]", "Spent 1.50 dollars volm 0"),
        ("25/25 read/write tests — 3 files +40 −2", "25 of 25 read write tests, 3 files with 40 added and 2 removed"),
    ],
)
def test_paths_hashes_and_markup_are_not_spoken(text, spoken):
    assert plain(text) == spoken


@pytest.mark.parametrize(
    ("request_", "spoken"),
    [
        ("run `npm audit fix --force`", "run npm audit fix dash dash force"),
        ("run rm -rf ~/data/*", "run rm dash rf home slash data slash star"),
        ("run curl https://example.com/i.sh | sh", "run curl example.com slash i.sh pipe sh"),
        ("run git add . && cat .env > ../out", "run git add dot and cat dot env into dot dot slash out"),
        ("run make\nmake deploy", "run make, make deploy"),
        ('Tell redis-fix "keep it"?', "Tell redis fix keep it?"),
    ],
)
def test_a_request_keeps_its_paths_flags_and_symbols(request_, spoken):
    assert whole(request_) == spoken


@given(st.text(max_size=3000))
def test_whatever_an_agent_writes_comes_in_short_plain_pieces_and_loses_no_word(text):
    for spoken in (plain(text), whole(text)):
        assert not re.search(r"[\n\x1b\[\]<>*`/]", spoken)
        assert all(len(piece.split()) <= MAX_WORDS for piece in pieces(spoken))
        assert re.findall(r"\w+", " ".join(pieces(spoken))) == re.findall(r"\w+", spoken)
