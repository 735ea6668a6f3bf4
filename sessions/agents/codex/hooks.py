"""Codex's hooks and cost."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.hooks import Hook, StandardHooks, Tool, Verdict
from ..base.meter import Meter, Usage

if TYPE_CHECKING:
    from ...store.records import Record

_TOOLS: dict[str, Tool] = {"Bash": "shell", "request_user_input": "question", "request_user_input_async": "question"}
_TOOLS |= dict.fromkeys(("update_plan", "view_image", "web_search", "tool_search", "wait"), "read")


class CodexHooks(StandardHooks):
    tools = _TOOLS

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return super().reply(hook, verdict._replace(allow=False))


class CodexMeter(Meter):
    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        if not Path(record.reported.transcript).is_file():
            return [], position
        found = []
        with open(record.reported.transcript, "rb") as lines:
            lines.seek(position)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                position += len(line)
                if b'"type":"token_usage_record"' in line[:120]:
                    found.append(_usage(json.loads(line)["payload"]))
        return found, position


def _usage(payload: Mapping[str, Any]) -> Usage:
    tokens = payload["usage"]
    cached = tokens.get("cached_input_tokens", 0)
    return Usage(payload.get("model", ""), tokens["input_tokens"] - cached, cached, tokens["output_tokens"])
