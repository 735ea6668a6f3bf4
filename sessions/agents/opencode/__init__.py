"""OpenCode. It has no hooks of its own: a plugin, ../opencode.js, runs tess's."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....base.errors import TessError
from ..base import private_home
from ..base.agent import Agent, Command, Start
from .disk import export_of, has_lost
from .hooks import OpenCodeConfinement, OpenCodeHooks, OpenCodeMeter
from .pane import OpenCodeKeyboard, OpenCodeScreen

if TYPE_CHECKING:
    from ...store.records import Record

IMPORT_SECONDS = 120
_CONFIG = "OPENCODE_CONFIG_CONTENT"


class OpenCode(Agent):
    name = program = "opencode"
    tested = "1.19.5"
    abilities = frozenset({"model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    markers = ("OPENCODE", "OPENCODE_PID", "AGENT")
    brings = (".opencode", "opencode.json", "opencode.jsonc")
    screen, keyboard, hooks, meter = OpenCodeScreen(), OpenCodeKeyboard(), OpenCodeHooks(), OpenCodeMeter()
    confinement = OpenCodeConfinement()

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
            "export": str(export_of(record)),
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
        config["plugin"] = [*config.get("plugin", []), [Path(__file__).parent.with_suffix(".js").as_uri(), options]]
        config |= {"shell": start.sandbox.shell} if start.sandbox.shell else {}
        for name, argv in start.mcp.items():
            config.setdefault("mcp", {})[name] = {"type": "local", "command": argv}
        argv = [self.program, *(["--auto"] if record.guards.auto or start.sandbox.shell else [])]
        for flag, value in (("--model", record.options.model), ("--session", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        # Before it loads any plugin it tries to install a package, for over a minute if there is no network.
        return Command(argv, env={_CONFIG: json.dumps(config), "npm_config_fetch_retries": "0"}, address=str(status))

    def can_resume(self, record: Record) -> bool:
        return bool(record.reported.conversation) and not has_lost(record.reported.conversation)

    def take_back_conversation(self, record: Record) -> None:
        import subprocess

        from ....base import timeouts

        if export_of(record).exists() and not self.can_resume(record):
            # It exits in the middle of installing a package, and its lock would hold up the launch for a minute.
            env = os.environ | {"XDG_STATE_HOME": str(record.folder / "import"), "npm_config_fetch_retries": "0"}
            command = [self.program, "import", "--pure", str(export_of(record))]
            with suppress(subprocess.TimeoutExpired):  # then it is still lost, which the caller says
                timeouts.run(command, IMPORT_SECONDS, cwd=record.dir, env=env)

    def is_model(self, asked: str, seen: str) -> bool:
        return asked == seen


def _parsed(config: str) -> dict[str, Any]:
    try:
        return dict(json.loads(config or "{}"))
    except (ValueError, TypeError):
        raise TessError(
            f"{_CONFIG} is not a plain JSON object, so tess cannot add its plugin; mend or unset it"
        ) from None


AGENT = OpenCode()
