"""Claude Code."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....base import files
from ...system.git import layout
from ..base.agent import Agent, Command, Start
from . import permissions
from .disk import home, read_json, transcript_of
from .hooks import ClaudeHooks, ClaudeMeter
from .pane import ClaudeKeyboard, ClaudeScreen

if TYPE_CHECKING:
    from ...store.records import Record


_EVENTS = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolBatch", "Stop", "StopFailure")
_CREDENTIALS = r"ANTHROPIC_(?:API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(?:OAUTH_TOKEN|USE_\w+)"
_PINNED = {
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",  # or ← hands the conversation to a daemon that all its sessions share
    "CLAUDE_AX_SCREEN_READER": "0",
}


class Claude(Agent):
    name = program = "claude"
    tested = "2.1.358"
    daemon = ("daemon", "run")
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("low", "medium", "high", "xhigh", "max")
    markers = (
        "CLAUDECODE",
        "CLAUDE_(?:PID|EFFORT|PROJECT_DIR|ENV_FILE)",
        r"CLAUDE_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|CHILD_\w+|STARTER_\w+|PERSONS_\w+|SESSION_\w+|MESSAGING_\w+)",
        "AI_AGENT",
    )
    screen, keyboard, hooks, meter = ClaudeScreen(), ClaudeKeyboard(), ClaudeHooks(), ClaudeMeter()
    confinement = permissions.ClaudeConfinement()

    def command(self, start: Start) -> Command:
        """The task is typed, because other users can read a command line."""
        record, theirs = start.record, _their_settings(start.record)
        settings = record.folder / "settings.json"
        files.write_text(settings, json.dumps(_our_settings(start, theirs)), 0o600)
        argv = [self.program, "--settings", str(settings), "--permission-mode", _mode(record, theirs)]
        if record.feature and (top := layout.top_above(Path(record.dir))):
            argv += [f"--add-dir={top}"]
        if record.guards.readonly:
            argv += ["--disallowedTools", "Edit,Write,NotebookEdit"]
        if start.mcp:
            servers = {
                name: {"command": words[0], "args": words[1:], "alwaysLoad": True} for name, words in start.mcp.items()
            }
            argv += ["--mcp-config", json.dumps({"mcpServers": servers})]
        for flag, value in (
            ("--model", record.options.model),
            ("--effort", record.options.effort),
            ("--resume", record.reported.conversation),
        ):
            argv += [f"{flag}={value}"] if value else []
        # Without colours, a suggested prompt in the box would look like the user's draft.
        env = _PINNED | ({"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"} if os.environ.get("NO_COLOR") else {})
        return Command(argv, env=env, address=str(home() / "sessions"))

    def seems_signed_in(self) -> bool:
        if any(value and re.fullmatch(_CREDENTIALS, name) for name, value in os.environ.items()):
            return True
        return "oauthAccount" in read_json(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"))

    def can_resume(self, record: Record) -> bool:
        """A conversation is written down at its first prompt."""
        return transcript_of(record) is not None

    def is_model(self, asked: str, seen: str) -> bool:
        family = re.search("opus|sonnet|haiku|fable", asked.lower())
        return not family or asked == "opusplan" or family[0] in seen.lower()

    def running(self, conversation: str) -> int | None:
        from ...system import processes

        for file in (home() / "sessions").glob("*.json"):
            status = read_json(file)
            if status.get("sessionId") == conversation and processes.lived_at(status["pid"], file.stat().st_mtime):
                return int(status["pid"])
        return None


def _their_settings(record: Record) -> dict[str, Any]:
    """The user's settings that ours would replace. A repository's shared file has no say in permissions."""
    project = Path(record.dir, ".claude")
    shared = {key: value for key, value in read_json(project / "settings.json").items() if key == "statusLine"}
    own = read_json(home() / "settings.json")
    return own | shared | read_json(project / "settings.local.json") | {"permissions": own.get("permissions") or {}}


def _mode(record: Record, theirs: Mapping[str, Any]) -> str:
    """With --auto it is tess's hook that allows each call: Claude's own auto mode stops to ask behind a gateway."""
    if record.guards.readonly or record.guards.auto:
        return "dontAsk" if record.guards.readonly else "acceptEdits"
    mode = theirs["permissions"].get("defaultMode", "default")
    return "manual" if mode == "default" else str(mode)


def _our_settings(start: Start, theirs: Mapping[str, Any]) -> dict[str, Any]:
    events = dict.fromkeys(_EVENTS, start.hook)
    hooks: dict[str, list[dict[str, Any]]] = {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": 600}]}]
        for event, command in (events | {"PreToolUse": start.guard}).items()
    }
    # Only the status line is told the cost. The user's own gets the same input after tess.
    line = theirs.get("statusLine") or {}
    both = f'input=$(cat); printf %s "$input" | {start.hook}; printf "%s\\n" "$input" | (\n{line.get("command")}\n)'
    rules = {kind: permissions.of_repositories(start.record, kind) for kind in ("deny", "ask")}
    return {
        **_its_own_sandbox(start.record),
        "disableAllHooks": False,
        "env": _PINNED | _in_sandbox(start),  # the user's own `env` would outrank the environment
        "hooks": hooks,
        "statusLine": line | {"type": "command", "command": both if line.get("command") else start.hook},
        "permissions": {"defaultMode": "default", "allow": [f"mcp__{server}" for server in start.mcp], **rules},
    }


def _in_sandbox(start: Start) -> dict[str, str]:
    scratch = {"CLAUDE_CODE_TMPDIR": start.sandbox.scratch} if start.record.guards.readonly else {}
    return {"CLAUDE_CODE_SHELL": start.sandbox.shell, **scratch} if start.sandbox.shell else {}


def _its_own_sandbox(record: Record) -> dict[str, Any]:
    """Where the user has that one on, it takes the place of tess's, and gets no way out."""
    holds = record.guards.auto and permissions.has_its_sandbox_on(record)
    return {"sandbox": {"allowUnsandboxedCommands": False, "failIfUnavailable": True}} if holds else {}


AGENT = Claude()
