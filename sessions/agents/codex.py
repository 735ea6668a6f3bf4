"""Codex."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..state import State
from .hooked import AS_TEXT, HookedAgent, fits_an_argument
from .interface import Command, Hook, Sign, Start, Tool, Usage, Verdict
from .screen import Rule

if TYPE_CHECKING:
    from ..records import Record
    from ..tmux import Pane

_CONFIRM = r"Press enter to confirm or esc to .*\Z"
_ASKS = r"^  (?:Would you like|Do you want) to "
_BOX = r"^─{20}.*\n› ?(.*(?:\n(?!─{20}).*)*)\n─{20}.*(?:\n(?!─{20}).*){0,6}\Z"
RULES = (
    Rule("approval", _CONFIRM, 1, r"wants to run \1", _ASKS, r"^  \$ ((?s:.*?))\n[› ] 1\. Yes"),
    Rule("approval", _CONFIRM, 1, r"wants to \1: \2", _ASKS, _ASKS + r"(.*)\?\n((?s:.*?))^[› ] 1\. Yes"),
    Rule("trust", r"enter continue.*\Z", 1, r"asks whether to trust \1", "Folder access", r"^ *(/.*)\n *Trust this"),
    Rule("question", r"shift\+← to answer\n─{20}", 8, r"asks: \1", r"^\? ", r"\A\? (.*(?:\n  .*)*)"),
    Rule("working", r"^\S (Reconnecting\S* \d+/\d+) \(.*esc to interrupt", 10, r"API error: \1"),
    Rule("working", r"^\S .*\(.*esc to interrupt\).*\n(?:[ •].*\n)*─{20}", 16),
    Rule("idle", r"^■ Conversation interrupted.*\n─{20}", 10, "interrupted"),
    Rule("idle", r"^■ (.*(?:\n[^─›•].*){0,3})\n─{20}", 12, r"error: \1"),
    Rule("idle", _BOX, 60),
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


class Codex(HookedAgent):
    name = program = "codex"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")
    markers = (r"CODEX_(?:SANDBOX\w*|THREAD_ID|SESSION_ID|CI|MANAGED_\w+)",)
    rules = RULES
    tools = _TOOLS
    box_pattern = _BOX
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    dialog_pause = 1.2

    def command(self, start: Start) -> Command:
        record = start.record
        # With its daemon, Codex would go on working after its pane was closed.
        argv = [self.program, *(["resume"] if record.conversation else []), "--no-daemon", "-C", record.dir]
        argv += [f"--model={record.model}"] if record.model else []
        if record.readonly or record.auto:
            argv += ["-s", "read-only" if record.readonly else "workspace-write", "-a", "never"]
        if not record.readonly:
            argv += [word for folder in _needed_to_commit(start) for word in ("--add-dir", str(folder))]
        argv += [word for key, value in _config(start).items() for word in ("-c", f"{key}={_toml(value)}")]
        prompt = AS_TEXT + start.prompt if start.prompt.lstrip().startswith("!") else start.prompt
        prompted = fits_an_argument(prompt)
        return Command([*argv, "--", *filter(None, [record.conversation]), *([prompt] if prompted else [])], prompted)

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """A title with neither mark proves nothing: it is the same at a start-up dialog."""
        if re.match(r"\[ [!.] \] Action Required", pane.title):
            return Sign(State.BLOCKED, "its title says Action Required")
        return Sign(State.WORKING, "its title has a spinner") if re.match("[⠀-⣿]", pane.title) else None

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only while a tool runs. At any other time a message cuts off the reply that is being written."""
        return record.event == "tool"

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return super().reply(hook, verdict._replace(allow=False))

    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        if not Path(record.transcript).is_file():
            return [], position
        found = []
        with open(record.transcript, "rb") as lines:
            lines.seek(position)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                position += len(line)
                if b'"type":"token_usage_record"' in line[:120]:
                    found.append(_usage(json.loads(line)["payload"]))
        return found, position

    def running(self, conversation: str) -> int | None:
        from .. import processes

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


def _config(start: Start) -> dict[str, Any]:
    """tess's hooks come with their own hashes, so that they run unreviewed and nobody else's do."""
    config: dict[str, Any] = {"hooks.state": {}}
    for event, timeout in _TIMEOUTS.items():
        hook = {"type": "command", "command": start.guard if event == "PreToolUse" else start.hook, "timeout": timeout}
        label = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        config[f"hooks.{event}"] = [{"hooks": [hook]}]
        config["hooks.state"][f"/<session-flags>/config.toml:{label}:0:0"] = {"trusted_hash": _hash(label, hook)}
    if start.record.effort:
        config["model_reasoning_effort"] = start.record.effort
    for name, words in start.mcp.items():
        server = {"command": words[0], "args": list(words[1:]), "env_vars": list(start.env)}
        config[f"mcp_servers.{name}"] = server | {"default_tools_approval_mode": "approve"}
    return config


def _hash(label: str, hook: Mapping[str, Any]) -> str:
    import hashlib

    identity = {"event_name": label, "hooks": [{**hook, "async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    return f"[{','.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


AGENT = Codex()
