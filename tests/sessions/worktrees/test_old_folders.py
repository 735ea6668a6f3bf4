"""Worktree folders from before tess closed them."""

from tess.base import paths
from tests.support.features import new, run


def test_a_folder_that_an_earlier_tess_left_open_is_closed_once(world):
    folder = new(world).parent
    (paths.state_dir() / "worktrees-closed").unlink()
    for mode in (0o700, 0o755):
        folder.chmod(0o755)
        run(world, "status")
        assert folder.stat().st_mode & 0o777 == mode
