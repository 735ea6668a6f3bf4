"""Verbs for what tess keeps: reopen, clean and recover."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, columns, done, failed, unstyled
from ....base.errors import TessError, unknown
from ....base.text import age, count, listed
from ....base.user import User
from ....sessions.reserved import ALL
from ...table import Risk, Trait, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun, Only

if TYPE_CHECKING:
    from ....sessions.recovery import Recovered
    from ....sessions.shipping.reopen import Reopened
    from ....sessions.worktrees.kept_work.archive_index import Kept

DAY_SECONDS = 86400


@verb(
    "reopen",
    "bring back a session that was torn down or has died, with its work and conversation",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.FINDS_TARGETS | Trait.REVIVES,
    risk_for=lambda slots: Risk.HIGH if slots.get("name", "") in ("", ALL) else None,
    examples=(
        "reopen {name}",
        "undo the teardown of {name}",
        "restore the worktree of {name}",
        "revive {name}",
        "I rebooted, revive my sessions",
        "I closed {name} by mistake",
    ),
)
def reopen(
    user: User,
    name: Annotated[str, Arg("a session, a feature or an id from tess clean; without it, all that died")] = "",
    *,
    dry_run: DryRun = False,
    only: Only = None,
) -> "Result[list[Reopened]]":
    from ....sessions.shipping import reopen

    everyone = name in ("", ALL)
    names = [each for each in reopen.dead() if only is None or each in only] if everyone else [name]
    nothing = "No session has died; tess clean lists those that were torn down."
    if dry_run:
        stakes = Stakes(f"reopen {listed(names)}", {"only": names}, moot=not names)
        said = f"That would reopen {listed(names) or 'nothing'}."
        return Result([], [f"would reopen {each}" for each in names] or [nothing], said, stakes=stakes)
    found, problems = [], []
    for each in names:
        try:
            found.append(reopen.reopen(user, each))
        except TessError as error:
            if not everyone:
                raise
            problems.append(failed(f"reopen {each}: {error}"))
    if not everyone and found[0].was_open:
        said = f"{found[0].name} is open already."
        return Result(found, [said], said, about=found[0].name)
    lines = [done(f"reopen {e.name}", f"{e.dir}, with {listed(e.restored)}" if e.restored else e.dir) for e in found]
    spoken = f"Reopened {listed(each.name for each in found) or 'nothing'}."
    spoken += "".join(f" Could not {unstyled(problem).lstrip('✗ ')}." for problem in problems)
    about = found[0].name if len(found) == 1 else None
    return Result(found, [*lines, *problems] or [nothing], spoken, code=int(bool(problems)), about=about)


@verb(
    "clean",
    "prune stale worktrees and list what is kept; drops an entry only when asked",
    Risk.CHANGE,
    "worktrees",
    traits=Trait.RECOVERS_FIRST | Trait.ALWAYS_ASKS | Trait.FINDS_TARGETS,
    risk_for=lambda slots: Risk.HIGH if slots.get("drop") or slots.get("older_than") is not None else None,
    examples=(
        "prune the stale worktrees",
        "what have you kept from closed sessions",
        "list what I can reopen",
        "drop kept work older than {older_than} days",
        "forget the kept copy of {drop}",
    ),
)
def clean(
    user: User,
    *,
    drop: Annotated[str, Arg("delete what is kept of a feature, or one id, or all", label="NAME")] = "",
    older_than: Annotated[float | None, Arg("delete what was kept longer ago than this", label="DAYS")] = None,
    dry_run: DryRun = False,
    only: Only = None,
) -> Result[dict[str, object]]:
    from ....sessions.worktrees import prune
    from ....sessions.worktrees.kept_work import archive_index

    doomed = [entry for entry in _doomed(drop, older_than) if only is None or entry.id in only]
    pruned = prune.prune(user, dry_run)
    if not dry_run and not doomed:
        prune.tidy_now(user)
    lines: list[Line] = [f"would prune {name}" if dry_run else done(f"prune {name}") for name in pruned]
    dropped = [] if dry_run else doomed
    for entry in dropped:
        prune.drop(user, entry)
    left = archive_index.everything()
    if doomed:
        lines += [*_listing(doomed), f"{'Would drop' if dry_run else 'Dropped'} {len(doomed)} of those."]
    else:
        hint = Span("tess reopen NAME restores one; tess clean --drop NAME or --older-than DAYS deletes", "dim")
        lines += [*_listing(left), hint] if left else ["Nothing is kept."]
    entries = [{"id": e.id, "name": e.feature, "closed": e.closed, "dir": e.attic, "holds": e.holds} for e in left]
    data = {"pruned": pruned, "dropped": [entry.id for entry in dropped], "kept": entries}
    spoken = f"Dropped {listed(entry.feature for entry in dropped)}. " * bool(dropped)
    spoken += f"{listed(dict.fromkeys(entry.feature for entry in left)) or 'Nothing'} can be reopened."
    return Result(dict(data), lines, spoken, stakes=_stakes(doomed))


@verb(
    "recover",
    "finish or undo whatever a crash interrupted",
    Risk.CHANGE,
    "upkeep",
    examples=(
        "recover from the crash",
        "tess was killed halfway, sort it out",
        "finish whatever got interrupted",
        "undo any half-made worktree",
        "run crash recovery",
    ),
)
def recover(user: User) -> "Result[list[Recovered]]":
    from ....sessions import recovery

    outcomes = [*recovery.recover(user), *recovery.finish_ships(user)]
    ok = all(each.ok for each in outcomes)
    spoken = "Nothing was interrupted." if not outcomes else "Recovered." if ok else "Something is still unfinished."
    return Result(outcomes, recovery.shown(outcomes) or [spoken], spoken, code=int(not ok))


def _doomed(name: str, days: float | None) -> "list[Kept]":
    import time

    from ....sessions.worktrees.kept_work import archive_index

    if not name and days is None:
        return []
    entries = archive_index.everything() if name in ("", ALL) else archive_index.called(name)
    if not entries and name not in ("", ALL):
        raise unknown(
            "kept feature", name, [entry.feature for entry in archive_index.everything()], "tess clean lists them"
        )
    return [entry for entry in entries if entry.closed <= time.time() - (days or 0) * DAY_SECONDS]


def _stakes(doomed: "list[Kept]") -> Stakes:
    precious = sum(bool(entry.holds) for entry in doomed)
    warning = f", {precious} with work that may exist nowhere else" if precious else ""
    names = listed(dict.fromkeys(entry.feature for entry in doomed))
    action = f"delete {count(len(doomed), 'kept feature')} ({names}) for good{warning}"
    return Stakes(action, {"only": [entry.id for entry in doomed]}, moot=not doomed)


def _listing(entries: "list[Kept]") -> list[Line]:
    import time

    return columns(
        (
            Span(entry.feature, "bold"),
            Span(entry.id, "dim"),
            f"{age(time.time() - entry.closed)} ago",
            Span(listed(entry.holds), "warn") if entry.holds else Span("nothing unmerged", "dim"),
        )
        for entry in entries
    )
