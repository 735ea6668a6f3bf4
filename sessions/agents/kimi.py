"""Kimi Code."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base import files
from ...base.errors import TessError, unknown
from ...base.text import listed
from ..state import State
from .base import private_home, screen
from .base.agent import Agent, Command, Start, to_toml
from .base.hooks import Hook, StandardHooks, Tool, Verdict
from .base.keyboard import Keyboard
from .base.meter import Meter, Usage
from .base.screen import Rule, Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

_CHOOSE = r"^   ↑/↓ select · .*↵ confirm.*\n ─+\Z"
_CANCEL = r"^   .*↵ .*esc cancel\n ─+\Z"
_TOP = r"^ ─{20}"
_BOX = r"^ ╭─.*\n │ > ((?:.*│\n)+?) ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_ABOVE_BOX = r"\n ╭─.*\n │ [>!] .*\n(?: │.*\n)* ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_QUEUE = r"(?:\n ─+(?:\n  .*)*)*"
RULES = (
    Rule("approval", _CHOOSE, 2, r"wants to run \1", _TOP, r"^   \$ ((?s:.*?))\n(?:     .*\n)?[ ▶]+1\. Approve"),
    Rule("approval", _CHOOSE, 2, r"wants to write \1", _TOP, r"▶ Write this file\?\n(.*)(?s:.*)1\. Approve"),
    Rule("approval", _CHOOSE, 2, r"asks: \1", _TOP, r"▶ (.*\?\n.*)(?s:.*)1\. Approve"),
    Rule("question", _CANCEL, 2, r"asks: \1", _TOP, r"^  \? ((?s:.*?))\n[ ❯]+1\. "),
    Rule("question", _CANCEL, 2, r"asks: \1", _TOP, r"^  (Ready to submit your answers\?)"),
    Rule(
        "trust", r"^ ─+\Z", 1, r"asks whether to trust \1", "^  Trust this project", r"^  (/.*)\n(?s:.*)Trust and cont"
    ),
    Rule("menu", r"^.*\n ─+\Z", 2, top=_TOP),
    Rule("working", r"^  \S (Retrying \(\d+/\d+\)).*((?:\n     .*)*)" + _QUEUE + _ABOVE_BOX, 40, r"API error: \2 · \1"),
    Rule("working", r"^  [⠀-⣿🌑-🌘] .*(?:\n   .*)*" + _QUEUE + _ABOVE_BOX, 60),
    Rule("idle", r"^   Interrupted by user" + _ABOVE_BOX, 20, "interrupted"),
    Rule("idle", r"^   Error: (.*)(?:\n.*){0,2}" + _ABOVE_BOX, 20, r"error: \1"),
    Rule("idle", _ABOVE_BOX, 60),
)
_READERS = (
    "Read Grep Glob ReadMediaFile SetTodoList TodoList TaskList TaskOutput WaitFor CronList WebSearch FetchURL "
    "Agent AgentSwarm NotifyUser Skill GetGoal select_tools"
)
_TOOLS: dict[str, Tool] = {"Bash": "shell", "AskUserQuestion": "question", "ExitPlanMode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")
_EVENTS = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure", "Interrupt")
_EDITORS = ("Write", "Edit")
_KEPT = (
    "sessions/ credentials/ workspace-trust/ database/ locks/ logs/ user-history/ worktrees/ plugins/ skills/ blobs/ "
    "store/ cache/ bin/ oauth/ session_index.jsonl"
)
_USAGE = rb'\{"type":"usage\.record".*\}(?=\n)'
_BINDING = rb'\{"type":"(?:profile\.bind|config\.update)".*\}(?=\n)'
HOOK_SECONDS = 5


class _Screen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 10

    def legible(self, text: str) -> str:
        """A question's options, numbered like any others."""
        return re.sub(r"(?m)^   (?:(→)| ) \[(\d+)\]", lambda found: f"   {'❯' if found[1] else ' '} {found[2]}.", text)

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """The hook that names a dialog runs only after the dialog is drawn."""
        recent = record.reported.event == "tool" and time.time() - record.reported.event_at < HOOK_SECONDS
        if recent and screen.match([rule for rule in RULES if rule.shows == "approval"], pane.text):
            return Sign(State.WORKING, "its hook has yet to report the dialog")
        return None

    def box(self, pane: Pane) -> str | None:
        typed = super().box(pane)
        return typed and re.sub(r"(?m)^ │ | *│$", "", typed).strip()


class _Keyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    open_field = ("Enter",)
    review = "Ready to submit your answers"
    expands_tabs = True
    dialog_pause = 0.3

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft


class _Hooks(StandardHooks):
    tools = _TOOLS

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        hook = super().read_hook(payload)
        if payload.get("agent_id", "main") != "main" and hook.event not in ("tool", "asking"):
            return Hook("")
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


class _Meter(Meter):
    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        """Each sub-agent has a journal of its own, so the position counts replies."""
        lines = (
            line
            for file in _journals(Path(record.launch.address), record.reported.conversation)
            for line in re.findall(_USAGE, file.read_bytes())
        )
        replies = sorted(map(json.loads, lines), key=lambda reply: reply["time"])
        return [_usage(reply) for reply in replies[position:]], len(replies)


class Kimi(Agent):
    name = program = "kimi"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")
    markers = ("KIMI_(?:CODE_)?SESSION_ID", "KIMI_CODE_WORKSPACE_ID", "KIMI_PLUGIN_ROOT")
    connects_late = True
    screen, keyboard, hooks, meter = _Screen(), _Keyboard(), _Hooks(), _Meter()

    def command(self, start: Start) -> Command:
        record, real, home = start.record, _home(), start.record.folder / "kimi"
        config = _config(start, _theirs(real / "config.toml"))
        _check_model(record, config)
        written = {"config.toml": "".join(f"{to_toml(key)} = {to_toml(value)}\n" for key, value in config.items())}
        if start.mcp:
            theirs = _theirs(real / "mcp.json").get("mcpServers", {})
            servers = {name: {"command": words[0], "args": words[1:]} for name, words in start.mcp.items()}
            written["mcp.json"] = json.dumps({"mcpServers": theirs | servers})
        private_home.make(real, home, written, _KEPT)
        argv = [self.program, *(["--auto"] if record.guards.auto else [])]
        for flag, value in (("--model", record.options.model), ("--session", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        return Command(argv, env={"KIMI_CODE_HOME": str(home)}, address=str(real / "sessions"))

    def can_resume(self, record: Record) -> bool:
        return bool(_journals(Path(record.launch.address), record.reported.conversation))

    def is_model(self, asked: str, seen: str) -> bool:
        return asked == seen


def _usage(reply: Mapping[str, Any]) -> Usage:
    tokens = reply["usage"]
    fresh = tokens.get("inputOther", 0) + tokens.get("inputCacheCreation", 0)
    return Usage(reply.get("model", ""), fresh, tokens.get("inputCacheRead", 0), tokens.get("output", 0))


def _home() -> Path:
    return Path(private_home.own_environment().get("KIMI_CODE_HOME") or Path.home() / ".kimi-code").absolute()


def _journals(sessions: Path, conversation: str, agent: str = "*") -> list[Path]:
    return list(sessions.glob(f"*/{conversation}/agents/{agent}/wire.jsonl")) if conversation else []


def _binding(conversation: str) -> dict[str, Any]:
    journals = _journals(_home() / "sessions", conversation, "main")
    lines = (line for file in journals for line in re.findall(_BINDING, file.read_bytes()))
    return {key: value for line in lines for key, value in json.loads(line).items()}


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
    hooks = [{"event": event, "command": command, "timeout": 600} for event, command in events.items()]
    permission = theirs.get("permission", {})
    rules = [{"decision": "ask", "pattern": tool} for tool in _EDITORS if not _has_a_say(theirs, tool)]
    rules += [{"decision": "allow", "pattern": f"mcp__{server}__*"} for server in start.mcp]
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
