"""What Gemini CLI keeps on disk."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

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


def transcripts(record: Record) -> list[Path]:
    chats = Path(record.reported.transcript).parent
    patterns = (f"session-*-{record.reported.conversation[:8]}.jsonl", f"{record.reported.conversation}/*.jsonl")
    return [file for pattern in patterns for file in chats.glob(pattern)] if record.reported.transcript else []


def last_said(record: Record) -> str:
    """The kind of the last entry of its conversation: `user`, `gemini`, or that of a notice."""
    entries = records_with(record.reported.transcript, '"type":"')
    return next((entry["type"] for entry in entries if "type" in entry), "")
