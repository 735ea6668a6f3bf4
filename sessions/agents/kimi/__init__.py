"""Kimi Code."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....base import files
from ....base.errors import TessError, unknown
from ....base.text import listed
from ...system.git import layout
from ..base import copies, private_home
from ..base.agent import Agent, Command, Start, to_toml
from . import permissions
from .disk import journals_of, user_home
from .hooks import KimiHooks, KimiMeter
from .pane import KimiKeyboard, KimiScreen

if TYPE_CHECKING:
    from ...store.records import Record

_EVENTS = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure", "Interrupt")
_EDITORS = ("Write", "Edit")
_KEPT = (
    "sessions/ credentials/ workspace-trust/ database/ locks/ logs/ user-history/ worktrees/ plugins/ skills/ blobs/ "
    "store/ cache/ bin/ oauth/ session_index.jsonl"
)


class Kimi(Agent):
    name = program = "kimi"
    tested = "2.11.1"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")
    markers = ("KIMI_(?:CODE_)?SESSION_ID", "KIMI_CODE_WORKSPACE_ID", "KIMI_PLUGIN_ROOT")
    connects_late = True
    screen, keyboard, hooks, meter = KimiScreen(), KimiKeyboard(), KimiHooks(), KimiMeter()
    confinement = permissions.KimiConfinement()

    def command(self, start: Start) -> Command:
        record, real, home = start.record, user_home(), start.record.folder / "kimi"
        config = _config(start, _theirs(real / "config.toml"))
        _check_model(record, config)
        written = {"config.toml": "".join(f"{to_toml(key)} = {to_toml(value)}\n" for key, value in config.items())}
        if start.mcp:
            theirs = _theirs(real / "mcp.json").get("mcpServers", {})
            servers = {name: {"command": words[0], "args": words[1:]} for name, words in start.mcp.items()}
            written["mcp.json"] = json.dumps({"mcpServers": theirs | servers})
        private_home.make(real, home, written, _KEPT)
        copies.note(record.folder, real / "config.toml", home / "config.toml", ("hooks", "permission"))
        argv = [self.program, *(["--auto"] if record.guards.auto or start.sandbox.shell else [])]
        if record.feature and (top := layout.top_above(Path(record.dir))):
            argv += [f"--add-dir={top}"]
        for flag, value in (("--model", record.options.model), ("--session", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        return Command(argv, env={"KIMI_CODE_HOME": str(home)}, address=str(real / "sessions"))

    def can_resume(self, record: Record) -> bool:
        return bool(journals_of(Path(record.launch.address), record.reported.conversation))

    def is_model(self, asked: str, seen: str) -> bool:
        return asked == seen


def _theirs(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        return dict((tomllib.loads if file.suffix == ".toml" else json.loads)(files.read_text(file)))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise TessError(f"{file} cannot be read: {error}; kimi doctor checks it") from None


def _check_model(record: Record, config: Mapping[str, Any]) -> None:
    """Kimi itself would take the task and then do nothing, or pass any effort on."""
    models = config.get("models", {})
    if record.options.model and record.options.model not in models:
        raise unknown("Kimi model", record.options.model, models, f"its config.toml has {listed(models) or 'none'}")
    efforts = models.get(record.options.model or config.get("default_model"), {}).get("support_efforts")
    if record.options.effort and efforts and record.options.effort not in efforts:
        raise TessError(f'this model of Kimi takes the effort {listed(efforts, "or")}, not "{record.options.effort}"')


def _config(start: Start, theirs: dict[str, Any]) -> dict[str, Any]:
    events = dict.fromkeys(_EVENTS, start.hook) | {"PreToolUse": start.guard}
    events |= dict.fromkeys(
        ("PostToolUse", "PostToolUseFailure"), shlex.join(["rm", "-f", str(start.record.doing_file)])
    )
    hooks = [{"event": event, "command": command, "timeout": 600} for event, command in events.items()]
    permission = theirs.get("permission", {})
    rules = [{"decision": "ask", "pattern": tool} for tool in _EDITORS if not _has_a_say(theirs, tool)]
    rules += [{"decision": "allow", "pattern": f"mcp__{server}__*"} for server in start.mcp]
    rules += permissions.for_sandbox(theirs) if start.sandbox.shell else []
    config = theirs | {
        "hooks": [*theirs.get("hooks", []), *hooks],
        "permission": permission | {"rules": [*permission.get("rules", []), *rules]},
    }
    if start.record.options.effort:
        config["thinking"] = theirs.get("thinking", {}) | {"enabled": True, "effort": start.record.options.effort}
    return config


def _has_a_say(theirs: Mapping[str, Any], tool: str) -> bool:
    """Left to itself, Kimi edits a repository without asking. A rule to ask would outrank the user's own choice."""
    permission = theirs.get("permission", {})
    allowed = [rule for rule in permission.get("rules", []) if rule.get("decision") == "allow"]
    named = re.search(rf'"(?:{tool}[("]|\*")', json.dumps([allowed, permission.get("allow")]))
    return bool(named) or theirs.get("default_permission_mode", "manual") != "manual"


AGENT = Kimi()
