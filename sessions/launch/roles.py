"""Roles: a template that goes before an agent's task. The user's own, in `templates/`, replace the built-in ones."""

from pathlib import Path

from ...base import files, paths
from ...base.errors import TessError, unknown
from ...base.text import listed

READ_ONLY = ("investigate", "review")
MAX_FILE_BYTES = 100_000


def templates() -> dict[str, Path]:
    folders = (Path(__file__).with_name("templates"), paths.config_dir() / "templates")
    found = (file for folder in folders for file in sorted(folder.glob("[!.]*.[mM][dD]")))
    return {file.stem.lower(): file for file in found}


def named(word: str) -> str:
    """`none` sets aside a team's default role, unless the user has a template of that name."""
    return "" if (role := word.lower()) == "none" and role not in templates() else role


def text(role: str) -> str:
    known = templates()
    if not (file := known.get(role.lower())):
        raise unknown("role", role, known, f"name {listed(known, 'or')}, or add one to {paths.config_dir()}/templates")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise TessError(f"{file} is over {MAX_FILE_BYTES // 1000} KB; shorten it")
    if "\0" in (template := files.read_text(file)):
        raise TessError(f"{file} is not UTF-8 text; save it as UTF-8")
    return template.strip()


def prompt(role: str, task: str) -> str:
    return "\n\n".join(filter(None, (role and text(role), task)))
