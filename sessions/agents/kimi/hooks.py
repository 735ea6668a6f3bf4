"""Kimi Code's hooks and cost."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....base import files
from ..base.hooks import Hook, StandardHooks, Tool, Verdict
from ..base.meter import Meter, Usage
from . import permissions
from .disk import journals_of, user_home

if TYPE_CHECKING:
    from ...store.records import Record

_READERS = (
    "Read Grep Glob ReadMediaFile SetTodoList TodoList TaskList TaskOutput WaitFor CronList WebSearch FetchURL "
    "Agent AgentSwarm NotifyUser Skill GetGoal select_tools"
)
_TOOLS: dict[str, Tool] = {"Bash": "shell", "AskUserQuestion": "question", "ExitPlanMode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")
_BINDING = rb'\{"type":"(?:profile\.bind|config\.update)".*\}(?=\n)'


class KimiHooks(StandardHooks):
    tools = _TOOLS
    needs_a_knock = True

    def turned_off(self) -> str:
        return permissions.hooks_off()

    def their_files(self, record: Record) -> list[Path]:
        return [user_home() / "config.toml"]

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        hook = super().read_hook(payload)
        if payload.get("agent_id", "main") != "main" and hook.event not in ("tool", "asking"):
            return Hook("cost", hook.conversation)
        said = payload.get("response_text") or payload.get("error_message") or payload.get("display", {}).get("command")
        # The model that a hook names is the default one. The journal has the session's own.
        bound = _binding(hook.conversation) if hook.event == "prompt" else {}
        return hook._replace(
            text=said or hook.text, model=bound.get("modelAlias", ""), effort=bound.get("thinkingEffort", "")
        )

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        if verdict.refusal:
            return {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": verdict.refusal}}
        return super().reply(hook, verdict._replace(allow=False))


class KimiMeter(Meter):
    marker = b'"type":"usage.record"'

    def transcripts(self, record: Record) -> list[Path]:
        return journals_of(Path(record.launch.address), record.reported.conversation)

    def usage(self, entry: Mapping[str, Any]) -> Usage | None:
        if entry.get("type") != "usage.record":
            return None
        kinds = ("inputOther", "inputCacheRead", "output", "inputCacheCreation")
        key, tokens = f"{entry.get('agentId')} {entry['time']}", [entry["usage"].get(kind, 0) for kind in kinds]
        return Usage(key, entry["time"] / 1000, entry.get("model", ""), *tokens)

    def billed_as(self, record: Record, model: str) -> str:
        """Its models go by the names that the user's config gives them."""
        import tomllib

        home = Path(record.launch.address).parent if record.launch.address else user_home()
        try:
            return str(tomllib.loads(files.read_text(home / "config.toml"))["models"][model]["model"])
        except (OSError, KeyError, ValueError):
            return model


def _binding(conversation: str) -> dict[str, Any]:
    journals = journals_of(user_home() / "sessions", conversation, "main")
    lines = (line for file in journals for line in re.findall(_BINDING, file.read_bytes()))
    return {key: value for line in lines for key, value in json.loads(line).items()}
