"""`tess update`, which nothing else ever calls."""

from typing import TYPE_CHECKING

from ...base.display import Line, Span, done
from ...base.text import count, shorten
from ...base.user import User
from ...intents.table import Risk, verb
from ...intents.table.result import Result
from ...intents.table.slots import DryRun

if TYPE_CHECKING:
    from ..admin.update import Update

MOST_SHOWN = 10


@verb(
    "update",
    "fetch and install the newest tess",
    Risk.HIGH,
    "upkeep",
    examples=(
        "update yourself",
        "upgrade yourself",
        "get the latest version of tess",
        "install the newest version of tess",
        "check for updates = update --dry-run",
        "is there a new version of tess = update --dry-run",
    ),
)
def update(user: User, *, dry_run: DryRun = False) -> "Result[Update]":
    from ..admin import update

    found = update.run(user, dry_run)
    if not found.due:
        return Result(found, [f"tess is up to date with {found.source}"], "I am up to date.")
    news: list[Line] = [Span(f"  {shorten(subject, 100)}", "dim") for subject in found.commits[:MOST_SHOWN]]
    what = (f"{count(len(found.commits), 'commit')} " if found.commits else "") + f"from {found.source}"
    if dry_run:
        return Result(found, [f"would install {what}", *news], "There is an update.")
    return Result(found, [done("update", f"{what}; restart any tess that is open"), *news], "Updated. Restart me.")
