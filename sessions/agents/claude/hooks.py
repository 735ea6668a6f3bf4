"""Claude Code's hooks and cost."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.hooks import Hook, StandardHooks, Tool
from ..base.meter import Meter, Usage, moment
from . import permissions
from .disk import home, transcript_of

if TYPE_CHECKING:
    from ...store.records import Record

_READERS = (
    "Read Grep Glob LS LSP WebFetch WebSearch ToolSearch Skill Agent Task TodoWrite TaskCreate TaskGet TaskList "
    "TaskUpdate TaskOutput ListMcpResourcesTool ReadMcpResourceTool"
)
_TOOLS: dict[str, Tool] = {"Bash": "shell", "AskUserQuestion": "question", "ExitPlanMode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")


class ClaudeHooks(StandardHooks):
    halts = True
    tools = _TOOLS

    def turned_off(self) -> str:
        return permissions.hooks_off()

    def their_files(self, record: Record) -> list[Path]:
        own = (Path(folder, ".claude") for folder in (record.dir, record.project or record.dir))
        return [folder / name for folder in (home(), *own) for name in ("settings.json", "settings.local.json")]

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        if "cost" not in payload:
            return super().read_hook(payload)
        model, effort = payload["model"]["id"], (payload.get("effort") or {}).get("level", "")
        return Hook("cost", payload["session_id"], model=model, effort=effort, usd=payload["cost"]["total_cost_usd"])


class ClaudeMeter(Meter):
    """Its status line has the dollars, but is not refreshed while only sub-agents work."""

    priced = writes_late = True
    marker = b'"usage":{'

    def transcripts(self, record: Record) -> list[Path]:
        own = transcript_of(record)
        return [own, *own.with_suffix("").glob("subagents/**/agent-*.jsonl")] if own else []

    def usage(self, entry: Mapping[str, Any]) -> Usage | None:
        if entry.get("type") != "assistant" or not (tokens := entry["message"].get("usage")):
            return None
        kinds = ("input", "cache_read_input", "output", "cache_creation_input")
        fresh, cached, output, written = (tokens.get(f"{kind}_tokens") or 0 for kind in kinds)
        long = (tokens.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
        reply, at = entry["message"], moment(entry["timestamp"])
        return Usage(reply["id"], at, reply.get("model", ""), fresh, cached, output, written - long, long)
