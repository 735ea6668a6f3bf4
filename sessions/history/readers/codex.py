"""Codex's transcripts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape

from .deeds import Call, decoded
from .reader import Reader, Reading, Record, Source, Turn, files, home, json_lines, said, string

_EDITOR_CONTEXT_END = "## My request for Codex:"
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')


class Codex(Reader):
    def sources(self, name: str = "") -> Iterator[Source]:
        for folder in ("sessions/*/*/*", "sessions", "archived_sessions"):
            yield from files(home("CODEX_HOME", ".codex"), f"{folder}/rollout-*{name}.jsonl")

    def find(self, key: str) -> Source | None:
        return max(self.sources(escape(key)), key=lambda source: source.modified, default=None)

    def titles(self) -> dict[str, str]:
        with suppress(OSError):
            names = json_lines(str(home("CODEX_HOME", ".codex") / "session_index.jsonl"), Reading())
            return {string(name.get("id")): string(name.get("thread_name")) for name in names}
        return {}

    def calls(self, record: Record) -> Iterator[Call]:
        payload = record.get("payload", record)
        key, name = string(payload.get("call_id")), string(payload.get("name"))
        if name == "exec":  # a script, whose strings are the commands that it runs and the patches that it applies
            for text in map(string, map(decoded, _QUOTED.findall(payload["input"]))):
                yield Call(key, "apply_patch", text) if text.startswith("***") else Call(key, name, {"cmd": text})
        elif key:
            yield Call(key, name, decoded(payload.get("arguments") or payload.get("input")), payload.get("output"))

    def turn(self, record: Record, reading: Reading) -> Turn | None:
        payload = record.get("payload", record)  # early versions wrote it bare
        match payload.get("type"):
            case "message" if payload["role"] == "assistant":
                return said("assistant", payload["content"])
            case "message" if payload["role"] == "user":
                if not reading.dir and (folder := re.search(r"<cwd>(.*?)</cwd>", str(payload["content"]))):
                    reading.dir = folder[1]
                return _prompt(payload["content"]) if _typed(payload) else None
            case "user_message":
                return _prompt(payload["message"])
            case "agent_message":
                return said("assistant", payload["message"])
            case None:
                reading.dir = reading.dir or string(payload.get("cwd"))
                if not reading.key and record.get("type") in ("session_meta", None):
                    reading.key = string(payload.get("id") or payload.get("session_id"))
                    reading.hidden = isinstance(payload.get("source"), dict) and "subagent" in payload["source"]
                    reading.branch = string(payload["git"]["branch"])
        return None


def _typed(message: Record) -> bool:
    kinds = (message.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
    return not kinds or any(kind.startswith(("user.", "unknown")) for kind in kinds)


def _prompt(content: str | list[Record]) -> Turn:
    return Turn("user", said("user", content).text.rpartition(_EDITOR_CONTEXT_END)[2].strip())
