"""A feature that is ready to ship to the mock GitHub, and the other people there."""

import pytest

from tests.support.features import new, run
from tests.support.world import until

PYTEST_LOG = "".join(
    f"2027-01-01T10:00:00.1234567Z {line}\r\n"
    for line in (
        "##[group]Run pip install .",
        "Successfully installed app",
        "##[group]Run pytest",
        "##[endgroup]",
        "\x1b[31mE   assert 1 == 3\x1b[0m",
        "FAILED tests/test_login.py::test_retry - assert 1 == 3",
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
    )
)


@pytest.fixture
def hub(world):
    world.env["TESS_PR_POLL"] = "0.2"
    return world.use_github()


@pytest.fixture
def tree(world, hub):
    tree = new(world)
    world.commit(tree, "cache.py", "x = 1\n", "Cache the orders")
    return tree


def shipped(world, hub, *flags, name="fix"):
    run(world, "ship", name, *flags)
    return hub.pulls[-1]


def files(world, branch="main", bare=None):
    return world.git("ls-tree", "-r", "--name-only", branch, cwd=bare or world.origin).split("\n")


def as_reviewer(world, branch, *commands, force=False):
    """Run git commands on a clone of the branch, and push it."""
    clone = world.home / f"reviewer-{len(list(world.home.glob('reviewer-*')))}"
    world.git("clone", "-q", "-b", branch, world.origin, clone)
    for command in commands:
        world.git(*command.split(), cwd=clone)
    world.git("push", "-q", *["--force"] * force, cwd=clone)


def await_note(world, words, name="fix", seconds=60):
    """Until `pr` says this of the ship that the service carries on."""
    return until(
        lambda: words in (note := run(world, "pr", name).data[0]["shipping"]) and note,
        seconds,
        lambda: run(world, "pr", name).shown,
    )
