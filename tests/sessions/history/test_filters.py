from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.history.search import filters

TODAY = date(2026, 3, 12)  # a Thursday
DIRS = {"/src/api", "/worktrees/paging/api", "/src/git-sync", "/src/web"}


def parse(text):
    return filters.parse(text, ["claude", "codex"], DIRS, {"/src/web"}, TODAY)


@pytest.mark.parametrize(
    ("said", "first", "last"),
    [
        ("yesterday", "03-11", "03-11"),
        ("from Yesterday afternoon", "03-11", "03-11"),
        ("this morning", "03-12", "03-12"),
        ("the day before yesterday", "03-10", "03-10"),
        ("on monday", "03-09", "03-09"),
        ("last thursday", "03-05", "03-05"),
        ("last week", "03-02", "03-10"),
        ("this week", "03-09", "03-12"),
        ("3 days ago", "03-08", "03-10"),
        ("two weeks ago", "02-22", "03-02"),
        ("in the last 2 days", "03-10", "03-12"),
        ("last month", "02-01", "03-05"),
        ("in january", "01-01", "01-31"),
    ],
)
def test_a_time_is_taken_out_of_the_words(said, first, last):
    for query in (parse(f"webhook retries {said}"), parse(f"{said}, webhook retries")):
        days = datetime.fromtimestamp(query.since), datetime.fromtimestamp(query.until) - timedelta(1)
        assert (query.words, *(f"{day:%m-%d}" for day in days)) == ("webhook retries", first, last)


def test_filters_combine():
    query = parse("that thing about paging with Codex in the api repo last week")
    assert (query.words, query.agent, query.dirs) == ("paging", "codex", {"/src/api", "/worktrees/paging/api"})
    assert parse("retries in the get sync project").dirs == {"/src/git-sync"}
    assert parse("retries in this repo").dirs == {"/src/web"}
    assert parse("what did we work on yesterday").words == parse("my last session").words == ""


@pytest.mark.parametrize(
    "text",
    [
        "crash with codex transcripts",
        "sync with gemini",
        "secrets in the public repo",
        "expire after 3 days",
        "may fail",
        "ſix days ago",
    ],
)
def test_words_that_only_look_like_filters_stay(text):
    assert parse(text) == filters.Query(text)


PIECES = [
    "in",
    "the",
    "last",
    "999",
    "months",
    "ago",
    "with",
    "codex",
    "repo",
    "since",
    "may",
    "on",
    "friday",
    "ſ",
    "İn",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(" ".join))
def test_any_text_gives_a_span_of_time(text):
    query = parse(text)
    assert query.since < query.until
