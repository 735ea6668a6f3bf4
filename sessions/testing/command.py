"""Finding a project's test command."""

import json
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...base import settings
from ...base.errors import TessError
from ...base.files import read_text
from ..worktrees.feature import Worktree

_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_LOCKS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run"}
_PYTHON_TESTS = ("test_*.py", "*_test.py", "test*/**/test_*.py", "test*/**/*_test.py", "*/test*/test_*.py")
_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
    "mvnw": "./mvnw test",
    "pom.xml": "mvn test",
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    "deno.json": "deno test",
    ".rspec": "bundle exec rspec",
    "bin/rails": "bin/rails test",
    "phpunit.xml": "vendor/bin/phpunit",
    "phpunit.xml.dist": "vendor/bin/phpunit",
    "*.sln": "dotnet test",
}


class _Place(NamedTuple):
    """A folder that may have tests. A monorepo keeps its lock file and virtual environment in one above it."""

    tree: Worktree
    within: Path

    @property
    def folder(self) -> Path:
        return self.tree.path / self.within

    @property
    def upwards(self) -> list[Path]:
        return [self.within, *self.within.parents]

    @property
    def with_environments(self) -> list[Path]:
        return [root / each for root in (self.tree.path, self.tree.source) for each in self.upwards]

    def sees(self, name: str) -> bool:
        return any((self.tree.path / each / name).exists() for each in self.upwards)


def of(tree: Worktree, started_in: Path | None = None) -> str:
    """TESS_TEST_CMD, or what is usual for a project like this one. Empty when there is none.

    Where the top has none, it is that of the folder that the session was started in, or of the nearest above it.
    """
    if command := settings.get("TEST_CMD") or _usual(_Place(tree, Path())):
        return command
    if started_in and started_in.is_relative_to(tree.path):
        for within in _Place(tree, started_in.relative_to(tree.path)).upwards[:-1]:
            if command := _usual(_Place(tree, within)):
                return f"cd {shlex.quote(f'./{within}')} && {command}"
    return ""


def _usual(place: _Place) -> str:
    finders: tuple[Callable[[_Place], str], ...] = (_task_runner, _node, _by_file, _python)
    return next(filter(None, (finder(place) for finder in finders)), "")


def _task_runner(place: _Place) -> str:
    for name, runner in (("Makefile", "make"), ("makefile", "make"), ("justfile", "just"), ("Justfile", "just")):
        file = place.folder / name
        if file.is_file() and re.search(r"^@?test( [^:=\n]*)?:(?!=)", file.read_text("latin-1"), re.MULTILINE):
            return f"{runner} test"
    return ""


def _node(place: _Place) -> str:
    file = place.folder / "package.json"
    try:
        script = json.loads(read_text(file))["scripts"]["test"]
    except (FileNotFoundError, LookupError, TypeError):
        return ""
    except ValueError as error:
        raise TessError(f"{file} is not valid JSON ({error}); mend it, or set TESS_TEST_CMD") from None
    manager = next((name for lock, name in _NODE_LOCKS.items() if place.sees(lock)), "npm")
    return f"{manager} test" if script and "no test specified" not in str(script) else ""


def _by_file(place: _Place) -> str:
    return next((command for pattern, command in _BY_FILE.items() if any(place.folder.glob(pattern))), "")


def _python(place: _Place) -> str:
    if not any(any(place.folder.glob(pattern)) for pattern in _PYTHON_TESTS):
        return ""
    if runner := next((runner for lock, runner in _PYTHON_LOCKS.items() if place.sees(lock)), ""):
        return f"{runner} pytest"
    for folder in (root / name for root in place.with_environments for name in (".venv", "venv")):
        if (folder / "bin/pytest").exists():
            return f"{shlex.quote(str(folder / 'bin/python'))} -m pytest"
    return "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest" if shutil.which("pytest") else _without_pytest(place)


def _without_pytest(place: _Place) -> str:
    """unittest passes without a word over tests that were written for pytest, so all of them must be its own."""
    files = [file for pattern in _PYTHON_TESTS for file in place.folder.glob(pattern)]
    folders = {file.parent.relative_to(place.folder) for file in files}
    if len(folders) == 1 and all(file.name.startswith("test") and b"TestCase" in file.read_bytes() for file in files):
        return f"python3 -m unittest discover -s {shlex.quote(str(folders.pop()))}"
    return "python3 -m pytest"
