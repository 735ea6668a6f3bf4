import pytest

from tess.sessions.worktrees.setup import lock_files


@pytest.mark.parametrize(
    ("files", "start", "commands"),
    [
        (["README.md"], ".", []),
        (["package-lock.json", "pnpm-lock.yaml"], ".", ["pnpm install --frozen-lockfile"]),
        (["package-lock.json", "yarn.lock", 'package.json=\ufeff{"packageManager":\r\n"npm@11"}'], ".", ["npm ci"]),
        (["yarn.lock"], ".", ["yarn install --frozen-lockfile"]),
        (["yarn.lock=__metadata:\n  version: 8"], ".", ["yarn install --immutable"]),
        (["bun.lockb", "uv.lock"], ".", ["bun install --frozen-lockfile", "uv sync --frozen"]),
        (["poetry.lock", "go.sum"], ".", ["poetry install --no-interaction", "go mod download"]),
        (["Cargo.lock", "fuzz/Cargo.lock", "web/package-lock.json"], ".", ["cargo fetch --locked"]),
        (["Gemfile.lock"], ".", ["BUNDLE_FROZEN=true bundle install"]),
        (
            ["api/uv.lock", "my web/package-lock.json", "examples/go.sum"],
            ".",
            ["uv sync --frozen in api", "npm ci in my web"],
        ),
        (["go.sum", "a/b/package-lock.json", "a/c/uv.lock"], "a/b/src", ["go mod download", "npm ci in a/b"]),
        (["go.sum", "a/c/uv.lock", "!a/c/.venv/pyvenv.cfg"], ".", ["go mod download", "uv sync --frozen in a/c"]),
        (["!package-lock.json"], ".", []),
    ],
)
def test_the_install_commands_follow_from_the_tracked_lock_files(world, files, start, commands):
    world.git("init", "-q", top := world.home / "project")
    for path, _, text in (file.partition("=") for file in files):
        world.write(top / path.lstrip("!"), text)
        if not path.startswith("!"):
            world.git("add", path, cwd=top)
    assert list(map(str, lock_files.steps(top, top, start))) == commands
