import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.history import index
from tess.sessions.history.index import backlog, ingest
from tess.sessions.history.readers import READERS, deeds
from tess.sessions.history.readers.deeds import Call
from tess.sessions.history.search.query import Search
from tests.sessions.history.test_readers import read, recorded, write_opencode
from tests.support.history import append, lines, past


def use(key, name, **arguments):
    return {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "id": key, "name": name, "input": arguments}]},
    }


def result(key, output):
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": key, "content": output}]}}


@pytest.mark.parametrize(
    ("name", "arguments", "done"),
    [
        ("Edit", {"file_path": "/home/dev/app/src/billing/ledger.py"}, ["Changed src/billing/ledger.py"]),
        ("write", {"filePath": "a.txt", "content": "*** Add File: b"}, ["Changed a.txt"]),
        ("Read", {"file_path": "a.txt"}, []),
        ("apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b", ["Changed a", "Changed b"]),
        ("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Update File: a"]}, ["Changed a"]),
        ("Bash", {"command": """git -C app commit -qam "Don't round twice" """}, ["Commit: Don't round twice"]),
        ("Bash", {"command": "git commit -m \"$(cat <<'EOF'\nRound once\n\nWhy.\nEOF\n)\""}, ["Commit: Round once"]),
        ("exec_command", {"cmd": "gh pr create --title 'Round once' --body x"}, ["Pull request: Round once"]),
        ("Bash", {"command": "git commit --amend --no-edit && python -m 'pytest'"}, []),
        ("Bash", {"command": "git log -m 'x'"}, []),
    ],
)
def test_a_call_names_what_it_does(name, arguments, done):
    assert list(deeds.of(Call("1", name, arguments), [])) == done


@pytest.mark.parametrize("agent", ["claude", "codex", "kimi", "gemini", "opencode"])
def test_each_agents_recorded_file_and_commit_are_read(world, agent):
    claude = world.write(".claude/projects/p/a.jsonl", recorded("claude.jsonl"))
    append(claude, lines(use("1", "Write", file_path="new.txt")))
    world.write(".codex/sessions/rollout-a.jsonl", recorded("codex.jsonl"))
    world.write(".kimi-code/sessions/wd_repo/a/agents/main/wire.jsonl", recorded("kimi.jsonl"))
    world.write(".gemini/tmp/wt/chats/session-a.jsonl", recorded("gemini.jsonl"))
    bash = {"input": {"command": "git commit -m work"}, "output": "[feat 18b585b] work\n"}
    write_opencode(world, write={"input": {"filePath": "new.txt"}}, bash=bash)
    done = read(agent)[0].deeds
    assert [deed for deed in done if re.fullmatch(r"Commit \w{7}: work", deed)], done
    assert [deed for deed in done if re.fullmatch(r"Changed .*new.txt", deed)], done


def test_a_session_is_found_by_its_file_commit_and_pull_request_and_other_output_stays_out(world):
    past(world, "have a look at the pull request", "The commit is fine.")
    key, file = past(world, "do what the ticket says", "Done.")
    append(file, lines(use("1", "Edit", file_path="/src/app/ledger.py"), use("2", "Bash", command="git commit -F x")))
    backlog.complete()
    append(file, lines(result("2", "hunter2\n[fix/cents 3fa91c7] Round once"), use("3", "Bash", command="git log")))
    append(file, lines(result("3", "[main 1234567] zookeeper"), use("4", "Bash", command="gh pr create --fill")))
    append(
        file, lines(result("4", "https://github.com/o/r/pull/482\n"), use("5", "Edit", file_path="/src/app/ledger.py"))
    )
    backlog.complete()
    for text in ("ledger.py", "3fa91c7", "the commit that rounds once", "PR 482", "pull request #482"):
        assert Search(READERS).find(text)[0].document.key == key, text
    document = Search(READERS).find(key)[0].document.id
    held = json.dumps([text for _, text in index.texts(document)])
    assert (held.count("ledger.py"), "hunter2" in held, "zookeeper" in held) == (1, False, False)
    assert index.last(document)[0][1] == "Done."


def test_an_index_from_before_is_read_again(world, monkeypatch):
    key, file = past(world, "do what the ticket says")
    append(file, lines(use("1", "Write", file_path="ledger.py")))
    with monkeypatch.context() as older:
        older.setattr(deeds, "of", lambda *_: ())
        ingest.catch_up(READERS)
    index.db().executescript(
        "ALTER TABLE documents DROP COLUMN away; DROP TABLE changes; DROP TABLE sketches;"
        "DROP TRIGGER added; DROP TRIGGER changed; DROP TRIGGER removed; PRAGMA user_version = 2"
    )
    assert [row["id"] for row in world.json("resume", "--plain", "ledger.py") if "ledger" in row["passage"]] == [key]


PIECES = st.sampled_from(["git commit", " -m ", "gh pr create", " -t", '"', "'", "\\", "\n", "$(cat <<E\n", "x" * 150])


@given(st.lists(PIECES).map("".join))
def test_a_deed_is_one_short_line_whatever_the_command(command):
    for deed in deeds.of(Call("1", "Bash", {"command": command}, command), []):
        assert "\n" not in deed
        assert len(deed) <= deeds.LONGEST
