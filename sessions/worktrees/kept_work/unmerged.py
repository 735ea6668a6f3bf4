"""What a feature holds that its base does not, in words. This informs the user; what is kept never depends on it."""

import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ....base.errors import TessError
from ....base.text import count
from ... import store
from ...system import folders
from ...system.git import layout, refs, work
from .. import env_files, layout_guide
from ..feature import Feature, Worktree
from ..setup import submodules
from . import archive_trim
from .archive_index import Kept

MOST_COUNTED_AT_ONCE = 5000  # tracked files
UNCOUNTED = "any uncommitted files"
_UNREADABLE = "files that git cannot read"


def of(feature: Feature, *, at_once: bool = False) -> list[str]:
    """`at_once` leaves the files of a large worktree for `counted`, since git has to check every one."""
    trees = feature.worktrees
    found = [_placed(text, tree, trees) for tree in trees for text in within(tree, at_once=at_once)]
    beside = set(feature.folder.iterdir()) if feature.folder.is_dir() else set()
    beside -= {tree.path for tree in feature.worktrees}
    if others := [path for path in beside if not layout_guide.is_untouched(path)]:
        found.append(f"{count(len(others), 'file')} beside the worktrees")
    return found


def counted(record: Kept) -> tuple[str, ...]:
    """What kept work holds, with the files that were left uncounted. None of them may have been trimmed yet."""
    holds, trees = list(record.holds), record.worktrees
    tips = {each.top: each.tip for each in record.shelves}
    for tree in trees:
        if (vague := _placed(UNCOUNTED, tree, trees)) in holds and layout.at(path := record.inside(tree.path)):
            head = tips.get(tree.path, "") if refs.current(path) else ""  # its branch may have gone, or moved on
            at, files = holds.index(vague), _files(replace(tree, path=path), head)
            holds[at : at + 1] = [_placed(text, tree, trees) for text in files]
    return tuple(holds)


def within(tree: Worktree, *, at_once: bool = False) -> list[str]:
    checkout = layout.at(tree.path)
    if checkout is None:
        return ["files that git no longer knows"] if tree.path.exists() else []
    try:
        found = [count(commits, "unmerged commit")] if (commits := unmerged(tree)) else []
    except TessError:
        return [_UNREADABLE]
    found += [UNCOUNTED] if at_once and work.tracked_count(checkout.git_dir) > MOST_COUNTED_AT_ONCE else _files(tree)
    if checkout.unfinished:
        found.append(f"a {checkout.unfinished} in progress")
    if submodules.hold_work(checkout.git_dir):
        found.append("commits in its submodules")
    return found


def _placed(text: str, tree: Worktree, among: tuple[Worktree, ...]) -> str:
    return f"{text} in {tree.repo}" if len(among) > 1 else text


def _files(tree: Worktree, head: str = "") -> list[str]:
    with ThreadPoolExecutor() as pool:  # in a large repository, git takes a while over each
        search = pool.submit(env_files.originals, tree)
        try:
            status = work.status(tree.path, ignored=True)
            changed = {*status.unstaged, *work.staged(tree.path, head)} if head else status.changed
        except TessError:
            return [_UNREADABLE]
    originals = search.result()
    copies = originals.keys() - env_files.differing(tree, originals)
    untracked = [path for path in status.untracked if path not in copies]
    ignored = archive_trim.gathered(tree.path, status.ignored)
    ignored = [path for path in ignored if not archive_trim.regenerable(tree.path / path)]
    ignored = [path for path in ignored if not _all_copies(tree, path, copies)]
    kinds = {"changed file": changed, "untracked file": untracked, "ignored file": ignored}
    return [count(len(paths), noun) for noun, paths in kinds.items() if paths]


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
