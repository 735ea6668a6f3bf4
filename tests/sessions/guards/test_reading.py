import shlex

from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.guards import reading, shell_words
from tests.sessions.guards.review_commands import CHANGES, CHANGES_OUTSIDE, OF_GITHUB, READS


def test_what_reviewers_run_is_known_to_read():
    assert [line for line in (*READS, *OF_GITHUB) if not reading.only_reads(line)] == []


def test_nothing_that_changes_things_is():
    unclear = [
        "ls 'open",
        "catx",
        "./ls",
        "rg --pre rm x",
        "ls\nrm a",
        "cat <<E\n$(rm a)\nE",
        "X=1 ls",
        "$X",
        "cat $'\\''",
    ]
    assert [line for line in (*CHANGES, *CHANGES_OUTSIDE, *unclear) if reading.only_reads(line)] == []


@given(st.sampled_from(READS), st.sampled_from(CHANGES), st.sampled_from(["; ", "\n", " && ", " | ", " & "]))
def test_a_change_is_not_hidden_by_a_read_beside_it(read, change, joint):
    assert not reading.only_reads(f"{read}{joint}{change}")
    assert not reading.only_reads(f"{change}{joint}{read}")


@given(st.lists(st.text(st.characters(exclude_characters="\0"), max_size=12), min_size=1, max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert [simple.words for simple in shell_words.split(shlex.join(words))] == [words]


@given(st.sampled_from(["", "sed ", "awk ", "for ", "git ", "{ "]), st.text("ab \n;&|()<>'\"\\$`#{}E-/=", max_size=40))
def test_any_line_is_read_or_refused(start, noise):
    assert not reading.only_reads(f"touch a; {start}{noise}")
    reading.only_reads(start + noise)
