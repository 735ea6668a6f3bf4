"""What a feature holds that its base does not, in words. This informs the user; what is kept never depends on it."""

import stat
from concurrent.futures import ThreadPoolExecutor

from ....base.errors import TessError
from ....base.text import count
from ... import store
from ...system import folders
from ...system.git import layout, refs, work
from .. import env_files, layout_guide
from ..feature import Feature, Worktree
from ..setup import submodules
from . import archive_trim


def of(feature: Feature) -> list[str]:
    several = len(feature.worktrees) > 1
    found = [f"{text} in {tree.repo}" if several else text for tree in feature.worktrees for text in within(tree)]
    beside = set(feature.folder.iterdir()) if feature.folder.is_dir() else set()
    beside -= {tree.path for tree in feature.worktrees}
    if others := [path for path in beside if not layout_guide.is_untouched(path)]:
        found.append(f"{count(len(others), 'file')} beside the worktrees")
    return found


def within(tree: Worktree) -> list[str]:
    checkout = layout.at(tree.path)
    if checkout is None:
        return ["files that git no longer knows"] if tree.path.exists() else []
    with ThreadPoolExecutor() as pool:  # in a large repository, git takes a while over each
        search, counting = pool.submit(env_files.originals, tree), pool.submit(work.status, tree.path, ignored=True)
        try:
            commits, status = unmerged(tree), counting.result()
        except TessError:
            return ["files that git cannot read"]
    originals = search.result()
    copies = originals.keys() - env_files.differing(tree, originals)
    untracked = [path for path in status.untracked if path not in copies]
    ignored = archive_trim.gathered(tree.path, status.ignored)
    ignored = [path for path in ignored if not archive_trim.regenerable(tree.path / path)]
    ignored = [path for path in ignored if not _all_copies(tree, path, copies)]
    amounts = {
        "unmerged commit": commits,
        "changed file": len(status.changed),
        "untracked file": len(untracked),
        "ignored file": len(ignored),
    }
    found = [count(number, noun) for noun, number in amounts.items() if number]
    if checkout.unfinished:
        found.append(f"a {checkout.unfinished} in progress")
    if submodules.hold_work(checkout.git_dir):
        found.append("commits in its submodules")
    return found


def _all_copies(tree: Worktree, path: str, copies: set[str]) -> bool:
    """An ignored folder is one entry, whatever it holds."""
    if path in copies or not any(copy.startswith(path) for copy in copies) or not path.endswith("/"):
        return path in copies
    return all(
        inner in copies or stat.S_ISDIR(status.st_mode) for inner, status in folders.walk(tree.path / path, path)
    )


def unmerged(tree: Worktree) -> int:
    """How many commits of HEAD and of the feature's branch the base lacks."""
    branches = refs.branches(tree.source)
    base = branches.base_or_default(tree.base)
    tips = {refs.commit_of(tree.path, "HEAD"), branches.local.get(tree.branch, "")}
    ahead = [tip for tip in tips if tip and not is_merged(tree, tip, base)]
    return max((refs.count(tree.source, tip, *base.tips) for tip in ahead), default=0)


def is_merged(tree: Worktree, tip: str, base: refs.Base) -> bool:
    """Also when its pull request was merged with more commits on top, such as a reviewer's."""
    query = "SELECT json_extract(summary, '$.head') FROM pulls WHERE path = ? AND state = 'merged'"
    heads = [head for (head,) in store.db().execute(query, (str(tree.path),)) if refs.contains(tree.source, head, tip)]
    return any(refs.merged(tree.source, commit, *base.tips) for commit in (tip, *heads))
