"""A browser's requests. The user grants a lease themselves; a call they only release, and its browser runs it."""

import json
import os

from ...base.errors import TessError
from ...base.polling import ticks
from .. import rights, store
from ..rights import origins, receipts
from ..rights.origins import Origin
from ..rights.receipts import Receipt
from ..store import records
from ..store.records import Record
from ..system import processes

RUN_SECONDS = 150  # its own, and those of a call that is ahead of it


def for_lease(record: Record, origin: Origin, minutes: float) -> Receipt:
    origins.check_terms(origin, minutes)
    return _ask(record, f"browse {origin} for {minutes:g} minutes", origin=origin, minutes=minutes)


def for_call(record: Record, words: str, digest: str) -> Receipt:
    """The call stays with this process, so that no secret in it reaches the store."""
    if len(words) > receipts.MAX_CHARACTERS:
        raise TessError(f"that is over {receipts.MAX_CHARACTERS:,} characters, too long to put to the user whole")
    return _ask(record, words, process=os.getpid(), digest=digest)


def approve(record: Record, receipt: Receipt) -> Receipt | None:
    """The receipt as it ends. None if it was answered elsewhere meanwhile."""
    call = json.loads(receipt.call)
    if "origin" in call:
        with store.transaction():
            if granted := receipts.move(receipt, "done", "approved by the user"):
                origins.grant(record, Origin(*call["origin"]), call["minutes"])
            return granted
    if not processes.lived_at(call["process"], receipt.created):
        return receipts.move(receipt, "lapsed", "its browser has closed")
    if not (running := receipts.move(receipt, "running")):
        return None
    for _ in ticks(RUN_SECONDS):
        lives, now = processes.lived_at(call["process"], receipt.created), receipts.find(receipt.id) or running
        if now.state != "running" or not lives:
            return now
    return running


def _ask(record: Record, words: str, **call: object) -> Receipt:
    rights.begin_use()
    return receipts.request(origins.holder(records.fresh(record)), words, json.dumps({"browser": record.id, **call}))
