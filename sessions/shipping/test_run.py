"""Finding a project's test command, and running it on exactly one commit."""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base import settings
from ...base.display import Span, done
from ...base.errors import TessError
from ...base.files import read_text
from ...base.user import User
from .. import store
from ..system import scripts
from ..system.git import refs, work
from ..system.git.command import git
from ..worktrees import diff, env_files
from ..worktrees.feature import Worktree
from ..worktrees.kept_work import archive_trim
from .target import Target

TIMEOUT_SECONDS = 3600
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


def command_for(tree: Worktree) -> str:
    """TESS_TEST_CMD, or what is usual for a project like this one. Empty when there is none."""
    finders: tuple[Callable[[Worktree], str], ...] = (_task_runner, _node, _by_file, _python)
    return settings.get("TEST_CMD") or next(filter(None, (finder(tree) for finder in finders)), "")


def run(user: User, what: Target, tree: Worktree, commit: str) -> str:
    """Test a commit, unless it has passed already. Returns the command, which is empty when none was found."""
    label, command = what.label(tree), command_for(tree)
    passed = "SELECT 1 FROM shipped WHERE path = ? AND tested = ? AND command = ?"
    if not command:
        user.show(Span(f"! no tests were run for {label}: no test command was found; set TESS_TEST_CMD", "warn"))
    elif store.db().execute(passed, (str(tree.path), commit, command)).fetchone():
        user.show(done(f"tests of {label}", f"{commit[:7]} has already passed {command}"))
    else:
        user.show(Span(f"$ {command}", "dim"))
        _run(user, what, tree, commit, command)
        remember(tree, tested=commit, command=command)
        user.show(done(f"tests of {label}", command))
    return command


def remember(tree: Worktree, **values: str) -> None:
    with store.transaction() as db:
        db.execute("INSERT OR IGNORE INTO shipped (path) VALUES (?)", (str(tree.path),))
        for column, value in values.items():
            db.execute(f"UPDATE shipped SET {column} = ? WHERE path = ?", (value, str(tree.path)))


def _run(user: User, what: Target, tree: Worktree, commit: str, command: str) -> None:
    label, seconds = what.label(tree), settings.number("TEST_TIMEOUT", TIMEOUT_SECONDS)
    with _checkout(user, tree, commit) as folder:
        env = {"CI": "true", **_own_packages(folder), **what.feature.environment(tree)}
        code = scripts.run(user, [shutil.which("bash") or "sh", "-c", command], folder, env, seconds)
        if code != 0:
            how = f"did not end in {seconds:g} s" if code is None else f"exited {code}"
            raise TessError(f"the tests of {label} failed: {command} {how}; fix them and run this again")
        if refs.commit_of(folder, "HEAD") != commit or diff.leftovers(work.status(folder)).changed:
            raise TessError(f"{label} changed while its tests ran, so they prove nothing; run this again")


def _own_packages(folder: Path) -> dict[str, str]:
    """An editable install in a borrowed virtual environment would have Python import another checkout's code."""
    source = folder / "src"
    if (source / "__init__.py").exists() or not any(source.glob("*/__init__.py")):
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(source), os.environ.get("PYTHONPATH"))))}


@contextmanager
def _checkout(user: User, tree: Worktree, commit: str) -> Iterator[Path]:
    """The worktree if it holds just that commit; otherwise a scratch checkout that borrows its dependencies."""
    status = work.status(tree.path, ignored=True)
    if refs.commit_of(tree.path, "HEAD") == commit and not diff.leftovers(status).paths:
        yield tree.path
        return
    user.show(Span(f"testing {commit[:7]} in a scratch checkout, since the worktree differs from it", "dim"))
    with tempfile.TemporaryDirectory(prefix="tess-test-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve() / tree.repo
        git(folder.parent, "clone", "--quiet", "--shared", "--no-checkout", "--", tree.git_dirs()[0], folder)
        git(folder, "checkout", "--quiet", "--detach", commit)
        for path in (*status.ignored, *status.untracked):
            borrowed = env_files.is_env_file(path) or archive_trim.regenerable(tree.path / path)
            if borrowed and (folder / path).parent.is_dir() and not (folder / path).exists():
                (folder / path).symlink_to(tree.path / path)
        yield folder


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
