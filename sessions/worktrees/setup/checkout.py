"""From a worktree that git has only registered to one that works, but for its dependencies."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ....base.errors import TessError
from ...system.git import hooks, layout
from .. import env_files
from ..feature import Worktree
from . import files, submodules


def fill(tree: Worktree, holding: Sequence[int] = (), like: Path | None = None, staged: bool = False) -> list[str]:
    """Returns warnings. A scratch checkout is `like` a worktree, whose own files and submodules come first.

    With `staged`, the files come from the index that git still has of a worktree that was deleted by hand.
    """
    donors = [*filter(None, [like]), env_files.main_checkout(tree)]
    if not (main := layout.at(donors[-1]) or layout.at(tree.source)):
        raise TessError(f"{tree.source} is no longer a git repository")
    warnings: list[str] = []

    def copy_local_files() -> None:
        for found in local_files:
            warnings.extend(env_files.copy(tree, found).warnings)

    with ThreadPoolExecutor() as pool:
        local_files = pool.map(env_files.found_in, donors)
        unfinished = files.write(tree.path, main, holding, copy_local_files, staged)
    hooks.redirect(tree.path)
    return [*unfinished, *warnings, *submodules.bring(tree.path, donors, whole=bool(like))]
