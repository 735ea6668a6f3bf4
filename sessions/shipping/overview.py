"""`pr`: the pull requests of one session, or of all, fresh from GitHub when it answers."""

from contextlib import suppress
from typing import NamedTuple

from ...base.errors import TessError
from ...base.offer import Offer
from ..pull_requests import discovery, news, polling, standing, tracked
from ..pull_requests.tracked import Tracked
from ..reserved import ALL
from ..store import records
from ..worktrees import feature as features
from ..worktrees import outlook
from . import target, worker
from .ship import shipments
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
    found = []
    for what, tree in trees:
        pull = tracked.of(tree)
        if not (pull and pull.seen.state == "open"):
            pull = _sought(tree, pull, insist=bool(name)) or pull
        if pull:
            rest = shipments.at(what.feature.worktrees[0].path)
            note = "" if not rest else f"stopped: {rest.note}" if rest.stage == "stopped" else rest.note
            offer = news.next_step(what.name, pull.summary) if worker.of(what) or pull.seen.state == "merged" else None
            found.append(Listed(what.name, what.label(tree), pull, note, offer))
    for pull in {each.pull.repository: each.pull for each in found if each.pull.seen.state == "open"}.values():
        polling.watch(pull)
    return found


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
