"""A session's checkouts, each with the vault that holds its checkpoints."""

import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...base.files import locked
from .. import store
from ..store.records import Record
from ..system.git import layout, vault
from ..system.git.layout import Checkout
from ..system.git.vault import Vault
from . import checkpoint, log
from .checkpoint import Checkpoint, Position

Vaults = Mapping[str, Vault]  # by the checkout's path from the session's folder
Moment = dict[str, Checkpoint]  # by the same
TURNS_KEPT, UNDOS_KEPT, SLACK = 50, 10, 10
MAX_BYTES = 1_000_000_000


def checkouts(record: Record) -> dict[str, Checkout]:
    """With their submodules."""
    rows = store.db().execute("SELECT path FROM worktrees WHERE feature = ?", (record.feature,))
    tops = [layout.at(Path(path)) for (path,) in rows] or [layout.around(Path(record.dir))]
    found = [each for top in tops if top and top.top != top.common for each in _with_submodules(top)]
    return {os.path.relpath(each.top, record.dir): each for each in found}


@contextmanager
def opened(record: Record) -> Iterator[Vaults]:
    """One process at a time."""
    folder = record.lasting / "checkpoints"
    with locked(folder / "lock"), ExitStack() as stack:
        yield {
            key: stack.enter_context(vault.opened(folder / f"{zlib.crc32(os.fsencode(key)):08x}", checkout))
            for key, checkout in checkouts(record).items()
        }


def look(vaults: Vaults) -> Moment:
    return {key: checkpoint.take(each) for key, each in vaults.items()}


def keep(vaults: Vaults, moment: Moment) -> str:
    """Seal it, and give it as the text that the store holds."""
    return json.dumps({key: checkpoint.seal(vaults[key], each) for key, each in moment.items()})


def moment(text: str) -> Moment:
    return {key: Checkpoint(Position(*position), *rest) for key, (position, *rest) in json.loads(text or "{}").items()}


def alike(one: Moment, other: Moment) -> bool:
    """In their commits, indexes and files."""
    return all(each[:3] == other.get(key, each)[:3] for key, each in one.items())


def trim(record: Record, vaults: Vaults) -> None:
    """Forget the oldest turns once there are too many or they take too much room. The last one always stays."""
    turns = log.count(record)
    size = sum(file.stat().st_size for each in vaults.values() for file in each.folder.glob("pack/*"))
    if turns > TURNS_KEPT + SLACK or (size > MAX_BYTES and turns > 1):
        log.forget_all_but(record, TURNS_KEPT if size <= MAX_BYTES else max(turns // 2, 1), UNDOS_KEPT)
        moments = list(map(moment, log.moments(record)))
        for key, each in vaults.items():
            each.keep_only({name for kept in moments if key in kept for name in kept[key].objects})


def _with_submodules(checkout: Checkout) -> Iterator[Checkout]:
    yield checkout
    if (listing := checkout.top / ".gitmodules").is_file():
        for path in re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', os.fsdecode(listing.read_bytes())):
            folder = (checkout.top / path).resolve()
            if checkout.top.resolve() in folder.parents and (inner := layout.at(folder)):
                yield from _with_submodules(inner)
