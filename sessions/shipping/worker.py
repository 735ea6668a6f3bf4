"""The agent that works on a target: whether it has finished, and giving it more to do."""

import os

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
    """The named session if it can change files, or else another in its worktree."""
    return min(_writers(what), key=lambda record: bool(record.stopped), default=None)


def busy(what: Target, seconds: float = PATIENCE_SECONDS) -> str:
    """Why its files may be half written, or nothing. An agent that runs the command itself has finished with them."""
    others = [record for record in _writers(what) if record.id != os.environ.get(SESSION_VARIABLE)]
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


def _writers(what: Target) -> list[Record]:
    there = {
        record.id: record
        for record in (*what.sessions, *(features.occupants(what.feature) if what.feature.name else ()))
    }
    return [record for record in there.values() if agents.get(record.agent).converses and not record.guards.readonly]
