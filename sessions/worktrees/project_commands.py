"""What a project's files say about how its commands are run."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...base.errors import TessError
from ...base.files import read_text
from .feature import Worktree

_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_LOCKS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run"}


class Place(NamedTuple):
    """A folder that may have commands. A monorepo keeps its lock file and virtual environment in one above it."""

    tree: Worktree
    within: Path

    @property
    def folder(self) -> Path:
        return self.tree.path / self.within

    @property
    def upwards(self) -> list[Path]:
        return [self.within, *self.within.parents]

    @property
    def environments(self) -> list[Path]:
        """Where its virtual environment may be."""
        roots = (self.tree.path, self.tree.source)
        return [root / each / name for root in roots for each in self.upwards for name in (".venv", "venv")]

    @property
    def node_manager(self) -> str:
        return next((name for lock, name in _NODE_LOCKS.items() if self._sees(lock)), "npm")

    @property
    def python_runner(self) -> str:
        return next((runner for lock, runner in _PYTHON_LOCKS.items() if self._sees(lock)), "")

    def task(self, task: str) -> str:
        """The command for that target of make or just, if there is one."""
        for name, runner in (("Makefile", "make"), ("makefile", "make"), ("justfile", "just"), ("Justfile", "just")):
            file = self.folder / name
            if file.is_file() and re.search(rf"^@?{task}( [^:=\n]*)?:(?!=)", file.read_text("latin-1"), re.MULTILINE):
                return f"{runner} {task}"
        return ""

    def node_scripts(self, otherwise: str) -> dict[str, object]:
        file = self.folder / "package.json"
        try:
            scripts = json.loads(read_text(file))["scripts"]
        except (FileNotFoundError, LookupError, TypeError):
            return {}
        except ValueError as error:
            raise TessError(f"{file} is not valid JSON ({error}); mend it, or {otherwise}") from None
        return scripts if isinstance(scripts, dict) else {}

    def _sees(self, name: str) -> bool:
        return any((self.tree.path / each / name).exists() for each in self.upwards)


def first_found(
    tree: Worktree, started_in: Path | None, find: Callable[[Place], str], *, nearest_first: bool = False
) -> str:
    """A line to run at the top: the top's own, or that of the session's folder or of the nearest above it."""
    inside = started_in.relative_to(tree.path) if started_in and started_in.is_relative_to(tree.path) else Path()
    upwards = Place(tree, inside).upwards
    for within in upwards if nearest_first else (upwards[-1], *upwards[:-1]):
        if command := find(Place(tree, within)):
            return f"cd {shlex.quote(f'./{within}')} && {command}" if within.parts else command
    return ""
