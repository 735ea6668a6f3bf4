"""What Claude Code's settings say about guards: a repository's rules, its own sandbox, and whether hooks run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.confinement import Confinement
from .disk import home, read_json

if TYPE_CHECKING:
    from ...store.records import Record

MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
_FILES = (".claude/settings.json", ".claude/settings.local.json")


class ClaudeConfinement(Confinement):
    way = "shell"
    set_up = r"\s*(?:\\builtin echo '--- claude-code-snapshot|SNAPSHOT_FILE=)"

    def notes(self) -> Sequence[str]:
        return [f"{home()}/{folder}/*" for folder in ("plans", "agent-memory", "projects/*/memory")]

    def obstacle(self, record: Record) -> str:
        if not has_its_sandbox_on(record):
            return ""
        return "your settings turn on Claude Code's own sandbox, and one sandbox cannot run inside another"


def has_its_sandbox_on(record: Record) -> bool:
    files = [home() / "settings.json", *(Path(record.dir, name) for name in _FILES), *_managed_files()]
    said = [_part(read_json(file), "sandbox").get("enabled") for file in files]
    return next((bool(value) for value in reversed(said) if value is not None), False)


def hooks_off() -> str:
    for variable in ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"):
        if os.environ.get(variable, "").lower() in ("1", "true", "yes", "on"):
            return f"{variable} is set; unset it"
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        said = [(file, read_json(file)[key]) for file in _managed_files() if key in read_json(file)]
        if said and said[-1][1] is True:
            return f"{said[-1][0]} sets {key}; ask whoever manages this machine"
    return ""


def of_repositories(record: Record, kind: str) -> list[str]:
    """The `deny` or `ask` rules of a feature's repositories. Claude Code reads them only if it starts at the top."""
    from ...system.git import layout

    folder = Path(record.dir)
    rules = []
    for checkout in layout.worktrees_of(folder) if record.feature and not layout.at(folder) else ():
        for file in (*(checkout.top / name for name in _FILES), checkout.project / _FILES[1]):
            listed = _part(read_json(file), "permissions").get(kind)
            rules += [_anchored(str(rule), checkout.top) for rule in listed] if isinstance(listed, list) else []
    return list(dict.fromkeys(filter(None, rules)))


def _anchored(rule: str, top: Path) -> str:
    """A rule about a path in the repository, spelt from the root. An exception to a rule is left out."""
    found = re.fullmatch(r"(Read|Edit|Write|NotebookEdit|Glob|Grep)\((?!//|~)(.+)\)", rule)
    if not found or found[2].startswith("!"):
        return "" if found else rule
    path = found[2] if found[2].startswith("/") else f"/**/{found[2].removeprefix('./')}"
    plain = re.sub(r"[][*?\\]", r"\\\g<0>", str(top))
    return f"{found[1]}(/{plain}{path})"


def _managed_files() -> list[Path]:
    return [
        file
        for folder in MANAGED
        for file in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json")))
    ]


def _part(settings: dict[str, Any], key: str) -> dict[str, Any]:
    found = settings.get(key)
    return found if isinstance(found, dict) else {}
