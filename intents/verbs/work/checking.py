"""Before shipping: test, sync and compare."""

from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Cell, Line, Span, columns, done, failed
from ....base.errors import TessError
from ....base.offer import Offer
from ....base.text import count, dollars, listed, shorten, some
from ....base.user import User
from ....sessions.reserved import ALL
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session

if TYPE_CHECKING:
    from ....sessions.shipping.compare import Attempt
    from ....sessions.shipping.sync import Sync

MOST_FILES = 25


@verb(
    "test",
    "run a session's tests, and remember the result for its files as they are",
    Risk.CHANGE,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.TAKES_WORK | Trait.RUNS_CODE,
    reach=Reach.ALL,
    examples=(
        "run the tests for {session}",
        "test {session}",
        "do {session}'s tests pass",
        "run the test suite in {session}",
        "check whether the tests pass on {session}",
        "see if the tests pass in {session}",
    ),
)
def test(user: User, session: Session) -> Result[list[dict[str, Any]]]:
    from ....sessions.shipping import target, worker
    from ....sessions.testing import run

    what = target.named(session)
    if not (suites := [suite for suite in map(what.suite, what.worktrees()) if suite.command]):
        raise TessError(f"no test command was found for {session}; set TESS_TEST_CMD")
    data, said, logs, lines, to_send = [], [], [], list[Line](), False
    for suite in suites:
        outcome, log, steady = run.as_it_stands(user, suite)
        data.append({"repo": suite.tree.repo, "ok": not outcome.problem, **outcome._asdict(), "remembered": steady})
        said.append(outcome.spoken(suite.label, log) + " Its files changed while they ran." * (not steady))
        logs.append(log)
        if outcome.problem:
            lines += [
                failed(f"tests of {suite.label}: {outcome.summary}"),
                *(f"    {name}" for name in outcome.failing),
            ]
        else:
            lines.append(done(f"tests of {suite.label}", outcome.summary))
        lines += [] if steady else [Span("  its files changed while they ran, so this is not remembered", "warn")]
        to_send |= steady and bool(outcome.problem)
    offer = Offer("Send it the failures?", "forward", {"session": session, "what": "tests"})
    code = int(not all(each["ok"] for each in data))
    result = Result(data, lines, " ".join(said), code, session, offer=offer if to_send and worker.of(what) else None)
    return result._replace(in_full="\n".join([*said, *logs]) if any(logs) else "")


@verb(
    "sync",
    "bring the base into a session's branch, and hand any conflict to its agent",
    Risk.CHANGE,
    "shipping",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.EDITS,
    reach=Reach.ALL,
    examples=(
        "sync {session}",
        "bring {session} up to date with main",
        "pull the latest main into {session}",
        "update {session} from its base",
        "catch {session} up with master",
        "get the newest changes into {session}",
    ),
)
def sync(user: User, session: Session) -> "Result[Sync]":
    from ....sessions.shipping import sync as syncing
    from ....sessions.shipping import target

    what = target.named(session)
    outcome = syncing.sync(user, what)
    bases = listed(dict.fromkeys(each.base for each in outcome.repos))
    if files := [path for each in outcome.repos for path in each.conflicts]:
        step = (
            f"{outcome.handed_to} was asked to resolve that"
            if outcome.handed_to
            else f"resolve that in {what.feature.dir}"
        )
        said = f"{session} has a conflict in {count(len(files), 'file')}; {step}"
        spoken = f"{session} conflicts with {bases} in {some(files)}; {step}."
        return Result(outcome, [failed(said)], spoken, code=1, about=session)
    moved = any(each.moved for each in outcome.repos)
    said = f"{session} {'is now' if moved else 'was already'} up to date with {bases}."
    return Result(outcome, [] if moved else [said], said, about=session)


@verb(
    "compare",
    "the attempts of several agents at one task, side by side: files, tests and cost",
    Risk.READ,
    "shipping",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "compare the attempts",
        "which agent did it best",
        "compare {session} with the other attempts",
        "put the solutions side by side",
        "how does {session} compare to the others",
        "which attempt was cheapest and passes its tests",
    ),
)
def compare(
    user: User,
    session: Annotated[
        str | None, Arg("one of them; left out, the latest task that several got", "sessions", label="NAME")
    ] = None,
) -> "Result[list[Attempt]]":
    from ....sessions.shipping import compare as comparing

    group = comparing.rivals(None if session == ALL else session)
    attempts = comparing.attempts(group)
    paths = sorted({path for each in attempts for path in each.files})
    rows: list[list[Cell]] = [
        ["", *(Span(each.name, "bold") for each in attempts)],
        [Span("agent", "dim"), *(f"{each.agent}, {each.state}" for each in attempts)],
        [Span("tests", "dim"), *map(_tests, attempts)],
        [Span("cost", "dim"), *map(_cost, attempts)],
        [Span("files", "dim"), *(f"{len(each.files)}  {_lines(*each.files.values())}" for each in attempts)],
    ]
    for path in paths[:MOST_FILES]:
        touched = (_lines(each.files[path]) if path in each.files else "" for each in attempts)
        rows.append([f"  {shorten(path, 50)}", *touched])
    more = [Span(f"  and {count(len(paths) - MOST_FILES, 'more file')}", "dim")] * (len(paths) > MOST_FILES)
    untested = [Span("tess test NAME runs an attempt's tests", "dim")] * any(each.passed is None for each in attempts)
    spoken = " ".join(
        f"{each.name} changed {count(len(each.files), 'file')} for {_cost(each)}; tests: {_tests(each).text}."
        for each in attempts
    )
    return Result(attempts, [shorten(group[0].task, 100), *columns(rows), *more, *untested], spoken)


def _tests(attempt: "Attempt") -> Span:
    return (
        Span(shorten(attempt.tests, 40), "good" if attempt.passed else "bad")
        if attempt.tests
        else Span("not run", "dim")
    )


def _cost(attempt: "Attempt") -> str:
    return dollars(attempt.usd) + (f" and {attempt.unpriced_tokens:,} tokens" if attempt.unpriced_tokens else "")


def _lines(*files: tuple[int, int]) -> str:
    return f"+{sum(added for added, _ in files)} −{sum(removed for _, removed in files)}" if files else ""
