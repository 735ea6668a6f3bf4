from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.history.search import filters, hours

NOW = datetime(2026, 3, 12, 15, 30)  # a Thursday
DIRS = {"/src/api", "/worktrees/paging/api", "/src/git-sync", "/src/web"}


def parse(text):
    return filters.parse(text, ["claude", "codex"], DIRS, {"/src/web"}, NOW)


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


@pytest.mark.parametrize(
    ("said", "hour", "words"),
    [
        ("overnight", 15, "between 18:00 yesterday and 09:00 today"),
        ("last night", 7, "since 18:00 yesterday"),
        ("since last night", 15, "since 18:00 yesterday"),
        ("tonight", 1, "since 18:00 yesterday"),
        ("this morning", 15, "between 00:00 today and 12:00 today"),
        ("this afternoon", 15, "since 12:00 today"),
        ("yesterday afternoon", 15, "between 12:00 yesterday and 18:00 yesterday"),
        ("on Monday morning", 15, "between 00:00 on 9 March and 12:00 on 9 March"),
        ("in the last hour", 0, "since 23:30 yesterday"),
        ("in the past 20 minutes", 15, "since 15:10 today"),
        ("in the last half hour", 15, "since 15:00 today"),
        ("two hours ago", 15, "between 12:00 today and 14:30 today"),
        ("since 9am", 15, "since 09:00 today"),
        ("since 2:15", 15, "since 14:15 today"),
        ("since 9am yesterday", 15, "since 09:00 yesterday"),
        ("since yesterday at 3 pm", 15, "since 15:00 yesterday"),
        ("since noon on Monday", 15, "since 12:00 on 9 March"),
        ("in the last 1.5 hours", 15, "since 14:00 today"),
        ("since a quarter of an hour ago", 15, "since 15:15 today"),
        ("since lunch", 15, "since 12:00 today"),
    ],
)
def test_a_part_of_a_day_has_its_own_bounds(said, hour, words):
    assert hours.find(f"what shipped {said}?", NOW.replace(hour=hour)).words == words


@pytest.mark.parametrize("said", ["forty five minutes ago", "eleven hours ago", "1000 hours ago", "before last night"])
def test_a_part_of_a_phrase_is_not_taken_for_the_whole(said):
    assert hours.find(f"what shipped {said}?", NOW) is None


def test_hours_narrow_a_search_only_when_it_has_no_subject():
    assert parse("what did we work on in the last hour") == filters.Query("", (NOW - timedelta(hours=1)).timestamp())
    assert parse("overnight job fails") == filters.Query("overnight job fails")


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
    "hour",
    "night",
    "this",
    "0",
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
