"""Gemini CLI."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..state import State
from .base import private_home
from .base.agent import Agent, Command, Start
from .base.hooks import Event, Hook, StandardHooks, Tool, Verdict
from .base.keyboard import Keyboard
from .base.meter import Meter, Usage
from .base.screen import Rule, Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

_FOOT = r"^ ?╰─+╯?\Z"
_TOP = r"^ ?╭─"
_ALLOW = r"1\. Allow once"
# Without colours the box has rules for a frame. `*` stands for `>` with --auto, and `!` in its shell mode.
_BELOW = r"\n[▀─]{20}.*(?:\n(?! ?╭|[▄─]{20}|✦).*){0,14}\Z"
_LINES = r".*(?:\n(?![▀─]{20}).*)*"
_BOX = rf"^[▄─]{{20}}.*\n [>*](?: +Type your message.*| ?({_LINES})){_BELOW}"
_ABOVE_BOX = rf"(?:\n.*){{0,3}}\n[▄─]{{20}}.*\n [>*!]{_LINES}{_BELOW}"
RULES = (
    Rule(
        "approval",
        _FOOT,
        1,
        r"wants to run \1",
        _TOP,
        rf"^│ ╭.*\n((?s:.*))^│ ╰.*\n(?s:.*)Allow execution(?s:.*){_ALLOW}",
    ),
    Rule("approval", _FOOT, 1, r"wants to write \1", _TOP, rf"^│ \? +WriteFile +Writing to (.*)(?s:.*){_ALLOW}"),
    Rule("approval", _FOOT, 1, r"wants to use \1", _TOP, rf"^│ \? +(.*)(?s:.*){_ALLOW}"),
    Rule(
        "question",
        r"^│ .*Esc to cancel.*\n╰─+╯\Z",
        2,
        r"asks: \1",
        _TOP,
        r"^│ Answer Questions.*\n((?s:.*?))^│[ ●]+1\. ",
    ),
    Rule("trust", _FOOT, 1, r"asks whether to trust \1", _TOP, r"Do you trust the files(?s:.*)Trust folder \((.*)\)"),
    Rule("menu", _FOOT, top=_TOP),
    Rule("working", r"^ Gemini CLI is restarting.*\Z"),
    Rule("working", r"\(esc to cancel, \w.*" + _ABOVE_BOX, 60),
    Rule("idle", r"^✕ \[(API Error.*?)\]?(?:\n[ ℹ].*){0,6}" + _ABOVE_BOX, 24, r"\1"),
    Rule("idle", r"^ℹ Request cancelled\." + _ABOVE_BOX, 12, "interrupted"),
    Rule("idle", _ABOVE_BOX, 60),
)
_EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeModel": "request",
    "BeforeTool": "tool",
    "Notification": "asking",
    "AfterAgent": "stop",
}
_READERS = (
    "read_file read_many_files glob grep_search list_directory google_web_search web_fetch get_internal_docs cli_help "
    "codebase_investigator invoke_agent complete_task activate_skill write_todos update_topic list_mcp_resources "
    "read_mcp_resource"
)
_TOOLS: dict[str, Tool] = {"run_shell_command": "shell", "ask_user": "question", "exit_plan_mode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")
_EXTENSION = ".gemini/extensions/tess"
_TRUSTED = ".gemini/trustedFolders.json"
_KEPT = (
    ".gemini/tmp/ .gemini/history/ .gemini/policies/ .gemini/settings.json .gemini/GEMINI.md .gemini/oauth_creds.json "
    ".gemini/google_accounts.json .gemini/gemini-credentials.json .gemini/mcp-oauth-tokens.json"
)
_REPLY = rb'\{"id":"[^"]*","timestamp":"[^"]*","type":"gemini".*\}(?=\n)'


class _Screen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 10

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """Ready proves nothing: the title is the same at a start-up dialog."""
        if re.match(r"✋ +Action Required", pane.title):
            return Sign(State.BLOCKED, "its title says Action Required")
        return None


class _Keyboard(Keyboard):
    paste_pause = 0.2
    dialog_pause = 0.3


class _Hooks(StandardHooks):
    halts = greets = names_model_late = True
    tools = _TOOLS

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        event, name = _EVENTS.get(payload["hook_event_name"], ""), payload.get("tool_name", "")
        if server := payload.get("mcp_context", {}).get("server_name"):
            name = f"mcp__{server}__{name}"
        # A turn's last words come from the transcript: the hook has all its text, and some of it twice.
        said = payload["prompt"] if event == "prompt" else payload.get("details", {}).get("command", "")
        return Hook(
            event,
            conversation=payload["session_id"],
            transcript=str(Path(payload["transcript_path"]).resolve()) if payload.get("transcript_path") else "",
            model=payload.get("llm_request", {}).get("model", ""),
            text=said,
            tool=self.tools.get(name, "other"),
            tool_name=name,
            command=str(payload.get("tool_input", {}).get("command", "")),
        )

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        if verdict.refusal:
            halt = {"continue": False, "stopReason": verdict.refusal} if verdict.halt else {}
            return {"decision": "deny", "reason": verdict.refusal, **halt}
        return None


class _Meter(Meter):
    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        """A reply is written again whenever it changes, and sub-agents have their own files: the position counts."""
        lines = (line for file in _transcripts(record) for line in re.findall(_REPLY, file.read_bytes()))
        replies = {reply["id"]: reply for reply in map(json.loads, lines) if reply.get("tokens")}
        ordered = sorted(replies.values(), key=lambda reply: reply["timestamp"])
        return [_usage(reply) for reply in ordered[position:]], len(ordered)


class Gemini(Agent):
    name = program = "gemini"
    abilities = frozenset({"model", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    markers = (
        "GEMINI_CLI",
        "GEMINI_CLI_(?:IN_SHELL|NESTED_SESSION|NO_RELAUNCH|ACTIVE_APPROVAL_MODE)",
        "GEMINI_SESSION_ID",
    )
    screen, keyboard, hooks, meter = _Screen(), _Keyboard(), _Hooks(), _Meter()

    def command(self, start: Start) -> Command:
        """The task is typed: one on the command line would run at once, without hooks, behind the trust dialog."""
        record, home = start.record, start.record.folder / "gemini"
        real = Path(private_home.own_environment().get("GEMINI_CLI_HOME") or Path.home()).absolute()
        private_home.make(real, home, _extension(start) | {_TRUSTED: json.dumps(_trusted(start, real))}, _KEPT)
        argv = [self.program, *(["--approval-mode=yolo"] if record.guards.auto else [])]
        argv += [f"--allowed-tools=mcp_{server}_*" for server in start.mcp]
        for flag, value in (("--model", record.options.model), ("--resume", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        return Command(argv, env={"GEMINI_CLI_HOME": str(home)})

    def can_resume(self, record: Record) -> bool:
        return any(re.search(_REPLY, file.read_bytes()) for file in _transcripts(record))

    def is_model(self, asked: str, seen: str) -> bool:
        return asked.startswith("auto") or super().is_model(asked, seen)


def _usage(reply: Mapping[str, Any]) -> Usage:
    fresh, cached, output, thoughts = (
        reply["tokens"].get(kind, 0) for kind in ("input", "cached", "output", "thoughts")
    )
    return Usage(reply.get("model", ""), fresh - cached, cached, output + thoughts)


def _transcripts(record: Record) -> list[Path]:
    chats = Path(record.reported.transcript).parent
    patterns = (f"session-*-{record.reported.conversation[:8]}.jsonl", f"{record.reported.conversation}/*.jsonl")
    return [file for pattern in patterns for file in chats.glob(pattern)] if record.reported.transcript else []


def _extension(start: Start) -> dict[str, str]:
    commands = dict.fromkeys(_EVENTS, start.hook) | {"BeforeTool": start.guard}
    hooks = {
        event: [{"hooks": [{"name": "tess", "type": "command", "command": command, "timeout": 600_000}]}]
        for event, command in commands.items()
    }
    servers = {name: {"command": argv[0], "args": argv[1:], "env": start.env} for name, argv in start.mcp.items()}
    return {
        f"{_EXTENSION}/gemini-extension.json": json.dumps({"name": "tess", "version": "1", "mcpServers": servers}),
        f"{_EXTENSION}/GEMINI.md": start.record.options.preamble,  # what a start hook says is dropped on a resume
        f"{_EXTENSION}/hooks/hooks.json": json.dumps({"hooks": hooks}),
    }


def _trusted(start: Start, real: Path) -> dict[str, str]:
    """Gemini would ask about each worktree anew. Here one has the trust of its repository."""
    try:
        folders: dict[str, str] = json.loads((real / _TRUSTED).read_bytes())
    except (OSError, ValueError):
        folders = {}
    reach = {Path(path).parent if word == "TRUST_PARENT" else Path(path): word for path, word in folders.items()}
    project = Path(start.record.project or start.record.dir)
    nearest = next((reach[folder] for folder in (project, *project.parents) if folder in reach), "")
    return folders | ({start.record.dir: "TRUST_FOLDER"} if start.trusted or nearest.startswith("TRUST") else {})


AGENT = Gemini()
