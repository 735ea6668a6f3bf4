import os
from pathlib import Path

from tess.sessions.history import index
from tess.sessions.history.index import embeddings, ingest
from tess.sessions.history.readers import READERS
from tess.sessions.history.search.query import Search
from tests.support.history import append, claude_turn, lines, past


def indexed():
    """Each listed conversation's passages, without its heading."""
    assert ingest.catch_up(READERS)
    return {each.key: [text for _, text in index.texts(each.id)][:-1] for each in index.documents(READERS)}


def test_only_what_was_appended_is_read(world):
    key, file = past(world, "a" * 1500, "middle", "z" * 1500)
    indexed()
    file.write_text(file.read_text().replace("middle", "muddle"))
    line = lines(claude_turn("user", "later"))
    append(file, line[:20])
    assert "middle" in indexed()[key]
    append(file, line[20:])
    assert indexed()[key].count("later") == 1


def test_rewritten_shortened_and_deleted_files_are_noticed(world):
    key, file = past(world, "apples", "pears")
    other, other_file = past(world, "plums", agent="codex")
    assert indexed() == {key: ["apples", "pears"], other: ["plums"]}
    file.write_text(file.read_text().replace("apples", "grapes"))
    assert indexed()[key] == ["grapes", "pears"]
    file.write_text(file.read_text().replace("grapes", "many more melons"))
    assert indexed()[key] == ["many more melons", "pears"]
    file.write_text(lines(claude_turn("user", "figs")))
    other_file.unlink()
    assert indexed() == {key: ["figs"]}
    assert not index.db().execute("SELECT * FROM passages WHERE passages MATCH 'plums OR pears'").fetchall()


def test_another_agent_home_hides_conversations_without_losing_them(world, monkeypatch):
    (key, _), (_, deleted) = past(world, "apples"), past(world, "plums")
    indexed()
    before = {each.key: each for each in index.documents(READERS)}
    with monkeypatch.context() as other:
        other.setenv("CLAUDE_CONFIG_DIR", str(world.home / "other"))
        assert indexed() == indexed() == {}
        assert not Search(READERS).find("apples")
        deleted.unlink()
        indexed()
        assert not index.db().execute("SELECT * FROM passages WHERE passages MATCH 'plums'").fetchall()
    assert indexed() == {key: ["apples"]}
    assert index.documents(READERS) == [before[key]]  # one that is read afresh gets a new id


def test_a_source_that_is_read_afresh_has_only_its_new_passages_encoded(world):
    def encode():
        def mapper(_, texts):
            asked.extend(texts)
            return [(text[0].encode() * embeddings.encoder.SIZE, text.encode()) for text in texts]

        asked = []
        indexed()
        [document] = index.documents(READERS)
        embeddings.encode(document.id, mapper)
        return asked[:-1], *embeddings.load([document.id])

    _, file = past(world, "apples", "pears")
    assert encode()[0] == ["apples", "pears"]
    file.write_text(file.read_text().replace("apples", "figs"))
    asked, ids, vectors = encode()
    assert asked == ["figs"]
    assert bytes(vectors[:2, 0]) == b"fp" and embeddings.sketches(ids[:2].tolist()) == [b"figs", b"pears"]


def test_a_deleted_transcript_leaves_no_word_in_the_index_files(world):
    past(world, "something else")
    _, file = past(world, "the password is zqxjkvb")
    indexed()
    file.unlink()
    indexed()
    assert index.unscrubbed()
    index.scrub()
    assert not [path for path in index.folder().iterdir() if b"qxjkv" in path.read_bytes()]


def test_without_time_to_read_them_conversations_are_still_listed(world):
    old, _ = past(world, "tune the garbage collector", "done", days=3, dir="src/my-app")
    new, _ = past(world, "rotate the signing keys", agent="codex")
    assert not ingest.catch_up(READERS, seconds=0)
    assert [(each.key, each.summary, each.dir) for each in index.documents(READERS)] == [
        (new, "rotate the signing keys", str(world.home / "src/app")),
        (old, "tune the garbage collector", str(world.home / "src/my-app")),
    ]
    assert indexed()[old] == ["tune the garbage collector", "done"]


def test_sub_agents_and_empty_conversations_are_not_listed(world):
    world.write(".claude/projects/p/empty.jsonl", "")
    world.write(".claude/projects/p/agent-1.jsonl", lines(claude_turn("user", "look around", isSidechain=True)))
    (world.home / ".claude/projects/p/folder.jsonl").mkdir()
    world.write(".local/share/opencode/opencode.db", "not a database")
    _, file = past(world, "review this", agent="codex")
    file.write_text(file.read_text().replace('"cwd"', '"source": {"subagent": "review"}, "cwd"'))
    assert indexed() == {}


def test_a_title_that_codex_keeps_apart_becomes_the_summary(world):
    key, _ = past(world, "look at this", agent="codex")
    indexed()
    world.write(".codex/session_index.jsonl", lines({"id": key, "thread_name": "Invoice rounding"}))
    indexed()
    assert index.documents(READERS)[0].summary == "Invoice rounding"


def test_only_the_owner_can_read_the_index(world):
    past(world, "a private matter")
    before = os.umask(0)
    try:
        indexed()
    finally:
        os.umask(before)
    assert [path for path in (index.folder(), *index.folder().glob("index.db*")) if path.stat().st_mode & 0o077] == []


def test_the_tokens_of_messages_are_left_out_also_where_an_older_tess_indexed_them(world, monkeypatch):
    key, _ = past(world, "[tess:3fa91c] fix the login", "done")
    with monkeypatch.context() as older:
        older.setattr("tess.sessions.history.readers.reader.without_tokens", str)
        assert indexed()[key][0].startswith("[tess:")
    index.db().executescript((Path(index.__file__).with_name("migrations") / "002_tokens.sql").read_text())
    assert indexed()[key] == ["fix the login", "done"]
    assert "tess:" not in world.tess("resume", "login", "--json").stdout
