"""Finding a project's test command."""

import shlex
import shutil
from collections.abc import Callable
from pathlib import Path

from ...base import settings
from ..worktrees.feature import Worktree
from ..worktrees.project_commands import Place, first_found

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


def of(tree: Worktree, started_in: Path | None = None) -> str:
    """TESS_TEST_CMD, or what is usual for a project like this one. Empty when there is none.

    Where the top has none, it is that of the folder that the session was started in, or of the nearest above it.
    """
    return settings.get("TEST_CMD") or first_found(tree, started_in, _usual)


def _usual(place: Place) -> str:
    finders: tuple[Callable[[Place], str], ...] = (_task_runner, _node, _by_file, _python)
    return next(filter(None, (finder(place) for finder in finders)), "")


def _task_runner(place: Place) -> str:
    return place.task("test")


def _node(place: Place) -> str:
    script = place.node_scripts("set TESS_TEST_CMD").get("test")
    return f"{place.node_manager} test" if script and "no test specified" not in str(script) else ""


def _by_file(place: Place) -> str:
    return next((command for pattern, command in _BY_FILE.items() if any(place.folder.glob(pattern))), "")


def _python(place: Place) -> str:
    if not any(any(place.folder.glob(pattern)) for pattern in _PYTHON_TESTS):
        return ""
    if place.python_runner:
        return f"{place.python_runner} pytest"
    for folder in place.environments:
        if (folder / "bin/pytest").exists():
            return f"{shlex.quote(str(folder / 'bin/python'))} -m pytest"
    return "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest" if shutil.which("pytest") else _without_pytest(place)


def _without_pytest(place: Place) -> str:
    """unittest passes without a word over tests that were written for pytest, so all of them must be its own."""
    files = [file for pattern in _PYTHON_TESTS for file in place.folder.glob(pattern)]
    folders = {file.parent.relative_to(place.folder) for file in files}
    if len(folders) == 1 and all(file.name.startswith("test") and b"TestCase" in file.read_bytes() for file in files):
        return f"python3 -m unittest discover -s {shlex.quote(str(folders.pop()))}"
    return "python3 -m pytest"
