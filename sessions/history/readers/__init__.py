"""One reader for each agent's transcripts."""

from collections import deque
from pathlib import Path

from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .kimi import Kimi
from .notes import Notes
from .opencode import OpenCode
from .reader import Reader, Reading, Role, Source
from .reader import Turn as Turn

READERS: dict[str, Reader] = {
    "claude": Claude(),
    "codex": Codex(),
    "kimi": Kimi(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
}
DOCUMENTS: dict[str, Reader] = {**READERS, "note": Notes()}
"""All that the index holds, by kind. Questions are answered from it; only conversations can be resumed."""
FIRST_TAIL_BYTES = 1 << 17


def find(agent: str, key: str) -> Path | None:
    """The transcript of the conversation with the agent's own id `key`."""
    source = _source(agent, key)
    return Path(source.path) if source else None


def last_replies(agent: str, key: str, count: int = 1) -> list[str]:
    """The agent's last messages, oldest first."""
    return [turn.text for turn in last_turns(agent, key, count, "assistant")]


def last_turns(agent: str, key: str, count: int, role: Role | None = None) -> list[Turn]:
    """The end of a conversation, for which no more of its file is read than it takes."""
    if not (source := _source(agent, key)):
        return []
    reader, tail = READERS[agent], FIRST_TAIL_BYTES
    while True:
        start = max(source.size - tail, 0) if reader.appends(source) else 0
        turns = deque((t for t in reader.turns(source, Reading(offset=start)) if role in (None, t.role)), count)
        if len(turns) == count or not start:
            return list(turns)
        tail *= 8


def _source(agent: str, key: str) -> Source | None:
    return READERS[agent].find(key) if key and agent in READERS else None
