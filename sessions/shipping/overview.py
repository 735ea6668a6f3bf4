"""`pr`: the pull requests of one session, or of all, fresh from GitHub when it answers."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...base.errors import TessError
from ...base.offer import Offer
from ..pull_requests import discovery, news, polling, standing, tracked
from ..pull_requests.tracked import Tracked
from ..reserved import ALL
from ..store import records
from ..system.git import layout, refs
from ..worktrees import diff, outlook
from ..worktrees import feature as features
from . import target, worker
from .ship import shipments, steps
from .target import Target


class Listed(NamedTuple):
    name: str
    label: str
    pull: Tracked
    note: str
    """What a `ship` still waits for, or why it stopped."""
    offer: Offer | None


def pulls(name: str | None) -> list[Listed]:
    targets = [target.named(name)] if name else _everything()
    trees = [(what, tree) for what in targets for tree in what.feature.worktrees if tree.present]
    known = [pull for _, tree in trees if (pull := tracked.of(tree)) and pull.seen.state != "merged"]
    for where in {pull.repository for pull in known}:
        with suppress(TessError):  # noted with each of them
            polling.refresh([pull for pull in known if pull.repository == where])
    found, branches = [], cache(refs.branches)
    for what, tree in trees:
        pull = tracked.of(tree)
        if not (pull and pull.seen.state == "open") and (name or _is_pushed(tree, branches)):
            pull = _sought(tree, pull, insist=bool(name)) or pull
        if pull:
            rest = shipments.at(what.feature.worktrees[0].path)
            note = "" if not rest else f"stopped: {rest.note}" if rest.stage == "stopped" else rest.note
            found.append(Listed(what.name, what.label(tree), pull, note, _offer(what, pull)))
    for pull in {each.pull.repository: each.pull for each in found if each.pull.seen.state == "open"}.values():
        polling.watch(pull)
    return found


def _offer(what: Target, pull: Tracked) -> Offer | None:
    merged = pull.seen.state == "merged"
    if not (merged or worker.of(what)):
        return None
    finished = merged and all(_is_finished(tree) for tree in what.feature.worktrees if tree.present)
    return news.next_step(what.name, pull.summary, finished=finished, log_sent=pull.failures_sent)


def _is_finished(tree: features.Worktree) -> bool:
    """It holds no work but what was merged."""
    with suppress(TessError):
        pull, head = tracked.of(tree), refs.commit_of(tree.path, "HEAD")
        if pull and pull.seen.state == "merged" and head in (pull.pushed, pull.seen.head):
            return not diff.leftovers(tree.path).paths
        return not steps.has_work(tree)
    return False


def _is_pushed(tree: features.Worktree, branches: Callable[[Path], refs.Branches]) -> bool:
    with suppress(TessError):
        known, checkout = branches(tree.source), layout.at(tree.path)
        named = checkout.named_branch if checkout else ""
        return bool(known.published(named if named in known.local else refs.current(tree.path)))
    return False


def _sought(tree: features.Worktree, ended: Tracked | None, insist: bool) -> Tracked | None:
    """Of the whole fleet, only branches that have been pushed cost a request."""
    if not insist:
        outlook.refresh(tree)
        if str(tree.path) not in standing.unsought():
            return None
    try:
        return discovery.find(tree, ended.seen.number if ended else 0)
    except TessError:
        if insist and not ended:
            raise
        return None


def _everything() -> list[Target]:
    """A client sees only its own sessions, and so no feature without one."""
    sessions = target.several(ALL) if records.open_sessions() else []
    taken = {what.feature.name for what in sessions}
    idle = (
        [features.stored(name) for name in features.names() if name not in taken]
        if records.visible.get() is None
        else []
    )
    return [*sessions, *(target.whole(feature) for feature in idle if feature)]
