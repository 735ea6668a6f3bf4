"""Codex's hooks and cost."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.confinement import Confinement
from ..base.hooks import Hook, StandardHooks, Tool, Verdict
from ..base.meter import Meter, Usage, moment

if TYPE_CHECKING:
    from ...store.records import Record

_TOOLS: dict[str, Tool] = {"Bash": "shell", "request_user_input": "question", "request_user_input_async": "question"}
_TOOLS |= dict.fromkeys(("update_plan", "view_image", "web_search", "tool_search", "wait"), "read")
# A sub-agent's own calls come to the hook too. A tool's name has its namespace in front.
_OF_SUB_AGENTS = (
    "spawn_agent wait_agent send_message send_input list_agents interrupt_agent followup_task resume_agent close_agent"
)
_TOOLS |= {space + name: "read" for space in ("", "collaboration", "multi_agent_v1") for name in _OF_SUB_AGENTS.split()}


class CodexHooks(StandardHooks):
    tools = _TOOLS
    needs_a_knock = True

    def their_files(self, record: Record) -> list[Path]:
        homes = (Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex"), Path(record.dir, ".codex"))
        return [home / name for home in homes for name in ("config.toml", "hooks.json")]

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        if payload.get("hook_event_name", "").startswith("Subagent"):
            transcript = payload.get("agent_transcript_path") or payload.get("transcript_path") or ""
            return Hook("cost", payload["session_id"], transcript)
        return super().read_hook(payload)

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return super().reply(hook, verdict._replace(allow=False))


class CodexConfinement(Confinement):
    way = "line"
    has_own = True


class CodexMeter(Meter):
    marker = b'"type":"token_usage_record"'

    def transcripts(self, record: Record) -> list[Path]:
        return [Path(record.reported.transcript)] if record.reported.transcript else []

    def usage(self, entry: Mapping[str, Any]) -> Usage | None:
        if entry.get("type") != "token_usage_record":
            return None
        reply = entry["payload"]
        kinds = ("input", "cached_input", "output", "cache_write_input")
        given, cached, output, written = (reply["usage"].get(f"{kind}_tokens") or 0 for kind in kinds)
        key, at = reply.get("response_id") or entry["timestamp"], moment(entry["timestamp"])
        return Usage(key, at, reply.get("model", ""), given - cached - written, cached, output, written)
