"""Codex."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base import files
from ..state import State
from .base.agent import AS_TEXT, Agent, Command, Start, fits_an_argument, to_toml
from .base.hooks import Hook, StandardHooks, Tool, Verdict
from .base.keyboard import Keyboard
from .base.meter import Meter, Usage
from .base.screen import Rule, Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

_CONFIRM = r"Press enter to confirm or esc to .*\Z"
_ASKS = r"^  (?:Would you like|Do you want) to "
# Without colours the box has no frame. It is told from a menu by its first line and by the hints below it,
# which a text tall enough to scroll pushes off the screen.
_PROMPT = r"^›(?! \d+\. ) ?"
_HINTS = r"(?!.*(?i:\benter\b|\besc\b(?! again)))  .+"
_FOOT = rf"\n(?:─+)?(?:\n{_HINTS}){{1,3}}|\n─+"
_BOX = rf"{_PROMPT}(?=(?P<tall>.* [\0↑]$)?)(?P<typed>.*(?:\n(?:  .*)?)*?)(?(tall)(?:{_FOOT})?|(?:{_FOOT}))\Z"
_ABOVE_BOX = r"\n(?:─+\n)?›.*(?:\n(?!›).*)*\Z"
_LOADING = r"\n›.*\n─*\n  \? for shortcuts\s*\Z"
RULES = (
    Rule("approval", _CONFIRM, 1, r"wants to run \1", _ASKS, r"^  \$ ((?s:.*?))\n[› ] 1\. Yes"),
    Rule("approval", _CONFIRM, 1, r"wants to \1: \2", _ASKS, _ASKS + r"(.*)\?\n((?s:.*?))^[› ] 1\. Yes"),
    Rule("trust", r"enter continue.*\Z", 1, r"asks whether to trust \1", "Folder access", r"^ *(/.*)\n *Trust this"),
    Rule("question", r"shift\+← to answer" + _ABOVE_BOX, 12, r"asks: \1", r"^\? ", r"\A\? (.*(?:\n  .*)*)"),
    Rule("question", r"enter submit.*\Z", 1, r"asks: \1", "^• Queued follow-up", r"\A.*\n((?s:.*?))^[ ›]+1\. "),
    Rule("working", r"^\S (Reconnecting\S* \d+/\d+) \(.*esc to interrupt", 10, r"API error: \1"),
    Rule("working", r"^\S .*\(.*esc to interrupt\).*(?:\n[ •].*)*" + _ABOVE_BOX, 16),
    Rule("idle", r"^■ Conversation interrupted.*" + _ABOVE_BOX, 10, "interrupted"),
    Rule("idle", r"^■ (.*(?:\n[^─›•].*){0,3})" + _ABOVE_BOX, 12, r"error: \1"),
    Rule("idle", rf"{_PROMPT}.*(?:\n[ ─].*)*\n{_HINTS}\Z", 60),
)
_TIMEOUTS = {
    "SessionStart": 600,
    "UserPromptSubmit": 600,
    "PreToolUse": 600,
    "PermissionRequest": 600,
    "PostToolUse": 600,
    "Stop": 600,
    "Interrupt": 3,  # the most that Codex gives it
}
_TOOLS: dict[str, Tool] = {"Bash": "shell", "request_user_input": "question", "request_user_input_async": "question"}
_TOOLS |= dict.fromkeys(("update_plan", "view_image", "web_search", "tool_search", "wait"), "read")
_AWAITED = {"required": True, "startup_timeout_sec": 60}  # or its first turn starts without the server's tools


class _Screen(Screen):
    rules = RULES
    box_pattern = _BOX

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """A title with neither mark proves nothing: it is the same at a start-up dialog."""
        if re.match(r"\[ [!.] \] Action Required", pane.title):
            return Sign(State.BLOCKED, "its title says Action Required")
        if (
            not record.reported.event
            and time.time() - pane.activity < self.quiet_seconds
            and re.search(_LOADING, pane.text)
        ):
            return Sign(State.WORKING, "its box has no status line yet", "starting", starting=True)
        return Sign(State.WORKING, "its title has a spinner") if re.match("[⠀-⣿]", pane.title) else None


class _Keyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    unfold = ("S-Left",)
    dialog_pause = 1.2

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only while a tool runs. At any other time a message cuts off the reply that is being written."""
        return record.reported.event == "tool"

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft


class _Hooks(StandardHooks):
    tools = _TOOLS

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return super().reply(hook, verdict._replace(allow=False))


class _Meter(Meter):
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


class Codex(Agent):
    name = program = "codex"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")
    markers = (r"CODEX_(?:SANDBOX\w*|THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI|APPLY_PATCH_\w+|MANAGED_\w+)",)
    screen, keyboard, hooks, meter = _Screen(), _Keyboard(), _Hooks(), _Meter()

    def command(self, start: Start) -> Command:
        record = start.record
        # With its daemon, Codex would go on working after its pane was closed.
        argv = [self.program, *(["resume"] if record.reported.conversation else []), "--no-daemon", "-C", record.dir]
        argv += [f"--model={record.options.model}"] if record.options.model else []
        if record.guards.readonly or record.guards.auto:
            argv += ["-s", "read-only" if record.guards.readonly else "workspace-write", "-a", "never"]
        argv += [word for key, value in _config(start).items() for word in ("-c", f"{key}={to_toml(value)}")]
        prompt = AS_TEXT + start.prompt if start.prompt.lstrip().startswith("!") else start.prompt
        prompted = fits_an_argument(prompt)
        return Command(
            [*argv, "--", *filter(None, [record.reported.conversation]), *([prompt] if prompted else [])], prompted
        )

    def running(self, conversation: str) -> int | None:
        from ..system import processes

        return processes.holding(self.program, f"{conversation}.jsonl") or super().running(conversation)


def _usage(payload: Mapping[str, Any]) -> Usage:
    tokens = payload["usage"]
    cached = tokens.get("cached_input_tokens", 0)
    return Usage(payload.get("model", ""), tokens["input_tokens"] - cached, cached, tokens["output_tokens"])


def _needed_to_commit(start: Start) -> list[Path]:
    """Not a repository's whole .git folder: its hooks and config would be a way out of the sandbox."""
    parts = ("objects", "refs", "logs")
    needed = (
        [folder] if (folder / "commondir").exists() else [folder / part for part in parts] for folder in start.git_dirs
    )
    return [folder for folders in needed for folder in folders if folder.is_dir()]


def _their_writable_roots() -> list[str]:
    import tomllib

    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return list(tomllib.loads(files.read_text(file))["sandbox_workspace_write"]["writable_roots"])
    except (OSError, KeyError, tomllib.TOMLDecodeError):  # Codex itself reports a faulty file
        return []


def _config(start: Start) -> dict[str, Any]:
    """tess's hooks come with their own hashes, so that they run unreviewed and nobody else's do."""
    config: dict[str, Any] = {"hooks.state": {}}
    for event, timeout in _TIMEOUTS.items():
        hook = {"type": "command", "command": start.guard if event == "PreToolUse" else start.hook, "timeout": timeout}
        label = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        config[f"hooks.{event}"] = [{"hooks": [hook]}]
        config["hooks.state"][f"/<session-flags>/config.toml:{label}:0:0"] = {"trusted_hash": _hash(label, hook)}
    config["allow_login_shell"] = False  # one may set the PATH anew, without the user's folders or tess's stand-ins
    if needed := _needed_to_commit(start):  # --add-dir would stop Codex wherever its sandbox is read-only
        config["sandbox_workspace_write.writable_roots"] = [*_their_writable_roots(), *map(str, needed)]
    if start.record.options.effort:
        config["model_reasoning_effort"] = start.record.options.effort
    for name, words in start.mcp.items():
        server = {"command": words[0], "args": list(words[1:]), "env_vars": list(start.env)}
        config[f"mcp_servers.{name}"] = server | _AWAITED | {"default_tools_approval_mode": "approve"}
    return config


def _hash(label: str, hook: Mapping[str, Any]) -> str:
    import hashlib

    identity = {"event_name": label, "hooks": [{**hook, "async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


AGENT = Codex()
