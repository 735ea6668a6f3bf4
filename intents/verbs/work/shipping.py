"""Verbs for finished work: diff, ship, merge and done."""

from typing import TYPE_CHECKING, Annotated, TypeVar

from ....base.display import Span, failed, unstyled
from ....base.errors import TessError
from ....base.text import count, listed, some
from ....base.user import User
from ....sessions.reserved import ALL
from ...render import diffs as aloud
from ...render import shipments
from ...render.teardowns import torn_down
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun, Session, SessionOrAll

if TYPE_CHECKING:
    from collections.abc import Callable

    from ....sessions.shipping.merge import Merge
    from ....sessions.shipping.ship.command import Shipment
    from ....sessions.shipping.target import Target
    from ....sessions.shipping.teardown import Teardown
    from ....sessions.worktrees.diff import Diff

T = TypeVar("T")
ThenDone = Annotated[bool, Arg("then tear the session down, as done does")]
Message = Annotated[str, Arg("the message for a commit of what is left over", "title")]


@verb(
    "diff",
    "show what a session changed, committed or not",
    Risk.READ,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE,
    reach=Reach.ALL,
    examples=(
        "what did {session} change",
        "show me the diff for {session}",
        "let me see the changes in {session}",
        "pull up {session}'s edits",
        "what did {session} change in its last turn = diff {session} --turn",
        "show me just the last turn of {session} = diff {session} --turn",
    ),
)
def diff(
    user: User,
    session: SessionOrAll,
    *,
    full: Annotated[bool, Arg("show the whole patch; without it, a terminal gets its first 200 lines")] = False,
    turn: Annotated[bool, Arg("only what its last turn changed")] = False,
) -> "Result[list[Diff]]":
    from ....sessions.shipping import catch_up, diff_lines, target
    from ....sessions.worktrees import changes
    from ....sessions.worktrees import diff as diffs

    patch = full or (user.interactive and session != ALL)  # a person who asks for the diff wants to read it
    if turn:
        return _last_turn(session, full, patch)
    targets = [what for what in target.several(session) if session != ALL or what.feature.worktrees]
    found = [
        (what.label(tree), diffs.of(tree, patch=patch, since=catch_up.merged_until(tree)))
        for what in targets
        for tree in what.worktrees()
    ]
    for folder in {record.dir for what in targets for record in what.sessions}:
        changes.expire(folder)
    screen = [line for label, each in found for line in diff_lines.diff(label, each, full)]
    notes = (catch_up.borrowed_note(what.label(tree), tree) for what in targets for tree in what.worktrees())
    screen += [Span(note, "warn") for note in notes if note]
    data = [each for _, each in found]
    said = [f"{label} has changed {aloud.spoken([each])}." for label, each in found if each.files]
    spoken = " ".join(said) or f"{'The sessions have' if session == ALL else f'{session} has'} changed nothing."
    return Result(data, screen, spoken, about=None if session == ALL else session, in_full=aloud.in_full(data))


def _last_turn(session: str, full: bool, patch: bool) -> "Result[list[Diff]]":
    from ....sessions.shipping import diff_lines
    from ....sessions.store import records
    from ....sessions.turns import history

    if session == ALL:
        raise TessError("--turn is for one session; name it")
    name, found = (record := records.get(session)).name, history.diffs(record, patch)
    said = f"{name}'s last turn changed {aloud.spoken(found) if any(each.files for each in found) else 'no file'}."
    screen = [
        line for each in found for line in diff_lines.diff(f"{name}/{each.repo}" if found[1:] else name, each, full)
    ]
    return Result(found, screen or [said], said, about=name, in_full=aloud.in_full(found))


@verb(
    "ship",
    "test a session's work, push it and open a pull request",
    Risk.HIGH,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.TAKES_WORK | Trait.ALWAYS_ASKS,
    reach=Reach.ALL,
    examples=(
        "ship {session}",
        "open a pull request for {session}",
        "push {session} and make a PR",
        "put {session} up for review",
        "send {session}'s work to GitHub",
        "{session} looks good, ship it",
        "ship {session} and ask {reviewer} to review",
        "open a pull request for {session} titled {title}",
    ),
)
def ship(
    user: User,
    session: SessionOrAll,
    *,
    merge: Annotated[bool, Arg("then merge the pull request, once its checks have passed")] = False,
    done: ThenDone = False,
    follow: Annotated[
        bool, Arg("have the agent mend failed checks and answer reviews, for up to three rounds")
    ] = False,
    draft: Annotated[bool, Arg("open it as a draft")] = False,
    ready: Annotated[bool, Arg("mark a draft ready for review")] = False,
    reviewer: Annotated[list[str] | None, Arg("ask these people or ORG/TEAMs to review", label="A,B")] = None,
    title: Annotated[str, Arg("the pull request's title", "title")] = "",
    message: Message = "",
    only: Annotated[list[str] | None, Arg("of all, those that its dry run showed", hidden=True)] = None,
    dry_run: DryRun = False,
) -> "Result[Shipment | list[Shipment | None] | None]":
    from ....sessions.shipping import target, worker
    from ....sessions.shipping.ship import command
    from ....sessions.shipping.ship.shipments import Wishes

    wishes = Wishes(merge, done, follow, draft, ready, reviewer or [], title.strip(), message.strip())

    def one(what: "Target") -> "Result[Shipment | None]":
        if dry_run:
            plan = command.plan(user, what, wishes)
            would = shipments.planned(plan, wishes)
            return Result(plan, would, f"Nothing was shipped. {'. '.join(map(unstyled, would))}.", about=what.name)
        return shipments.shipped(command.ship(user, what, wishes))

    left_out: list[str] = []

    def takes(what: "Target") -> bool:
        if not command.has_work(what):
            return False
        if reason := worker.busy(what) or (only and what.name not in only and "it was not ready when you were asked"):
            user.show(Span(f"leaving out {what.name}: {reason}", "warn"))
            left_out.append(what.name)
        return not reason

    try:
        result = _for_each(user, session, one, takes)
    except target.TornDown as gone:
        if gone.with_work or not done:
            raise
        return Result(None, [str(gone)], f"{session} is already torn down.", stakes=Stakes(moot=True))
    if left_out:
        result = result._replace(spoken=f"{result.spoken} Left out {listed(left_out)}.", code=int(not dry_run))
    names = [each.name for each in result.data if each] if isinstance(result.data, list) else []
    action = f"ship {listed(names) if names else session} ({listed(wishes.steps)})"
    return result._replace(stakes=Stakes(action, {"only": names} if names else {}))


@verb(
    "merge",
    "merge a session's branch locally, without a pull request",
    Risk.HIGH,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.TAKES_WORK | Trait.ALWAYS_ASKS,
    reach=Reach.ALL,
    examples=(
        "merge {session} locally",
        "do a local merge of {session}",
        "merge {session} without a pull request",
        "fold {session} into {into} on this machine",
        "bring {session} into my local branch, no PR",
    ),
)
def merge(
    user: User,
    session: Session,
    *,
    into: Annotated[str, Arg("the branch to merge into, if not its base", label="BRANCH")] = "",
    resolve: Annotated[bool, Arg("hand a conflict to the session's agent")] = False,
    done: ThenDone = False,
    message: Message = "",
    stuck: Annotated[bool, Arg("its dry run found a conflict, so merge nothing", hidden=True)] = False,
    dry_run: DryRun = False,
) -> "Result[Merge]":
    from ....sessions.shipping import merge as merging
    from ....sessions.shipping import target

    what, wishes = target.named(session), merging.Wishes(into, message.strip(), resolve, done)
    outcome = (
        merging.plan(user, what, into) if dry_run else (merging.stuck if stuck else merging.merge)(user, what, wishes)
    )
    targets = listed(dict.fromkeys(landing.into for landing in outcome.repos))
    if conflicts := [path for landing in outcome.repos for path in landing.conflicts]:
        step = (
            f"{outcome.handed_to} was asked to resolve it" if outcome.handed_to else "--resolve hands it to the agent"
        )
        said = (
            f"{session} conflicts with {targets} in {listed(conflicts) if dry_run else count(len(conflicts), 'file')}"
        )
        lines, stakes = [failed(f"{said}, so nothing was merged; {step}")], Stakes(pins={"stuck": True}, moot=True)
        handed = f" {step}." * bool(outcome.handed_to)
        spoken = f"{session} conflicts with {targets} in {some(conflicts)}, so nothing was merged.{handed}"
        return Result(outcome, lines, spoken, code=1, about=session, stakes=stakes)
    if dry_run:
        said = f"The commits of {session} would merge into {targets} without a conflict."
        stakes = Stakes(f"merge {session} into {targets}{', then tear it down' * done}")
        return Result(outcome, [said], said, about=session, stakes=stakes)
    hint = Span(f"  tess done {session} tears it down", "dim")
    said = f"{session} is merged into {targets}." if outcome.merged else f"{session} had nothing to merge."
    return Result(outcome, torn_down(outcome.torn_down) if outcome.torn_down else [hint], said, about=session)


@verb(
    "done",
    "tear a session down: agent, pane and worktree; reopen brings it back",
    Risk.HIGH,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.TAKES_WORK | Trait.ALWAYS_ASKS,
    reach=Reach.ALL,
    examples=(
        "I'm done with {session}",
        "tear down {session}",
        "clean up {session}",
        "close {session} and remove its worktree",
        "we're finished with {session}, get rid of it",
        "wrap up {session}",
    ),
)
def done(
    user: User, session: SessionOrAll, *, dry_run: DryRun = False
) -> "Result[Teardown | list[Teardown | None] | None]":
    from ....sessions.shipping import target

    try:
        return _for_each(user, session, lambda what: tear_down(user, what, dry_run))
    except target.TornDown as gone:
        return Result(None, [str(gone)], f"{session} is already torn down.", stakes=Stakes(moot=True))


def tear_down(user: User, what: "Target", dry_run: bool) -> "Result[Teardown | None]":
    from ....sessions.shipping import teardown
    from ....sessions.shipping.ship.shipments import active

    if dry_run:
        steps = teardown.steps(planned := teardown.plan(what))
        if planned.removed and any(rest.path.is_relative_to(planned.removed) for rest in active()):
            user.show(Span(f"{what.name} is still being shipped, and tess would not carry that on", "warn"))
        return Result(planned, [f"would {steps}"], f"Nothing was torn down. That would {steps}.", about=what.name)
    with teardown.finishing(user, what) as entry:
        outcome = teardown.run(user, entry, what)
    spoken = f"{what.name} is torn down{', and its work is kept' if outcome.holds else ''}."
    return Result(outcome, torn_down(outcome), spoken, about=what.name)


def _for_each(
    user: User, name: str, act: "Callable[[Target], Result[T]]", wanted: "Callable[[Target], bool]" = bool
) -> "Result[T | list[T]]":
    """One target's own result. With `all`, each is shown as it ends, and the first failure stops the rest."""
    from ....sessions.shipping import target

    targets = target.several(name)
    if name != ALL:
        return act(targets[0])
    results = []
    for what in filter(wanted, targets):
        results.append(act(what))
        user.show(*results[-1].screen)
    if not results:
        raise TessError("no session has anything ready to ship")
    spoken = " ".join(dict.fromkeys(result.spoken for result in results))
    return Result([result.data for result in results], [], spoken, code=max(result.code for result in results))
