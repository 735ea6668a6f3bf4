"""Where the primer goes, and the one that the shell-script tess left there, whose commands are gone."""

import os
from pathlib import Path

from ...base import blocks
from ...base.errors import TessError
from ...base.paths import expanded
from ...base.text import listed

EARLIER = r"(?s)<!-- tess-agent-primer(?:(?!<!-- tess-agent-primer).)*?<!-- /tess-agent-primer -->(?:\r?\n)?"
_EARLIER_FILES = ("~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.kimi-code/AGENTS.md")


def usual_files() -> list[Path]:
    claude, codex = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude", os.environ.get("CODEX_HOME") or "~/.codex"
    return list(dict.fromkeys([expanded(f"{claude}/CLAUDE.md"), expanded(f"{codex}/AGENTS.md"), *_outdated()]))


def check() -> str:
    if files := _outdated():
        where = listed(map(str, files))
        raise TessError(f"the shell-script tess's, in {where}, sends agents to hcom; tess primer install replaces it")
    return "none is out of date"


def _outdated() -> list[Path]:
    return [file for file in map(expanded, _EARLIER_FILES) if blocks.holds(file, EARLIER)]
