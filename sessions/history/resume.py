"""Turning a past conversation into a managed session, in the folder where it took place."""

from pathlib import Path

from ...base.errors import TessError
from ...base.user import User
from ..launch import relaunch
from ..row import Row
from ..store import records
from ..system.git import layout, refs
from ..system.git.command import git
from ..worktrees import locking, repos
from ..worktrees.kept_work import archive, archive_index
from .index import Document


def reopen(user: User, conversation: Document) -> Row | None:
    """A conversation that still runs is returned as it is. None when the user won't have its folder made again."""
    holder = records.holding(conversation.kind, conversation.key)
    recorded = holder.dir if holder else conversation.dir
    folder = Path(recorded)
    if not folder.is_absolute():
        if not user.confirm(f"Its transcript does not say where it ran. Open it in {Path.cwd()}?"):
            return None
        folder = Path.cwd()
    if not folder.is_dir() and not _remake(user, folder, conversation.branch):
        return None
    return relaunch.adopt(user, conversation.kind, conversation.key, folder, conversation.summary.partition(" → ")[0])


def _remake(user: User, folder: Path, branch: str) -> bool:
    lost = (entry for entry in archive_index.everything() if not entry.folder.exists())
    if kept := next((entry for entry in lost if folder.is_relative_to(entry.folder)), None):
        if not user.confirm(f"{folder} was removed. Bring it back as it was?"):
            return False
        with locking.exclusive(user, kept.feature) as entry:
            archive.restore(user, entry, kept)
    elif origin := _origin(folder, branch):
        repo, top, revision = origin
        if not user.confirm(f"{folder} is gone. Make it again as a worktree of {repo}, from {revision}?"):
            return False
        _check_out(repo, top, revision)
    elif not user.confirm(f"{folder} is gone, and tess knows no repository that it came from. Make it again, empty?"):
        return False
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TessError(f"cannot make {folder} again: {error.strerror}") from error
    return True


def _origin(folder: Path, branch: str) -> tuple[Path, Path, str] | None:
    """The repository that a lost worktree belonged to, the worktree's top, and its branch."""
    checkouts = list(filter(None, map(layout.around, (folder, Path.cwd(), *repos.known()))))
    for checkout in checkouts:
        for linked in layout.linked_checkouts(checkout.common):
            if folder.is_relative_to(linked.top) and not linked.top.exists():
                head = (linked.git_dir / "HEAD").read_text("utf-8").strip()
                return checkout.project, linked.top, head.removeprefix("ref: refs/heads/")
    for checkout in checkouts:
        # A branch such as main, which a checkout is on, says nothing about which repository it was.
        branches = refs.branches(checkout.project)
        if branch in branches.local and branch not in branches.checked_out and branch not in ("main", "master"):
            return checkout.project, folder, branch
    return None


def _check_out(repo: Path, top: Path, revision: str) -> None:
    """One --force replaces git's record of the lost worktree. A branch in use elsewhere is not taken from there."""
    elsewhere = refs.branches(repo).checked_out.get(revision, top) != top
    git(repo, "worktree", "add", "--force", *["--detach"] * elsewhere, "--", top, revision)
