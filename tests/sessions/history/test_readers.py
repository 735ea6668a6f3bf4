import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tess.sessions.history import readers
from tess.sessions.history.index import passages
from tess.sessions.history.readers import READERS, Turn
from tess.sessions.history.readers.reader import Reading
from tests.support.history import append, claude_turn, codex_turn, lines, past

CLAUDE = "863bd269-ce5c-477c-a05a-671282d064c3"
CODEX = "01a2d551-caaf-73f1-a5fd-8ca52ece4924"
KIMI = "session_9ef29260-f19a-498f-ab2f-85852dc1d9dc"


def recorded(name):
    return (Path(__file__).with_name("transcripts") / name).read_bytes()


def read(agent):
    (source,) = READERS[agent].sources()
    reading = Reading()
    return reading, list(READERS[agent].turns(source, reading))


def write_opencode(world, **states):
    """The recording lacks the `states` of its tool calls."""
    messages = json.loads(recorded("opencode.json"))[2:]
    with closing(sqlite3.connect(world.write(".local/share/opencode/opencode.db", ""))) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, directory, title, time_updated)")
        db.execute("CREATE TABLE message (id, session_id, time_created, data)")
        db.execute("CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data)")
        db.execute("INSERT INTO session VALUES ('ses_1', NULL, '/home/dev/wt', 'Mock title', 1000)")
        for at, message in enumerate(messages):
            db.execute("INSERT INTO message VALUES (?, 'ses_1', ?, ?)", (at, at, json.dumps(message["info"])))
            for part in message["parts"]:
                part["state"] = states.get(part.get("tool"))
                db.execute("INSERT INTO part VALUES (?, ?, 'ses_1', 1, 1, ?)", (part["id"], at, json.dumps(part)))


def test_claude_keeps_only_what_the_user_typed(world):
    world.write(f".claude/projects/-home-dev-wt/{CLAUDE}.jsonl", recorded("claude.jsonl"))
    world.write(f".claude/projects/-home-dev-wt/{CLAUDE}/subagents/agent-a.jsonl", recorded("claude-subagent.jsonl"))
    reading, turns = read("claude")
    assert (reading.key, reading.dir, reading.title) == (CLAUDE, "/home/dev/wt", "My title")
    prompts = [turn.text for turn in turns if turn.role == "user"]
    assert prompts[0].startswith("SLEEP: 1")
    assert not [text for text in prompts if text.startswith(("<", "/", "[cut]"))]


@pytest.mark.parametrize("agent", ["codex", "kimi", "gemini", "opencode"])
def test_a_recorded_conversation_is_one_prompt_and_one_reply(world, agent):
    world.write(f".codex/sessions/2027/01/02/rollout-2027-01-02T07-33-57-{CODEX}.jsonl", recorded("codex.jsonl"))
    world.write(f".kimi-code/sessions/wd_repo/{KIMI}/agents/main/wire.jsonl", recorded("kimi.jsonl"))
    world.write(f".kimi-code/sessions/wd_repo/{KIMI}/state.json", recorded("kimi-state.json"))
    world.write(".gemini/tmp/wt/chats/session-2027-01-02T07-38-22a1223a.jsonl", recorded("gemini.jsonl"))
    world.write(".gemini/tmp/wt/.project_root", "/home/dev/wt\n")
    write_opencode(world)
    reading, turns = read(agent)
    assert [turn.role for turn in turns] == ["user", "assistant"]
    assert "git commit" in turns[0].text
    assert reading.dir == "/home/dev/wt"
    assert readers.last_replies(agent, reading.key) == ["Committed."]


def test_earlier_formats_are_read(world):
    folder = "/home/dev/my-app"
    header = {"id": "old", "timestamp": "2025-08-01T10:00:00Z"}
    said = [
        ("user", f"<environment_context><cwd>{folder}</cwd></environment_context>"),
        ("user", "hi"),
        ("assistant", "yo"),
    ]
    bare = [codex_turn(*turn)["payload"] for turn in said]
    world.write(".codex/sessions/rollout-2025-08-01-old.jsonl", lines(header, {"record_type": "state"}, *bare))
    context = lines({"role": "_checkpoint"}, {"role": "user", "content": "hi"}, {"role": "assistant", "content": "yo"})
    world.write(f".kimi/sessions/{hashlib.md5(folder.encode()).hexdigest()}/old/context.jsonl", context)
    world.write(".kimi/kimi.json", json.dumps({"work_dirs": [{"path": folder}]}))
    chat = {"sessionId": "old", "messages": [{"type": "user", "content": "hi"}, {"type": "gemini", "content": "yo"}]}
    world.write(f".gemini/tmp/{hashlib.sha256(folder.encode()).hexdigest()}/chats/session-1.json", json.dumps(chat))
    world.write(".gemini/projects.json", json.dumps({"projects": {folder: "my-app"}}))
    storage = ".local/share/opencode/storage"
    world.write(f"{storage}/session/p/old.json", json.dumps({"id": "old", "directory": folder, "title": "T"}))
    for at, (role, text) in enumerate(said[1:]):
        world.write(f"{storage}/message/old/{at}.json", json.dumps({"id": role, "role": role}))
        world.write(f"{storage}/part/{role}/1.json", json.dumps({"type": "text", "text": text}))
    for agent in ("codex", "kimi", "gemini", "opencode"):
        reading, turns = read(agent)
        assert (reading.key, reading.dir, turns) == ("old", folder, [("user", "hi"), ("assistant", "yo")]), agent


def test_injected_context_is_cut_from_a_prompt_and_a_slash_command_reads_as_typed(world):
    _, file = past(world, "<system-reminder>\nsecret\n</system-reminder>\nfix the <b>bold</b> tag")
    command = (
        "<command-message>review</command-message>\n<command-name>/review</command-name><command-args>12</command-args>"
    )
    append(file, lines(claude_turn("user", command), claude_turn("user", "chatter", isSidechain=True)))
    assert [turn.text for turn in read("claude")[1]] == ["fix the <b>bold</b> tag", "/review 12"]


def test_a_broken_line_and_a_half_written_one_leave_the_rest(world):
    _, file = past(world, "first")
    whole = (
        b"\xef\xbb\xbf"
        + file.read_bytes()
        + b'{"type": "us\xff\n\n[1]\n'
        + lines(claude_turn("user", "second")).encode()
    )
    file.write_bytes(whole.replace(b"\n", b"\r\n") + b'{"type": "user", "mess')
    reading, turns = read("claude")
    assert [turn.text for turn in turns] == ["first", "second"]
    assert reading.offset == len(whole.replace(b"\n", b"\r\n"))


def test_the_last_replies_are_found_behind_much_tool_output(world):
    key, file = past(world, "go", "one", "on", "two", "and on", "three")
    append(file, lines({"type": "progress", "data": "x" * 1000}) * 500)
    assert readers.last_replies("claude", key, 2) == ["two", "three"]
    assert readers.last_replies("claude", key, 9) == ["one", "two", "three"]
    assert readers.last_replies("claude", "*") == readers.last_replies("terminal", key) == []


KEYS = st.sampled_from(
    ["type", "message", "payload", "content", "role", "text", "cwd", "id", "$set", "messages", "time"]
)
WORDS = st.sampled_from(["user", "assistant", "message", "gemini", "summary", "user_message", "turn.prompt", ""])
VALUES = st.recursive(
    WORDS | st.none() | st.integers(), lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v), max_leaves=8
)


@settings(max_examples=50)
@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_records_of_any_shape_never_hide_a_good_one(world, records):
    for agent, path, good in [
        ("claude", ".claude/projects/p/a.jsonl", claude_turn("user", "good")),
        ("codex", ".codex/sessions/rollout-a.jsonl", codex_turn("user", "good")),
        ("gemini", ".gemini/tmp/p/chats/session-a.jsonl", {"type": "user", "content": "good"}),
        ("kimi", ".kimi/sessions/p/a/context.jsonl", {"role": "user", "content": "good"}),
    ]:
        world.write(path, lines(*records, good))
        assert read(agent)[1][-1] == ("user", "good")


@given(st.lists(st.tuples(st.sampled_from(["user", "assistant"]), st.text("ab \n", min_size=1), st.integers(1, 400))))
def test_passages_are_short_and_lose_nothing(turns):
    turns = [Turn(role, text * times) for role, text, times in turns]
    pieces = [text for _, text in passages.split(turns)]
    assert all(len(piece) <= passages.LENGTH for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join("".join(turn.text for turn in turns).split())
