import pytest

from tess.sessions.history import index
from tess.sessions.history.choices import Browser
from tess.sessions.history.index import backlog, ingest
from tess.sessions.history.readers import READERS
from tess.sessions.history.search.query import Search
from tests.support.history import append, claude_turn, lines, past

SESSIONS = {
    "webhooks": ("retry failed webhook deliveries with backoff", "Deliveries are now retried five times."),
    "login": ("the login test is flaky on CI", "It raced with the cookie write; fixed.", "rename parse_token too"),
    "invoices": ("invoice totals are off by one cent", "Rounding now happens once, in ledger.py."),
    "images": ("thumbnails take ten seconds to load", "They are cached in ClickHouse and resized ahead of time."),
    "docs": ("write the phantom deployment guide", "Added a page on Kubernetes. 日本語の説明を追加しました"),
}


@pytest.fixture
def names(world):
    return {past(world, *texts)[0]: name for name, texts in SESSIONS.items()}


def best(names, text):
    return [names[hit.document.key] for hit in Search(READERS).find(text, 1)]


def test_a_paraphrase_finds_its_session_and_nonsense_finds_none(names):
    backlog.complete()
    assert best(names, "the billing amounts were slightly wrong") == ["invoices"]
    assert best(names, "pictures appear slowly") == ["images"]
    assert best(names, "sign in check that sometimes fails") == ["login"]
    assert best(names, "zebra saxophone") == []


@pytest.mark.parametrize("encoder", [True, False])
def test_keywords_typos_and_mishearings_need_no_vectors(names, monkeypatch, encoder):
    if not encoder:
        monkeypatch.setenv("TESS_MODEL_DIR", "nowhere")
    ingest.catch_up(READERS)
    wanted = {"parse_token": "login", "thumbnials": "images", "click house": "images", "fantom": "docs"}
    wanted |= {"kuber": "docs", "web hook": "webhooks", "日本語": "docs", '"ledger.py" OR (NEAR* -': "invoices"}
    assert {text: best(names, text) for text in wanted} == {text: [name] for text, name in wanted.items()}


def test_a_new_session_is_found_beside_those_that_have_vectors(world, names):
    backlog.complete()
    names[past(world, "upgrade the zookeeper quorum")[0]] = "new"
    ingest.catch_up(READERS)
    assert best(names, "zookeeper upgrade") == ["new"]


def test_words_that_were_just_appended_are_the_passage_shown(world):
    _, file = past(world, *SESSIONS["login"])
    backlog.complete()
    append(file, lines(claude_turn("assistant", "The zookeeper quorum is five.")))
    ingest.catch_up(READERS)
    assert index.text(Search(READERS).find("zookeeper")[0].passage) == "The zookeeper quorum is five."


def test_a_process_that_stays_loaded_sees_every_change_at_once(world, names):
    def found(text):
        ingest.catch_up(READERS)
        return [hit.document.key for hit in Search(READERS).find(text)]

    assert found("zookeeper") == []
    assert Search(READERS).documents is Search(READERS).documents
    key, file = past(world, "upgrade the zookeeper quorum")
    assert (found("zookeeper"), found("saxophone")) == ([key], [])
    append(file, lines(claude_turn("user", "and tune the saxophone")))
    world.tess("resume", "--refresh", "--plain")
    assert found("saxophone") == [key]
    index.discard()
    assert found("saxophone") == [key]
    file.unlink()
    assert found("zookeeper") == []


def test_a_process_that_stays_loaded_reads_again_only_the_sessions_that_changed(world):
    (_, quiet), (_, busy), (_, gone) = (past(world, f"fix the {part}") for part in ("cache", "parser", "login"))
    ingest.catch_up(READERS)
    before = {each.key: each for each in index.documents(READERS)}
    append(busy, lines(claude_turn("user", "and its tests")))
    gone.unlink()
    ingest.catch_up(READERS)
    after = {each.key: each for each in index.documents(READERS)}
    assert {key: each.passages for key, each in after.items()} == {quiet.stem: 1, busy.stem: 2}
    assert after[quiet.stem] is before[quiet.stem]


def test_searches_beside_a_growing_session_do_not_each_start_the_job_for_summaries(world, monkeypatch):
    _, file = past(world, "fix the cache")
    backlog.complete()
    started = []
    monkeypatch.setenv("TESS_SUMMARIES", "model")
    monkeypatch.setattr(backlog, "SUMMARY_RETRY_SECONDS", 10**10)
    monkeypatch.setattr(backlog, "start", lambda: started.append(True))
    for step in range(3):
        append(file, lines(claude_turn("user", f"now do step {step}")))
        backlog.prepare(READERS, 60)
    assert len(started) == 1


def test_only_close_sessions_contend_and_those_that_began_alike_are_named_by_their_endings(world, names):
    for ending in ("The cache is never emptied after a deploy.", "The parser drops the last line of a file."):
        past(world, "review the changes on this branch", ending)
    backlog.complete()
    browser = Browser(Search(READERS))
    assert browser("invoice totals").contenders == 1
    close = browser("review the changes on this branch")
    assert close.contenders == 2
    assert {choice.spoken.split()[1] for choice in close[:2]} == {"cache", "parser"}


def test_of_equals_the_recent_one_and_this_repositorys_come_first(world, monkeypatch):
    old, _ = past(world, "fix the cache", days=90, dir="elsewhere/app")
    recent, _ = past(world, "fix the cache", days=2, dir="elsewhere/app")
    here, _ = past(world, "fix the cache", days=60, dir="src/app")
    backlog.complete()
    assert Search(READERS).find("cache")[0].document.key == recent
    monkeypatch.chdir(world.repo)
    assert [hit.document.key for hit in Search(READERS).find("cache")] == [here, recent, old]


def test_a_session_is_found_by_its_id_its_branch_and_its_filters(world):
    first, _ = past(world, "speed up the cache", days=1, branch="redis-fix")
    second, _ = past(world, "speed up the cache", days=40, agent="codex", dir="src/api")
    backlog.complete()
    search = Search(READERS)
    for text, key in [
        (second, second),
        ("cache yesterday", first),
        ("cache with codex", second),
        ("in the api repo", second),
    ]:
        assert [hit.document.key for hit in search.find(text)] == [key], text
    assert search.find("redis-fix")[0].document.key == first
