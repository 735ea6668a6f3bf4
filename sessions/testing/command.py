"""Finding a project's test command."""

import json
import re
import shlex
import shutil
from collections.abc import Callable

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


def of(tree: Worktree) -> str:
    """TESS_TEST_CMD, or what is usual for a project like this one. Empty when there is none."""
    finders: tuple[Callable[[Worktree], str], ...] = (_task_runner, _node, _by_file, _python)
    return settings.get("TEST_CMD") or next(filter(None, (finder(tree) for finder in finders)), "")


def _task_runner(tree: Worktree) -> str:
    for name, runner in (("Makefile", "make"), ("makefile", "make"), ("justfile", "just"), ("Justfile", "just")):
        file = tree.path / name
        if file.is_file() and re.search(r"^@?test( [^:=\n]*)?:(?!=)", file.read_text("latin-1"), re.MULTILINE):
            return f"{runner} test"
    return ""


def _node(tree: Worktree) -> str:
    file = tree.path / "package.json"
    try:
        script = json.loads(read_text(file))["scripts"]["test"]
    except (FileNotFoundError, LookupError, TypeError):
        return ""
    except ValueError as error:
        raise TessError(f"{file} is not valid JSON ({error}); mend it, or set TESS_TEST_CMD") from None
    manager = next((name for lock, name in _NODE_LOCKS.items() if (tree.path / lock).exists()), "npm")
    return f"{manager} test" if script and "no test specified" not in str(script) else ""


def _by_file(tree: Worktree) -> str:
    return next((command for pattern, command in _BY_FILE.items() if any(tree.path.glob(pattern))), "")


def _python(tree: Worktree) -> str:
    if not any(any(tree.path.glob(pattern)) for pattern in _PYTHON_TESTS):
        return ""
    if runner := next((runner for lock, runner in _PYTHON_LOCKS.items() if (tree.path / lock).exists()), ""):
        return f"{runner} pytest"
    for folder in (root / name for root in (tree.path, tree.source) for name in (".venv", "venv")):
        if (folder / "bin/pytest").exists():
            return f"{shlex.quote(str(folder / 'bin/python'))} -m pytest"
    return "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest" if shutil.which("pytest") else _without_pytest(tree)


def _without_pytest(tree: Worktree) -> str:
    """unittest passes without a word over tests that were written for pytest, so all of them must be its own."""
    files = [file for pattern in _PYTHON_TESTS for file in tree.path.glob(pattern)]
    folders = {file.parent.relative_to(tree.path) for file in files}
    if len(folders) == 1 and all(file.name.startswith("test") and b"TestCase" in file.read_bytes() for file in files):
        return f"python3 -m unittest discover -s {shlex.quote(str(folders.pop()))}"
    return "python3 -m pytest"
