"""Claude Code's hooks and cost."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..base.hooks import Hook, StandardHooks, Tool
from ..base.meter import Meter

_READERS = (
    "Read Grep Glob LS LSP WebFetch WebSearch ToolSearch Skill Agent Task TodoWrite TaskCreate TaskGet TaskList "
    "TaskUpdate TaskOutput ListMcpResourcesTool ReadMcpResourceTool"
)
_TOOLS: dict[str, Tool] = {"Bash": "shell", "AskUserQuestion": "question", "ExitPlanMode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")


class ClaudeHooks(StandardHooks):
    halts = True
    tools = _TOOLS

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        if "cost" not in payload:
            return super().read_hook(payload)
        model, effort = payload["model"]["id"], (payload.get("effort") or {}).get("level", "")
        return Hook("cost", payload["session_id"], model=model, effort=effort, usd=payload["cost"]["total_cost_usd"])


class ClaudeMeter(Meter):
    priced = True
