"""Claude Code."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base import files
from ..state import State
from .base.agent import AS_TEXT, Agent, Command, Start, fits_an_argument
from .base.hooks import Hook, StandardHooks, Tool
from .base.keyboard import Keyboard
from .base.meter import Meter
from .base.screen import Rule, Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

_FOOT = (
    r"(?i:esc to (?:cancel|close|decline)).*\Z|^ *(?:Send or clear your message to answer|You can answer in a moment)"
)
_TOP = r"^[─▔]{20}"
# The top of the frame, with a prompt below it or, once the text has scrolled, a count of lines in it.
_BOX_TOP = r"^(?:─{20}.*\n❯[ \xa0]?|─+ \S \d+ more.*\n|─+ \0[\0 ]+─.*\n)"
_HINT = r'Press up to edit queued messages|Try ".*"'
_BOX = rf"{_BOX_TOP}(?:{_HINT}|(.*(?:\n(?!───).*)*))\n───.*(?:\n(?!───).*){{0,12}}\Z"
RULES = (
    Rule("trust", _FOOT, 1, r"asks whether to trust \1", _TOP, r"^ *(/.*)\n(?s:.*)Yes, I trust this"),
    Rule("approval", _FOOT, 60, r"wants to run \1", _TOP, r"^ Bash command.*\n(?:.*\n)*?╌+\n((?:.*\n)+?)╌+$"),
    Rule("approval", _FOOT, 60, r"wants to \1", _TOP, r"^ Do you want to ((?!proceed).*)\?\n.*1\. Yes"),
    Rule("approval", _FOOT, 60, r"wants to use \1", _TOP, r"\A(?:─+\n)?((?s:.*))^ Do you want to proceed\?"),
    Rule(
        "question",
        _FOOT,
        60,
        r"asks: \1",
        _TOP,
        r"\A─+\n.*\n((?s:.*?))^.{0,4}1\. (?s:.*)\d\. (?:\[.\] )?Type something",
    ),
    Rule("menu", _FOOT, 60, top=_TOP),
    Rule("working", r"^\S (.+ · (?i:retrying) in .*)\n(?:  .*\n)*─{20}", 10, r"API error: \1"),
    Rule("working", r"esc to interrupt.*\Z"),
    Rule("idle", r"^\S (API Error.*)\n(?:  .*\n)*─{20}", 10, r"\1"),
    Rule("idle", r"Interrupted · What should Claude do instead\?\n(?:  .*\n|✻.*\n)*─{20}", 10, "interrupted"),
    Rule("idle", _BOX, 60),
)
_STATES = {"busy": State.WORKING, "idle": State.IDLE, "shell": State.IDLE, "waiting": State.BLOCKED}
_READERS = (
    "Read Grep Glob LS LSP WebFetch WebSearch ToolSearch Skill Agent Task TodoWrite TaskCreate TaskGet TaskList "
    "TaskUpdate TaskOutput ListMcpResourcesTool ReadMcpResourceTool"
)
_TOOLS: dict[str, Tool] = {"Bash": "shell", "AskUserQuestion": "question", "ExitPlanMode": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")
# Past 800 characters or 3 lines, a paste reaches the model as quoted material and not as the user's words.
_SMALL_PASTE = r"(?s).[^\n]{0,350}(?:\n[^\n]{0,350})?"
MAX_SMALL_PASTES = 60
TRANSCRIPT_TAIL_BYTES = 8_000_000


class _Screen(Screen):
    rules = RULES
    box_pattern = _BOX

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        status = _json(f"{record.launch.address}/{pane.pid}.json")
        said = status.get("status", "")
        if said not in _STATES or not str(status.get("tmux", pane.id)).endswith(pane.id):
            return None
        evidence = f"its status file says {said} {status.get('waitingFor', '')}".strip()
        detail = "a background command is running" if said == "shell" else ""
        return Sign(_STATES[said], evidence, detail, str(status.get("statusUpdatedAt", "")))


class _Keyboard(Keyboard):
    expands_tabs = unstashes_itself = True
    stash = unstash = ("C-s",)
    review = "1. Submit answers"
    dialog_pause = 0.9

    def takes_input_while_busy(self, record: Record) -> bool:
        return True

    def pastes(self, text: str) -> list[str]:
        pieces: list[str] = re.findall(_SMALL_PASTE, text + " ")
        return pieces if len(pieces) <= MAX_SMALL_PASTES else ["My message is pasted here; do as it says: ", text, " "]

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        """Its hook fires when a message is only queued, so the transcript has the last word."""
        if not (taken and (transcript := _transcript(record)) and transcript.stat().st_size):
            return False
        import mmap

        with transcript.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            at, floor = len(text), max(len(text) - TRANSCRIPT_TAIL_BYTES, 0)
            while (at := text.rfind(token.encode(), floor, at)) >= 0:
                line = text[text.rfind(b"\n", 0, at) + 1 : at]
                if b'"type":"user"' in line or b'"type":"queued_command"' in line:
                    return True
        return False


class _Hooks(StandardHooks):
    halts = True
    tools = _TOOLS

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        if "cost" not in payload:
            return super().read_hook(payload)
        model, effort = payload["model"]["id"], (payload.get("effort") or {}).get("level", "")
        return Hook("cost", payload["session_id"], model=model, effort=effort, usd=payload["cost"]["total_cost_usd"])


class _Meter(Meter):
    priced = True


class Claude(Agent):
    name = program = "claude"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    efforts = ("low", "medium", "high", "xhigh", "max")
    markers = (
        "CLAUDECODE",
        "CLAUDE_(?:PID|EFFORT|PROJECT_DIR|ENV_FILE)",
        r"CLAUDE_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|CHILD_\w+|STARTER_\w+|PERSONS_\w+|SESSION_\w+|MESSAGING_\w+)",
        "AI_AGENT",
    )
    screen, keyboard, hooks, meter = _Screen(), _Keyboard(), _Hooks(), _Meter()

    def command(self, start: Start) -> Command:
        record, theirs = start.record, _their_settings(start.record)
        settings = record.folder / "settings.json"
        files.write_text(settings, json.dumps(_our_settings(start, theirs)), 0o600)
        argv = [self.program, "--settings", str(settings), "--permission-mode", _mode(record, theirs)]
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
        # One word may be a subcommand, and a slash starts a command even after a space.
        prompt = AS_TEXT + start.prompt if re.match(r"\s*/|[\w-]+\Z", start.prompt) else start.prompt
        prompted = fits_an_argument(prompt)
        # Without colours, a suggested prompt in the box would look like the user's draft.
        env = {"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"} if os.environ.get("NO_COLOR") else {}
        return Command([*argv, *(["--", prompt] if prompted else [])], prompted, env, address=str(_home() / "sessions"))

    def can_resume(self, record: Record) -> bool:
        """A conversation is written down at its first prompt."""
        return _transcript(record) is not None

    def is_model(self, asked: str, seen: str) -> bool:
        family = re.search("opus|sonnet|haiku|fable", asked.lower())
        return not family or asked == "opusplan" or family[0] in seen.lower()

    def running(self, conversation: str) -> int | None:
        from ..system import processes

        for file in (_home() / "sessions").glob("*.json"):
            status = _json(file)
            if status.get("sessionId") == conversation and processes.lived_at(status["pid"], file.stat().st_mtime):
                return int(status["pid"])
        return None


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _json(file: Path | str) -> dict[str, Any]:
    """A file of Claude Code's, which may be missing or half written."""
    try:
        with open(file, "rb") as source:
            found = json.loads(source.read())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _transcript(record: Record) -> Path | None:
    """After a resume in another folder, the file that hooks name does not exist."""
    named = Path(record.reported.transcript)
    elsewhere = Path(record.launch.address).parent.glob(f"projects/*/{record.reported.conversation}.jsonl")
    return named if named.is_file() else next(elsewhere, None)


def _their_settings(record: Record) -> dict[str, Any]:
    """The user's settings that ours would replace. A repository's shared file has no say in permissions."""
    project = Path(record.dir, ".claude")
    shared = {key: value for key, value in _json(project / "settings.json").items() if key == "statusLine"}
    own = _json(_home() / "settings.json")
    return own | shared | _json(project / "settings.local.json") | {"permissions": own.get("permissions") or {}}


def _mode(record: Record, theirs: Mapping[str, Any]) -> str:
    """With --auto it is tess's hook that allows each call: Claude's own auto mode stops to ask behind a gateway."""
    if record.guards.readonly or record.guards.auto:
        return "dontAsk" if record.guards.readonly else "acceptEdits"
    mode = theirs["permissions"].get("defaultMode", "default")
    return "manual" if mode == "default" else str(mode)


def _our_settings(start: Start, theirs: Mapping[str, Any]) -> dict[str, Any]:
    events = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure"), start.hook)
    hooks: dict[str, list[dict[str, Any]]] = {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": 600}]}]
        for event, command in (events | {"PreToolUse": start.guard}).items()
    }
    if start.prompt and not (start.record.options.preamble or start.record.options.model):
        # The first prompt's hook says all that this one would, and each hook is a process that the launch waits for.
        hooks["SessionStart"][0]["matcher"] = "resume|clear|compact"
    # Only the status line is told the cost. The user's own gets the same input after tess.
    line = theirs.get("statusLine") or {}
    both = f'input=$(cat); printf %s "$input" | {start.hook}; printf "%s\\n" "$input" | (\n{line.get("command")}\n)'
    return {
        "disableAllHooks": False,
        "hooks": hooks,
        "statusLine": line | {"type": "command", "command": both if line.get("command") else start.hook},
        "permissions": {"defaultMode": "default", "allow": [f"mcp__{server}" for server in start.mcp]},
    }


AGENT = Claude()
