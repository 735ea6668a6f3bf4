"""What Gemini CLI keeps on disk."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.hooks import Event
from ..base.transcripts import records_with

if TYPE_CHECKING:
    from ...store.records import Record

EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeModel": "request",
    "BeforeTool": "tool",
    "Notification": "asking",
    "AfterAgent": "stop",
}
REPLY = rb'\{"id":"[^"]*","timestamp":"[^"]*","type":"gemini".*\}(?=\n)'
_CANCELLED = "Request cancelled."


def transcripts(record: Record) -> list[Path]:
    chats = Path(record.reported.transcript).parent
    patterns = (f"session-*-{record.reported.conversation[:8]}.jsonl", f"{record.reported.conversation}/*.jsonl")
    return [file for pattern in patterns for file in chats.glob(pattern)] if record.reported.transcript else []


def last_said(record: Record) -> str:
    """The kind of the last entry of its conversation: `user`, `gemini`, or that of a notice."""
    last = ""
    for entry in records_with(record.reported.transcript, '"type":"'):
        if entry.get("content") == _CANCELLED and entry.get("type") == "info":
            return "info"
        last = last or entry.get("type", "")
        if "type" in entry and not _is_about_tools(entry):
            break
    return last


def _is_about_tools(entry: Mapping[str, Any]) -> bool:
    """A call that was running is written again, with its result, after the notice that its turn was cancelled."""
    parts = entry.get("content") or ()
    return "toolCalls" in entry or any(isinstance(part, dict) and "functionResponse" in part for part in parts)
