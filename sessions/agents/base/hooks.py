"""An agent's hooks, in tess's terms."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

    from ...store.records import Record

Event = Literal["", "start", "prompt", "request", "tool", "asking", "ran", "stop", "failed", "interrupted", "cost"]
Tool = Literal["shell", "read", "question", "other"]
_FOLDER_KEYS = ("cwd", "workdir", "dir_path")
_EDITS = r"(?i)write|edit|patch|replace|(?:create|move|delete)_(?:file|dir)"
_FILE_KEYS = r"(?:file|notebook|absolute|relative)?_?[pP]ath|source|destination"
_PATCHED = r"(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)"


class Hook(NamedTuple):
    """A hook's payload in tess's terms."""

    event: Event
    conversation: str = ""
    transcript: str = ""
    model: str = ""
    effort: str = ""
    text: str = ""  # the prompt, the last reply, the error, or what a dialog asks
    tool: Tool = "other"  # "read" changes nothing; "other" may
    tool_name: str = ""
    command: str = ""
    usd: float = 0  # the conversation's running total
    unpriced: bool = False  # the agent knows no price for the model that it is about to call
    pauses: bool = False  # its own tools have run, and it makes its next request once this hook returns
    call: str = ""  # the tool call in words, such as "Edit: src/app.py"
    call_id: str = ""  # as the transcript has it
    delegated: bool = False  # it is a sub-agent's
    ending: str = ""  # the end of the last reply, where `text` cannot be given
    arguments: Mapping[str, Any] = {}  # the tool's
    folder: str = ""  # the agent's current one
    run: str = ""  # tess's own name for this one call of the hook

    @property
    def command_folder(self) -> str:
        """Where a shell command runs, from the agent's folder."""
        return next((str(self.arguments[key]) for key in _FOLDER_KEYS if self.arguments.get(key)), "")

    @property
    def files(self) -> Sequence[str]:
        """What a tool that edits would write to."""
        if self.tool != "other" or not re.search(_EDITS, self.tool_name):
            return ()
        texts = {key: value for key, value in self.arguments.items() if isinstance(value, str)}
        patches = [text for text in texts.values() if "patch" in self.tool_name.lower()]
        named = [text for key, text in texts.items() if re.fullmatch(_FILE_KEYS, key)]
        return [*named, *(name for patch in patches for name in re.findall(_PATCHED, patch))]

    @property
    def leaves(self) -> bool:
        """It would make a worktree of the agent's own, which lies in the main checkout or elsewhere."""
        return self.tool_name == "EnterWorktree" or self.arguments.get("isolation") == "worktree"


class Verdict(NamedTuple):
    refusal: str = ""
    halt: bool = False  # end the turn too
    allow: bool = False  # without asking
    context: str = ""  # for the model
    command: str = ""  # to run in place of the shell command


class Hooks:
    """What its hooks say, and what they can be told."""

    hooked = False
    """Its hooks report each prompt, and take the preamble."""
    halts = False
    """A hook's verdict can end its turn. If not, tess presses `interrupt`."""
    greets = False
    """A hook runs before it takes any input. Until one has, its guards may be off, and nothing is typed."""
    needs_a_knock = False
    """No hook runs before its first prompt."""
    asks_unannounced = False
    """No hook holds a dialog back while tess types, so the hook before each tool call does."""
    names_model_late = False
    """A hook names its model only after the prompt was taken."""

    def turned_off(self) -> str:
        """What keeps its hooks from running, if that can be told beforehand, and the remedy."""
        return ""

    def has_rivals(self, record: Record) -> bool:
        """A hook of the user's may refuse a prompt that tess's has let through."""
        return False

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        return Hook("")

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        """The JSON that a hook prints."""
        return None


EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PermissionRequest": "asking",
    "PostToolUse": "ran",
    "PostToolBatch": "ran",
    "Stop": "stop",
    "StopFailure": "failed",
    "Interrupt": "interrupted",
}


_SUBJECTS = "command file_path filePath path pattern url query description"


def in_words(tool: str, given: Mapping[str, Any], folder: str = "") -> str:
    """A tool call as its name and its most telling argument."""
    subject = next((given[key] for key in _SUBJECTS.split() if given.get(key)), "")
    subject = " ".join(map(str, subject)) if isinstance(subject, list) else str(subject)
    if subject.startswith("*** Begin Patch"):
        subject = ", ".join(
            line.partition(" File: ")[2] for line in subject.split("\n") if line[:3] == "***" and " File: " in line
        )
    subject = subject.removeprefix(f"{folder}/") if folder else subject
    return f"{tool}: {subject[:1000]}" if subject else tool


class StandardHooks(Hooks):
    """The protocol that Claude Code introduced and other agents took up."""

    hooked = True
    tools: Mapping[str, Tool] = {}
    prompt_event = "UserPromptSubmit"

    def their_files(self, record: Record) -> Sequence[Path]:
        """Where the user's own hooks may be."""
        return ()

    def has_rivals(self, record: Record) -> bool:
        return any(
            file.is_file() and self.prompt_event.encode() in file.read_bytes() for file in self.their_files(record)
        )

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
            call=in_words(name, given, payload.get("cwd", "")),
            call_id=payload.get("tool_use_id") or "",
            delegated=(payload.get("agent_id") or "main") != "main",
            pauses=event == "ran" and not payload.get("agent_id"),
            arguments=given,
            folder=payload.get("cwd") or "",
        )

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        if verdict.command:
            changed = {"permissionDecision": "allow", "updatedInput": {**hook.arguments, "command": verdict.command}}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **changed}}
        if hook.event == "tool" and (verdict.refusal or verdict.allow):
            decision = {"permissionDecision": "deny" if verdict.refusal else "allow"}
            reason = {"permissionDecisionReason": verdict.refusal or "within the guards of tess"}
            halt = {"continue": False, "stopReason": verdict.refusal} if verdict.halt and self.halts else {}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision, **reason}, **halt}
        if verdict.refusal:
            return {"decision": "block", "reason": verdict.refusal}
        if verdict.context:
            name = next(name for name, event in EVENTS.items() if event == hook.event)
            return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": verdict.context}}
        return None
