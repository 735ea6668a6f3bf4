"""Gemini CLI's hooks and cost."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.confinement import Confinement
from ..base.hooks import Hook, StandardHooks, Tool, Verdict, in_words
from ..base.meter import Meter, Usage, moment
from .disk import EVENTS, transcripts

if TYPE_CHECKING:
    from ...store.records import Record

_READERS = (
    "read_file read_many_files glob grep_search list_directory google_web_search web_fetch get_internal_docs cli_help "
    "codebase_investigator invoke_agent complete_task activate_skill write_todos update_topic list_mcp_resources "
    "read_mcp_resource"
)
_TOOLS: dict[str, Tool] = {"run_shell_command": "shell", "ask_user": "question", "exit_plan_mode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")


class GeminiHooks(StandardHooks):
    halts = greets = names_model_late = True
    tools = _TOOLS
    prompt_event = "BeforeAgent"

    def their_files(self, record: Record) -> list[Path]:
        return [folder / ".gemini/settings.json" for folder in (record.folder / "gemini", Path(record.dir))]

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        event, name = EVENTS.get(payload["hook_event_name"], ""), payload.get("tool_name", "")
        if server := payload.get("mcp_context", {}).get("server_name"):
            name = f"mcp__{server}__{name}"
        # A turn's last words come from the transcript: the hook has all its text, and some of it twice.
        said = payload["prompt"] if event == "prompt" else payload.get("details", {}).get("command", "")
        return Hook(
            event,
            conversation=payload["session_id"],
            transcript=str(Path(payload["transcript_path"]).resolve()) if payload.get("transcript_path") else "",
            model=payload.get("llm_request", {}).get("model", ""),
            text=said,
            tool=self.tools.get(name, "other"),
            tool_name=name,
            call=in_words(name, payload.get("tool_input") or {}, payload.get("cwd", "")),
            ending=payload.get("prompt_response") or "",
            command=str(payload.get("tool_input", {}).get("command", "")),
            arguments=payload.get("tool_input", {}),
        )

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        if verdict.refusal:
            halt = {"continue": False, "stopReason": verdict.refusal} if verdict.halt else {}
            return {"decision": "deny", "reason": verdict.refusal, **halt}
        changed = {**hook.arguments, "command": verdict.command}  # it replaces the arguments, and merges nothing
        return {"hookSpecificOutput": {"tool_input": changed}} if verdict.command else None


class GeminiConfinement(Confinement):
    way = "line"

    def notes(self) -> Sequence[str]:
        return [f"{os.environ.get('GEMINI_CLI_HOME') or Path.home()}/.gemini/{name}" for name in ("tmp/*", "GEMINI.md")]


class GeminiMeter(Meter):
    marker = b'"tokens":{'

    def transcripts(self, record: Record) -> list[Path]:
        return transcripts(record)

    def usage(self, entry: Mapping[str, Any]) -> Usage | None:
        if entry.get("type") != "gemini" or not (tokens := entry.get("tokens")):
            return None
        given, cached, output, thoughts = (tokens.get(kind, 0) for kind in ("input", "cached", "output", "thoughts"))
        at = moment(entry["timestamp"])
        return Usage(entry["id"], at, entry.get("model", ""), given - cached, cached, output + thoughts)

    def is_alias(self, model: str) -> bool:
        return not model.startswith("gemini-")
