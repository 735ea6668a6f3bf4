"""What Kimi Code's settings say about guards: the rules for its shell, and whether hooks run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.confinement import ENTERING, Confinement
from .disk import user_home

MANAGED = (Path("/etc/kimi/code"), Path("/Library/Application Support/Kimi/Code"))


class KimiConfinement(Confinement):
    way = "line"

    def notes(self) -> Sequence[str]:
        return [f"{user_home()}/sessions/*/plans/*"]


def hooks_off() -> str:
    """A policy can turn off the hook before each tool and leave the others, which no knock would show."""
    for file, settings in _managed():
        policy = settings.get("hooks")
        if isinstance(policy, dict) and (
            policy.get("allow_managed_only") or "PreToolUse" in policy.get("disabled", ())
        ):
            return f"{file} says so; ask whoever manages this machine"
    return ""


def for_sandbox(theirs: Mapping[str, Any]) -> list[dict[str, str]]:
    """A rule must fit a whole line. So each that holds a command back is given again, for a line that enters first."""
    start, rules = re.sub(r'["$|]', "?", ENTERING), []
    for settings in (theirs, *(settings for _, settings in _managed())):
        for key in ("rules", "deny", "ask"):
            listed = settings.get("permission", {}).get(key, [])
            for rule in (each for each in listed if isinstance(each, dict)):
                decision = rule.get("decision", "allow") if key == "rules" else key
                pattern = rule.get("match") or rule.get("pattern")
                pattern = f"{rule['tool']}({pattern})" if pattern and "tool" in rule else pattern
                if decision != "allow" and (found := re.fullmatch(r"Bash\((?:\./)?(.+)\)", str(pattern))):
                    rules += [
                        {"decision": str(decision), "pattern": f"Bash({start}{here}{found[1]})"} for here in ("", "./")
                    ]
    return rules


def _managed() -> Iterator[tuple[Path, dict[str, Any]]]:
    import tomllib

    for file in (file for folder in MANAGED for file in sorted(folder.rglob("*.toml"))):
        with suppress(OSError, ValueError):  # Kimi itself reports a faulty one
            yield file, tomllib.loads(file.read_text("utf-8"))
