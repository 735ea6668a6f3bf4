"""Shipping work that moves a submodule."""

import pytest

from tess.base.errors import TessError
from tests.support.features import new, run
from tests.support.repositories import with_submodules


def test_a_submodules_commit_that_no_remote_has_stops_the_push_and_is_named(world):
    with_submodules(world)
    world.commit(lib := new(world) / "vendor/lib", "more.txt", "x")
    with pytest.raises(TessError, match=f"commit that no remote has; push that from {lib}, then"):
        run(world, "ship", "fix")
    world.git("push", "-q", "origin", "HEAD:refs/heads/more", cwd=lib)
    assert "push fix" in run(world, "ship", "fix").shown
