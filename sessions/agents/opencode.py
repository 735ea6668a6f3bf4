"""OpenCode. It has no hooks of its own: a plugin, opencode.js, runs tess's."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base.errors import TessError
from ..state import State
from .base import private_home, screen
from .base.agent import Agent, Command, Start
from .base.hooks import Hook, Hooks, Tool, Verdict
from .base.keyboard import Keyboard
from .base.meter import Meter
from .base.screen import Dialog, Rule, Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

_PERMISSION = ("Allow once", "Allow always", "Reject")
_CONFIRM = r"^ +┃ .*enter confirm(?:\n +┃)*\Z"
_DISMISS = r"^ +┃ .*esc dismiss(?:\n +┃)*\Z"
_ASKS = "△ Permission required"
_BOX = r"^(?! *┃).*\n *┃\n(?: *┃  Ask anything….*\n|((?: *┃.*\n)+?)) *┃\n *┃  \S.*\n *╹▀+"
_BELOW = r"^ *╹▀+\n"
RULES = (
    Rule("approval", _CONFIRM, 3, r"wants to run \1", _ASKS, r"^ +┃  \$ ((?s:.*?))^ +┃ +1\. Allow once"),
    Rule("approval", _CONFIRM, 3, r"wants to edit \1", _ASKS, r"\A.*\n +┃ +→ Edit (.*)(?s:.*)1\. Allow once"),
    Rule("approval", _CONFIRM, 3, r"asks: \1", _ASKS, r"\A.*\n +┃ +\S (.*)(?s:.*)1\. Allow once"),
    Rule("question", _DISMISS, 3, r"asks: \1", r"^ +▣ ", r"\A.*\n((?s:.*?))^ +┃  1\. "),
    Rule("menu", _CONFIRM, 3),
    Rule("menu", _DISMISS, 3),
    Rule("menu", r"^.{20,}\S {10,}esc(?: {4}.*)?$", 60),
    Rule("working", _BELOW + r" +[⬝■]+ (.*\[retrying.*\])", 4, r"API error: \1"),
    Rule("working", _BELOW + r".*esc (?:again to )?interrupt", 4),
    Rule("idle", r"^ +▣ .* · interrupted\n(?: *┃.*\n)+ *╹▀+", 12, "interrupted"),
    Rule("idle", _BELOW, 12),
)
_READERS = "read grep glob list lsp webfetch websearch codesearch task skill todowrite todoread invalid"
_TOOLS: dict[str, Tool] = {"bash": "shell", "question": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")
_STATES = {"busy": State.WORKING, "waiting": State.BLOCKED}
_CONFIG = "OPENCODE_CONFIG_CONTENT"


class _Screen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 30

    def legible(self, text: str) -> str:
        """Without the sidebar, and with a permission's buttons as a list."""
        if sidebar := re.search(r"(?m)^(.{60,})• OpenCode \S+\s*\Z", text):
            text = "\n".join(line[: len(sidebar[1]) - 2] for line in text.split("\n"))
        options = "".join(f"  ┃  {number}. {label}\n" for number, label in enumerate(_PERMISSION, 1))
        return re.sub(rf"(?m)^ +┃ +{' +'.join(_PERMISSION)}", options + "  ┃ ", text)

    def cursor(self, styled: str, dialog: Dialog) -> int | None:
        """Only its colour marks the chosen option."""
        labels = _PERMISSION if dialog.kind == "approval" else [f"{n}." for n in range(1, len(dialog.options) + 1)]
        colours = [
            re.findall(rf"\x1b\[38;([\d;]+)m(?:\x1b\[[\d;]+m)*{re.escape(label)}", styled)[-1:] for label in labels
        ]
        odd = [at for at, colour in enumerate(colours) if colour and colours.count(colour) == 1]
        return odd[0] if len(odd) == 1 else None

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """Idle proves nothing: the plugin does not see the menus that a user opens."""
        status = _status(record)
        said = status.get("status", "")
        return Sign(_STATES[said], f"its plugin says {said}", key=status["request"]) if said in _STATES else None

    def box(self, pane: Pane) -> str | None:
        text = self.legible(screen.unstyled(pane.text))
        typed = screen.box(self.box_pattern, text)
        return typed and re.sub(r"(?m)^ *┃ {0,2}", "", typed).strip()


class _Keyboard(Keyboard):
    open_field = ("Enter",)
    dialog_pause = 0.3

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only a tool call opens a dialog, and one that starts now waits for the keyboard."""
        return _status(record).get("calls") == 0

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        return taken and token not in _status(record).get("unread", "")

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        keys = super().answer(record, dialog, choice)
        return [{"Up": "Left", "Down": "Right"}.get(key, key) for key in keys] if dialog.kind == "approval" else keys


class _Hooks(Hooks):
    hooked = halts = greets = asks_unannounced = True

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        hook = Hook(**payload)
        server, _, tool = hook.tool_name.partition("_")
        return hook._replace(tool=_TOOLS.get(hook.tool_name, "other"), tool_name=f"mcp__{server}__{tool}" * bool(tool))

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return verdict._asdict()


class _Meter(Meter):
    priced = True


class OpenCode(Agent):
    name = program = "opencode"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    markers = ("OPENCODE", "OPENCODE_PID", "AGENT")
    brings = (".opencode", "opencode.json", "opencode.jsonc")
    screen, keyboard, hooks, meter = _Screen(), _Keyboard(), _Hooks(), _Meter()

    def command(self, start: Start) -> Command:
        """The task is typed once the plugin has spoken, so that nothing runs unguarded."""
        record, status = start.record, start.record.folder / "status.json"
        if record.options.model and "/" not in record.options.model:
            raise TessError(
                f'opencode takes a model as PROVIDER/MODEL, not "{record.options.model}"; opencode models lists them'
            )
        status.unlink(missing_ok=True)
        theirs = private_home.own_environment().get(_CONFIG, "")
        options: dict[str, object] = {
            "hook": start.hook,
            "status": str(status),
            "theirs": theirs,
            "effort": record.options.effort,
        }
        options |= {
            "model": record.options.model,
            "session": record.reported.conversation,
            "auto": record.guards.auto,
            "servers": [*start.mcp],
        }
        config = _parsed(theirs)
        config["plugin"] = [*config.get("plugin", []), [Path(__file__).with_suffix(".js").as_uri(), options]]
        for name, argv in start.mcp.items():
            config.setdefault("mcp", {})[name] = {"type": "local", "command": argv}
        argv = [self.program, *(["--auto"] if record.guards.auto else [])]
        for flag, value in (("--model", record.options.model), ("--session", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        # Before it loads any plugin it tries to install a package, for over a minute if there is no network.
        return Command(argv, env={_CONFIG: json.dumps(config), "npm_config_fetch_retries": "0"}, address=str(status))

    def can_resume(self, record: Record) -> bool:
        return bool(record.reported.conversation)

    def is_model(self, asked: str, seen: str) -> bool:
        return asked == seen


def _status(record: Record) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(record.launch.address).read_bytes()))
    except (OSError, ValueError):
        return {}


def _parsed(config: str) -> dict[str, Any]:
    try:
        return dict(json.loads(config or "{}"))
    except (ValueError, TypeError):
        raise TessError(
            f"{_CONFIG} is not a plain JSON object, so tess cannot add its plugin; mend or unset it"
        ) from None


AGENT = OpenCode()
