import sys
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.testing import command as test_command
from tess.sessions.worktrees.feature import Worktree
from tests.support.features import new, run

PACKAGE = '{"scripts": {"test": "vitest"}}'


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": PACKAGE}, "npm test"),
        ({"package.json": "\ufeff" + PACKAGE, "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, ""),
        ({"package.json": "{}", "go.mod": ""}, "go test ./..."),
        ({"Makefile": "all:\r\ntest: all\r\n", "Cargo.toml": ""}, "make test"),
        ({"Makefile": "test := 1\ntests-dir:\n", "Cargo.toml": ""}, "cargo test"),
        ({"uv.lock": "", "tests/unit/test_a.py": ""}, "uv run pytest"),
        ({"pyproject.toml": ""}, ""),
    ],
)
def test_the_usual_test_command_is_found(world, files, command):
    for name, text in files.items():
        world.write(f"project/{name}", text)
    assert test_command.of(Worktree("app", world.home, world.home / "project", "fix")) == command


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"apps/my web/package.json": PACKAGE, "pnpm-lock.yaml": ""}, "cd './apps/my web' && pnpm test"),
        ({"apps/go.mod": "", "other/package.json": PACKAGE}, "cd ./apps && go test ./..."),
        ({"apps/my web/package.json": PACKAGE, "Makefile": "test:\n"}, "make test"),
    ],
)
def test_a_monorepo_with_no_tests_at_its_top_has_those_of_the_sessions_folder(world, files, command):
    for name, text in files.items():
        world.write(f"project/{name}", text)
    tree = Worktree("app", world.home, world.home / "project", "fix")
    assert test_command.of(tree, tree.path / "apps/my web/src") == command


def test_failing_tests_in_the_sessions_folder_stop_a_merge(world):
    world.commit(world.repo, "packages/api/Makefile", "test:\n\ttest ! -e broken\n")
    world.tess("terminal", "fix", cwd=world.repo / "packages/api")
    world.commit(world.home / "worktrees/fix/app", "packages/api/broken", "")
    with pytest.raises(TessError, match="packages/api && make test exited 2"):
        run(world, "merge", "fix")


def test_a_python_projects_tests_really_run(world):
    tree = new(world)
    world.write(tree / "tests/test_total.py", "from total import total\n\ndef test_total():\n    assert total == 2\n")
    world.write(tree / "total.py", "total = 1\n")
    with pytest.raises(TessError, match="pytest exited 1"):
        run(world, "merge", "fix")
    world.write(tree / "total.py", "total = 1 + 1\n")
    assert "1 passed" in run(world, "merge", "fix").shown
    assert world.git("ls-files").split() == ["README.md", "tests/test_total.py", "total.py"]


def test_the_commit_is_tested_and_not_the_copy_that_the_main_checkout_has_installed(world):
    world.commit(world.repo, "src/shop/__init__.py", "total = 2\n")
    world.commit(world.repo, "tests/test_total.py", "import shop\n\ndef test_total():\n    assert shop.total == 2\n")
    world.run(sys.executable, "-m", "venv", "--without-pip", venv := world.repo / ".venv")
    [packages] = venv.glob("lib/*/site-packages")
    world.write(packages / "editable.pth", f"{world.repo / 'src'}\n{Path(pytest.__file__).parent.parent}\n")
    world.write(venv / "bin/pytest", "")
    world.commit(new(world), "src/shop/__init__.py", "total = 'broken'\n")
    with pytest.raises(TessError, match="pytest exited 1"):
        run(world, "merge", "fix")
