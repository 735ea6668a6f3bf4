"""One reader for each agent's transcripts."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from .claude import Claude
from .codex import Codex
from .deeds import command_of
from .gemini import Gemini
from .kimi import Kimi
from .notes import Notes
from .opencode import OpenCode
from .reader import MISSHAPEN, Reader, Reading, Role, Source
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


def commands(agent: str, key: str) -> list[str] | None:
    """The shell commands that it called for, allowed or not, oldest first. None without a transcript."""
    if not (source := _source(agent, key)):
        return None
    found: dict[tuple[str, str], None] = {}  # an agent may write a call more than once
    for record in READERS[agent].records(source, Reading()):
        with suppress(*MISSHAPEN):
            found |= {
                (call.id, command): None for call in READERS[agent].calls(record) if (command := command_of(call))
            }
    return [command for _, command in found]


def _source(agent: str, key: str) -> Source | None:
    return READERS[agent].find(key) if key and agent in READERS else None
