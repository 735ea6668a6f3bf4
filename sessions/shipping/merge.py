"""`merge`: a local merge, made and tested away from the target, which then only has to fast-forward."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.display import Span, done
from ...base.errors import TessError
from ...base.text import listed
from ...base.user import OFFER, User
from ..system.git import layout, merging, refs, registry, work
from ..system.git.command import git
from ..testing import run
from ..worktrees import diff, project_hooks
from ..worktrees.feature import Worktree
from . import commit_text, committing, diff_lines, feedback, teardown, worker
from .catch_up import Conflict
from .target import Target
from .teardown import Teardown


@dataclass(frozen=True)
class Landing:
    """One repository's part of a merge."""

    repo: str
    branch: str
    into: str
    conflicts: list[str]
    commit: str = ""
    tests: str = ""


@dataclass(frozen=True)
class Merge:
    name: str
    repos: list[Landing]
    merged: bool = False
    handed_to: str = ""
    torn_down: Teardown | None = None


@dataclass(frozen=True)
class _Forecast:
    tree: Worktree
    branch: str
    into: str
    old: str
    """The target's tip."""
    head: str
    result: str
    conflicts: list[str]
    checkout: Path | None
    """Where the target is checked out."""

    def landing(self, commit: str = "", tests: str = "") -> Landing:
        return Landing(self.tree.repo, self.branch, self.into, self.conflicts, commit, tests)


class Wishes(NamedTuple):
    into: str = ""
    message: str = ""
    resolve: bool = False
    tear_down: bool = False


def plan(user: User, what: Target, into: str) -> Merge:
    worker.require_rest(what)
    return Merge(what.name, [each.landing() for each in _show(user, what, into)])


def stuck(user: User, what: Target, wishes: Wishes) -> Merge:
    """Deal with a conflict that `plan` found. Nothing is merged, even if it has gone since."""
    forecasts = _show(user, what, wishes.into)
    if not any(each.conflicts for each in forecasts):
        raise TessError(f"{what.name} has just changed; merge again")
    return _conflict(user, what, forecasts, wishes.resolve)


def merge(user: User, what: Target, wishes: Wishes) -> Merge:
    """No target moves until every repository has merged cleanly and passed its tests."""
    with teardown.finishing(user, what) as entry:
        worker.require_rest(what)
        shown = _show(user, what, wishes.into)
        if any(each.conflicts for each in shown):
            return _conflict(user, what, shown, wishes.resolve)
        entry.write("merge", name=what.name)
        for tree in what.worktrees():
            project_hooks.settle_trust(user, tree.source)
        for each in shown:
            _commit(user, what, each, wishes.message)
        with ExitStack() as turns:  # of two merges into one repository, the second builds on the first
            for source in sorted({each.tree.source for each in shown}):
                turns.enter_context(registry.held(source, "merge"))
            forecasts = [each for each in (_renewed(what, each) for each in shown) if _is_new(each)]
            if any(each.conflicts for each in forecasts):
                turns.close()
                return _conflict(user, what, forecasts, wishes.resolve)
            if not forecasts and not wishes.tear_down:
                raise TessError(f"{what.name} has no commit that {shown[0].into} lacks")
            for each in forecasts:
                if each not in shown:
                    _spare_the_target(each)
            landings = _land(user, what, forecasts)
        entry.clear()
        wanted = wishes.tear_down or _offer(user, f"Tear down {what.name} now? tess reopen brings it back.")
        return Merge(what.name, landings, bool(landings), "", teardown.run(user, entry, what) if wanted else None)


def _offer(user: User, question: str) -> bool:
    return user.interactive and user.confirm(question, OFFER)


def _show(user: User, what: Target, into: str) -> list[_Forecast]:
    forecasts = [_forecast(what, tree, into) for tree in what.worktrees()]
    wanted = [each for each in forecasts if _is_new(each) or diff.leftovers(each.tree.path).paths]
    if not wanted:
        raise TessError(f"{what.name} has nothing that {forecasts[0].into} lacks; tess done {what.name} tears it down")
    for each in wanted:
        user.show(*diff_lines.diff(what.label(each.tree), diff.of(each.tree)))
        _spare_the_target(each)
    return wanted


def _forecast(what: Target, tree: Worktree, into: str) -> _Forecast:
    branches = refs.branches(tree.source)
    base = branches.base(into) if into else branches.base_or_default(tree.base)
    if not base.local:
        raise TessError(f"{tree.repo} has no local branch {base.name}; run git branch {base.name} {base.upstream[:7]}")
    branch, head = committing.branch_of(what, tree, base.name), refs.commit_of(tree.path, "HEAD")
    result, conflicts = refs.merge_tree(tree.path, base.local, head)
    return _Forecast(tree, branch, base.name, base.local, head, result, conflicts, branches.checked_out.get(base.name))


def _renewed(what: Target, each: _Forecast) -> _Forecast:
    """A forecast reads the whole worktree, so it is made again only if either side has moved."""
    branches, path = refs.branches(each.tree.source), each.tree.path
    target = branches.local.get(each.into), branches.checked_out.get(each.into)
    own = refs.current(path), refs.commit_of(path, "HEAD")
    checkout = layout.at(path)
    same = (target, own) == ((each.old, each.checkout), (each.branch, each.head))
    return each if same and checkout and not checkout.unfinished else _forecast(what, each.tree, each.into)


def _is_new(each: _Forecast) -> bool:
    return not refs.merged(each.tree.path, each.head, each.old)


def _spare_the_target(each: _Forecast) -> None:
    """Uncommitted work in the target is fine, as long as the merge has no business with those files."""
    if not each.checkout:
        return
    checkout = layout.at(each.checkout)
    if checkout and checkout.top == checkout.common:
        step = f"run git config core.worktree FOLDER in {each.checkout}, then merge again"
        raise TessError(f"{each.into} is checked out in a folder that git has no note of; {step}")
    if not checkout or checkout.unfinished:
        state = f"in the middle of a {checkout.unfinished}" if checkout else "gone; run git worktree prune"
        raise TessError(f"{each.into} is checked out at {each.checkout}, which is {state}")
    status = work.status(each.checkout, ignored=True)
    incoming = {path for file in work.files(each.tree.path, each.old, each.result) for path in (file.path, file.was)}
    if both := sorted(incoming.intersection([*status.changed, *status.untracked, *status.ignored])):
        step = "commit or stash that, then merge again"
        raise TessError(f"the merge would overwrite uncommitted {committing.named(both)} in {each.checkout}; {step}")


def _commit(user: User, what: Target, each: _Forecast, message: str) -> None:
    def write(paths: list[str]) -> str:
        path = each.tree.path
        left = diff.leftovers(path)
        with work.including(path, left.new, left.withheld) as env:
            patch = work.patch(path, "HEAD", env=env)
        return commit_text.model_message(patch) or commit_text.plain_message(what, paths, not _is_new(each))

    committing.offer(user, what, each.tree, lambda paths: message or write(paths))


def _conflict(user: User, what: Target, forecasts: list[_Forecast], resolve: bool) -> Merge:
    conflicts = [
        Conflict(what.label(each.tree), each.tree, each.into, f"refs/heads/{each.into}", each.conflicts)
        for each in forecasts
        if each.conflicts
    ]
    user.show(*(Span(str(conflict), "warn") for conflict in conflicts))
    landings, agent = [each.landing() for each in forecasts], worker.of(what)
    if not (resolve or (agent and _offer(user, f"Ask {agent.name} to resolve that?"))):
        return Merge(what.name, landings)
    return Merge(what.name, landings, handed_to=feedback.send(what, list(map(feedback.of_conflict, conflicts))).session)


def _land(user: User, what: Target, forecasts: list[_Forecast]) -> list[Landing]:
    for each in forecasts:
        committing.refuse_copies(user, what, each.tree, each.head, each.old)
    commits = [_merged(each) for each in forecasts]
    pairs = list(zip(forecasts, commits, strict=True))
    landings = []
    for each, commit in pairs:
        run.require(user, suite := what.suite(each.tree), commit)
        landings.append(each.landing(commit, suite.command))
    for each in forecasts:
        project_hooks.run(user, "before_merge", each.tree.source, **what.hook_values(each.tree), target=each.into)
    for each in forecasts:
        now = _renewed(what, each)
        if (now.old, now.checkout) != (each.old, each.checkout):
            raise TessError(f"{each.into} of {each.tree.repo} moved while the tests ran; merge again")
        _spare_the_target(each)
    _move_targets(user, what, pairs)
    return landings


def _move_targets(user: User, what: Target, pairs: list[tuple[_Forecast, str]]) -> None:
    """A target that has moved is never moved back: its user may already have built on it."""
    repos = [each.tree.repo for each, _ in pairs]
    for at, (each, commit) in enumerate(pairs):
        try:
            _move_target(each, commit)
        except TessError as error:
            if not at:
                raise
            state = f"{what.name} is merged in {listed(repos[:at])} but not in {listed(repos[at:])}"
            raise TessError(f"{state}: {error}; tess merge {what.name} merges the rest") from None
        user.show(done(f"merge {what.label(each.tree)}", f"{each.into} is now at {commit[:7]}"))
        project_hooks.run(user, "after_merge", each.tree.source, **what.hook_values(each.tree), target=each.into)


def _move_target(each: _Forecast, commit: str) -> None:
    if each.checkout:
        merging.fast_forward(each.checkout, commit)
    else:
        git(each.tree.path, "update-ref", "-m", f"merge {each.branch}", f"refs/heads/{each.into}", commit, each.old)


def _merged(each: _Forecast) -> str:
    """The commit that the target should move to."""
    if refs.contains(each.tree.path, each.head, each.old):
        return each.head
    message = f"Merge branch '{each.branch}' into {each.into}"
    return merging.commit(each.tree.path, each.result, (each.old, each.head), message)
