"""The hook protocol that Claude Code introduced and other agents took up."""

import json
from collections.abc import Mapping
from typing import Any

from .base import Agent, Event, Hook, Tool, Verdict

EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PermissionRequest": "asking",
    "PostToolUse": "ran",
    "Stop": "stop",
    "StopFailure": "failed",
    "Interrupt": "interrupted",
}
MAX_ARGUMENT_BYTES = 120_000  # Linux refuses one of 128 KiB
AS_TEXT = "Task: "


class HookedAgent(Agent):
    hooked = True
    tools: Mapping[str, Tool] = {}

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        event = EVENTS.get(payload.get("hook_event_name", ""), "")
        name, given = payload.get("tool_name", ""), payload.get("tool_input")
        given = given if isinstance(given, dict) else {}
        tool = self.tools.get(name, "other")
        command = given.get("command", "") if tool != "read" and name != "apply_patch" else ""
        said = payload.get("prompt") or payload.get("last_assistant_message") or payload.get("error") or ""
        return Hook(
            event,
            conversation=payload.get("session_id", ""),
            transcript=payload.get("transcript_path") or "",
            model=payload.get("model") or "",
            text=str(command) if event == "asking" else said if isinstance(said, str) else json.dumps(said),
            tool=tool,
            tool_name=name,
            command=command if isinstance(command, str) else " ".join(map(str, command)),
        )

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        if hook.event == "tool" and (verdict.refusal or verdict.allow):
            decision = {"permissionDecision": "deny" if verdict.refusal else "allow"}
            reason = {"permissionDecisionReason": verdict.refusal or "started with --auto"}
            halt = {"continue": False, "stopReason": verdict.refusal} if verdict.halt and self.halts else {}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision, **reason}, **halt}
        if verdict.refusal:
            return {"decision": "block", "reason": verdict.refusal}
        if verdict.context:
            name = next(name for name, event in EVENTS.items() if event == hook.event)
            return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": verdict.context}}
        return None


def fits_an_argument(prompt: str) -> bool:
    return bool(prompt) and len(prompt.encode()) <= MAX_ARGUMENT_BYTES


def to_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_toml(key)}={to_toml(item)}" for key, item in value.items()) + "}"
    return f"[{','.join(map(to_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
