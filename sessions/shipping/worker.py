"""The agent that works on a target: whether it has finished, and giving it more to do."""

import os
from collections.abc import Iterable

from ...base.errors import TessError
from .. import agents
from ..fleet import wait
from ..panes import delivery
from ..reserved import SESSION_VARIABLE
from ..store.records import Record
from ..worktrees import feature as features
from .target import Target

PATIENCE_SECONDS = 3


def of(what: Target) -> Record | None:
    """Of the sessions that were named, one that can change files."""
    return min(_writers(what.sessions), key=lambda record: bool(record.stopped), default=None)


def busy(what: Target, seconds: float = PATIENCE_SECONDS) -> str:
    """Why its files may be half written, or nothing. An agent that runs the command itself has finished with them."""
    there = features.occupants(what.feature) if what.feature.name else what.sessions
    others = [record for record in _writers(there) if record.id != os.environ.get(SESSION_VARIABLE)]
    if not (running := [record for record in others if not record.stopped]):
        return ""
    for row in wait.until_free(running, seconds)[1]:
        if row.state == "working" or (row.state == "idle" and row.queued):
            return f"{row.name} is still working; tess wait {row.name} waits for it, and tess kill {row.name} stops it"
        if row.state == "blocked" and row.dialog_kind != "trust":
            return f"{row.name} is blocked in the middle of its turn; tess status {row.name} shows on what"
    return ""


def require_rest(what: Target) -> None:
    if reason := busy(what):
        raise TessError(reason)


def tell(what: Target, text: str, about: str) -> delivery.Receipt:
    """`about` completes "did not get …"."""
    if not (agent := of(what)):
        raise TessError(f"{what.name} has no agent to hand {about} to; its files are in {what.feature.dir}")
    receipt = delivery.tell(agent, text)
    if receipt.outcome == "refused":
        raise TessError(f"{agent.name} did not get {about}: {receipt.reason}")
    return receipt


def _writers(sessions: Iterable[Record]) -> list[Record]:
    return [record for record in sessions if agents.get(record.agent).converses and not record.guards.readonly]
