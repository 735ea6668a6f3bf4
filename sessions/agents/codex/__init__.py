"""Codex."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ....base import files
from ..base.agent import Agent, Command, Start, to_toml
from .hooks import CodexConfinement, CodexHooks, CodexMeter
from .pane import CodexKeyboard, CodexScreen

# Without colours the box has no frame. It is told from a menu by its first line and by the hints below it,
# which a text tall enough to scroll pushes off the screen.
_TIMEOUTS = {
    "SessionStart": 600,
    "UserPromptSubmit": 600,
    "PreToolUse": 600,
    "PermissionRequest": 600,
    "PostToolUse": 600,
    "Stop": 600,
    "SubagentStart": 600,
    "SubagentStop": 600,
    "Interrupt": 3,  # the most that Codex gives it
}
_WRITTEN_BY_A_COMMIT = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
_AWAITED = {"required": True, "startup_timeout_sec": 60}  # or its first turn starts without the server's tools


class Codex(Agent):
    name = program = "codex"
    tested = "0.177.4"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")
    markers = (r"CODEX_(?:SANDBOX\w*|THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI|APPLY_PATCH_\w+|MANAGED_\w+)",)
    screen, keyboard, hooks, meter = CodexScreen(), CodexKeyboard(), CodexHooks(), CodexMeter()
    confinement = CodexConfinement()

    def command(self, start: Start) -> Command:
        """The task is typed, because other users can read a command line."""
        record = start.record
        # With its daemon, Codex would go on working after its pane was closed.
        argv = [self.program, *(["resume"] if record.reported.conversation else []), "--no-daemon", "-C", record.dir]
        argv += [f"--model={record.options.model}"] if record.options.model else []
        if record.guards.readonly or record.guards.auto:
            argv += ["-a", "never", *(["-s", "workspace-write"] if record.guards.auto else [])]
        argv += [word for key, value in _config(start).items() for word in ("-c", f"{key}={to_toml(value)}")]
        return Command([*argv, "--", *filter(None, [record.reported.conversation])])

    def running(self, conversation: str) -> int | None:
        from ...system import processes

        return processes.holding(self.program, f"{conversation}.jsonl") or super().running(conversation)


def _needed_to_commit(start: Start) -> list[Path]:
    """Not a repository's whole .git folder: its hooks and config would be a way out of the sandbox."""
    from ...system.git import layout

    checkout = layout.around(here := Path(start.record.dir)) if start.git_dirs else None
    needed = [checkout.top] if checkout and checkout.top != here and checkout.git_dir in start.git_dirs else []
    for folder in start.git_dirs:
        needed += [folder] if (folder / "commondir").exists() else [folder / part for part in _WRITTEN_BY_A_COMMIT]
    return [folder for folder in needed if folder.is_dir()]


def _their_writable_roots() -> list[str]:
    import tomllib

    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return list(tomllib.loads(files.read_text(file))["sandbox_workspace_write"]["writable_roots"])
    except (OSError, KeyError, tomllib.TOMLDecodeError):  # Codex itself reports a faulty file
        return []


def _sandbox(start: Start) -> dict[str, Any]:
    """Codex's own sandbox stays on beneath tess's. It must allow sockets, by which a command reaches that one."""
    if start.record.guards.readonly:
        profile = {"filesystem": {":root": "read", start.sandbox.scratch: "write"}, "network": {"enabled": True}}
        return {"default_permissions": "tess", "permissions.tess": profile}
    own: dict[str, Any] = {}
    if needed := [*map(str, _needed_to_commit(start)), *start.sandbox.writable]:
        own["writable_roots"] = [*_their_writable_roots(), *needed]  # --add-dir would stop it where it is read-only
    if start.record.guards.auto:  # a temporary folder is among the roots unless a checkout lies in it
        own |= {"network_access": True, "exclude_slash_tmp": True, "exclude_tmpdir_env_var": True}
    return {f"sandbox_workspace_write.{key}": value for key, value in own.items()}


def _config(start: Start) -> dict[str, Any]:
    """tess's hooks come with their own hashes, so that they run unreviewed and nobody else's do."""
    config: dict[str, Any] = {"features.hooks": True, "hooks.state": {}}
    for event, timeout in _TIMEOUTS.items():
        hook = {"type": "command", "command": start.guard if event == "PreToolUse" else start.hook, "timeout": timeout}
        label = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        config[f"hooks.{event}"] = [{"hooks": [hook]}]
        state = {"trusted_hash": _hash(label, hook), "enabled": True}
        config["hooks.state"][f"/<session-flags>/config.toml:{label}:0:0"] = state
    config["tui.raw_output_mode"] = False  # it drops the marks by which the screen is read
    config["allow_login_shell"] = False  # one may set the PATH anew, without the user's folders or tess's stand-ins
    config |= _sandbox(start)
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
