"""Past conversations in a world's home, in the form that Claude Code and Codex write."""

import json
import os
import re
import time
import uuid
from datetime import UTC, datetime
from itertools import cycle

DAY = 86400


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_turn(role, text, **fields):
    content = text if role == "user" else [{"type": "text", "text": text}]
    return {"type": role, "message": {"role": role, "content": content}, **fields}


def codex_turn(role, text, **fields):
    message = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    return {"type": "response_item", "payload": message, **fields}


def past(world, *texts, agent="claude", dir="src/app", days=0, branch="main"):
    """Write a conversation whose turns go user, agent, user... Returns its id and its file."""
    key, cwd, when = str(uuid.uuid4()), str(world.home / dir), time.time() - days * DAY
    stamp = {"timestamp": datetime.fromtimestamp(when, UTC).isoformat()}
    turns = list(zip(cycle(("user", "assistant")), texts))
    if agent == "claude":
        path = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', cwd)}/{key}.jsonl"
        records = [claude_turn(*turn, cwd=cwd, gitBranch=branch, sessionId=key, **stamp) for turn in turns]
    else:
        path = f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{key}.jsonl"
        meta = {"type": "session_meta", "payload": {"id": key, "cwd": cwd, "git": {"branch": branch}}}
        records = [meta, *(codex_turn(*turn, **stamp) for turn in turns)]
    file = world.write(path, lines(*records))
    os.utime(file, (when, when))
    return key, file


def append(file, text):
    with file.open("a") as out:
        out.write(text)
