"""Gemini CLI."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...system.git import layout
from ..base import copies, private_home
from ..base.agent import Agent, Command, Start
from .disk import EVENTS, REPLY, transcripts
from .hooks import GeminiConfinement, GeminiHooks, GeminiMeter
from .pane import GeminiKeyboard, GeminiScreen

if TYPE_CHECKING:
    from ...store.records import Record

# Without colours the box has rules for a frame. `*` stands for `>` with --auto, and `!` in its shell mode.
_EXTENSION = ".gemini/extensions/tess"
_TRUSTED = ".gemini/trustedFolders.json"
_KEPT = (
    ".gemini/tmp/ .gemini/history/ .gemini/policies/ .gemini/settings.json .gemini/GEMINI.md .gemini/oauth_creds.json "
    ".gemini/google_accounts.json .gemini/gemini-credentials.json .gemini/mcp-oauth-tokens.json"
)


class Gemini(Agent):
    name = program = "gemini"
    tested = "0.72.0"
    abilities = frozenset({"model", "auto", "readonly", "budget", "deploy", "mcp", "resume"})
    markers = (
        "GEMINI_CLI",
        "GEMINI_CLI_(?:IN_SHELL|NESTED_SESSION|NO_RELAUNCH|ACTIVE_APPROVAL_MODE)",
        "GEMINI_SESSION_ID",
    )
    screen, keyboard, hooks, meter = GeminiScreen(), GeminiKeyboard(), GeminiHooks(), GeminiMeter()
    confinement = GeminiConfinement()

    def command(self, start: Start) -> Command:
        """The task is typed: one on the command line would run at once, without hooks, behind the trust dialog."""
        record, home = start.record, start.record.folder / "gemini"
        real = Path(private_home.own_environment().get("GEMINI_CLI_HOME") or Path.home()).absolute()
        private_home.make(real, home, _extension(start) | {_TRUSTED: json.dumps(_trusted(start, real))}, _KEPT)
        copies.note(record.folder, real / _TRUSTED, home / _TRUSTED)
        unasked = record.guards.auto or start.sandbox.shell
        argv = [self.program, "--screen-reader=false", *(["--approval-mode=yolo"] if unasked else [])]
        argv += [f"--allowed-tools=mcp_{server}_*" for server in start.mcp]
        if record.feature and (top := layout.top_above(Path(record.dir))):
            argv += [f"--include-directories={top}"]
        for flag, value in (("--model", record.options.model), ("--resume", record.reported.conversation)):
            argv += [f"{flag}={value}"] if value else []
        return Command(argv, env={"GEMINI_CLI_HOME": str(home)})

    def can_resume(self, record: Record) -> bool:
        return any(re.search(REPLY, file.read_bytes()) for file in transcripts(record))

    def is_model(self, asked: str, seen: str) -> bool:
        return asked.startswith("auto") or super().is_model(asked, seen)


def _extension(start: Start) -> dict[str, str]:
    commands = dict.fromkeys(EVENTS, start.hook) | {"BeforeTool": start.guard}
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
    top = (start.record.feature and layout.top_above(Path(start.record.dir))) or start.record.dir
    return folders | ({str(top): "TRUST_FOLDER"} if start.trusted or nearest.startswith("TRUST") else {})


AGENT = Gemini()
