"""Verbs for features and their worktrees."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ....base.display import Span, columns, done
from ....base.errors import TessError, UsageError, unknown
from ....base.offer import Offer
from ....base.text import count, listed
from ....base.user import User
from ....sessions.reserved import ALL
from ...table import Reach, Risk, Trait, command_line, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun, Only

if TYPE_CHECKING:
    from ....sessions.shipping.teardown import Teardown
    from ....sessions.worktrees.feature import Feature
    from ....sessions.worktrees.listing import Inspected, Listed
    from ....sessions.worktrees.prune import Branch

FeatureName = Annotated[str, Arg("a feature or one of its sessions", "session", label="NAME")]
NO_FEATURES = "There are no features; tess new NAME makes one."


@verb(
    "new",
    "make a feature: a worktree in each repo, with no agent",
    Risk.CHANGE,
    "worktrees",
    traits=Trait.RECOVERS_FIRST,
    examples=(
        "make a worktree called {name}",
        "create a feature named {name} with no agent",
        "set up an empty worktree {name} in the {repo} repo",
        "give me a fresh checkout called {name}",
        "branch {name} off {base} in its own worktree",
    ),
)
def new(
    user: User,
    name: Annotated[str, Arg("the feature, and its branch; REPO NAME picks a repo", label="[REPO] NAME")],
    after_repo: Annotated[str, Arg("the name, when a repo came first", hidden=True)] = "",
    *,
    repo: Annotated[list[str] | None, Arg("repos, by name or path, with commas", "repo")] = None,
    all_: Annotated[bool, Arg("every repo in TESS_REPOS_ALL")] = False,
    base: Annotated[str, Arg("the branch to start from", label="BRANCH")] = "",
    dry_run: DryRun = False,
) -> "Result[Feature]":
    from ....sessions.worktrees import create, repos

    wanted = [*(name.split(",") if after_repo else ()), *(repo or ()), *(repos.everything() if all_ else ())]
    name = after_repo or name
    if name.lower() == ALL or command_line.is_always_ours(name):
        raise UsageError(f'"{name}" is a word that tess uses; choose another name')
    if dry_run:
        planned = create.plan(name, wanted, base, Path.cwd())
        return Result(planned, [f"would have {tree.path}" for tree in planned.worktrees], "Nothing was made.")
    feature, made = create.ensure(user, name, wanted, base, Path.cwd())
    if not made:
        return Result(feature, [f"{name} is already at {feature.dir}"], f"{name} is already there.", about=name)
    rows = [(str(t.path), Span(f"from {t.base}, port {t.port}", "dim")) for t in feature.worktrees if t.path in made]
    return Result(feature, [done(f"new {name}"), *columns(rows, "  ")], f"{name} is ready.", about=name)


@verb(
    "ls",
    "list the features",
    Risk.READ,
    "worktrees",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST | Trait.WARM,
    examples=(
        "list my features",
        "which features do I have",
        "what feature folders are there",
        "show the features, with or without an agent",
        "name every feature",
    ),
)
def ls(user: User) -> "Result[list[Listed]]":
    from ....sessions.worktrees import listing

    found = listing.listing()
    rows = [(Span(each.name, "bold"), " ".join(each.repos), Span(listed(each.sessions), "accent")) for each in found]
    spoken = f"{count(len(found), 'feature')}: {listed(each.name for each in found)}." if found else NO_FEATURES
    return Result(found, columns(rows) or [NO_FEATURES], spoken)


@verb(
    "wt",
    "list the worktrees, with their branches and uncommitted work",
    Risk.READ,
    "worktrees",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE,
    reach=Reach.ALL,
    examples=(
        "list the worktrees",
        "show each worktree and its branch",
        "which port does {session} have",
    ),
)
def wt(
    user: User, session: Annotated[str, Arg("only this feature", "session", label="NAME")] = ""
) -> "Result[list[Inspected]]":
    from ....sessions.worktrees import feature, listing

    found = listing.inspect([_feature(session)] if session else feature.everything())
    rows = [
        (
            Span(each.feature, "bold"),
            each.repo,
            Span(each.branch, "accent"),
            Span(f"port {each.port}", "dim"),
            ", ".join(f"{n} {word}" for n, word in ((each.ahead, "ahead"), (each.behind, "behind")) if n),
            Span(f"{each.uncommitted} uncommitted", "warn") if each.uncommitted else "" if each.trouble else "clean",
            Span(each.trouble, "bad"),
        )
        for each in found
    ]
    dirty = list(dict.fromkeys(each.feature for each in found if each.uncommitted))
    said = [f"{count(len(found), 'worktree')}. Uncommitted work is in {listed(dirty) or 'none'}."]
    said += [f"{each.feature} is on the branch {each.branch}, with port {each.port}." for each in found if session]
    said += [f"{each.feature}: {each.trouble}." for each in found if each.trouble]
    return Result(found, columns(rows) or [NO_FEATURES], " ".join(said))


@verb(
    "path",
    "print a feature's folder",
    Risk.READ,
    "worktrees",
    traits=Trait.TAKES_FEATURE,
    reach=Reach.ALL,
    examples=(
        "where is the folder of {session}",
        "print the path to {session}",
        "which directory does {session} work in",
        "where is the {repo} checkout of {session}",
        "where on disk is {session}",
    ),
)
def path(user: User, session: FeatureName, repo: Annotated[str, Arg("one of its repos", "repo")] = "") -> Result[str]:
    from ....sessions.shipping import target

    feature = target.named(session).feature
    folders = {tree.repo: tree.path for tree in feature.worktrees}
    if repo and repo not in folders:
        raise unknown(f"repo in {session} called", repo, folders, f"it has {listed(folders) or 'none'}")
    folder = str(folders[repo] if repo else feature.dir)
    return Result(folder, [folder], f"The folder of {session} is on the screen.", about=session)


@verb(
    "env",
    "copy the env files and other local files into a feature again",
    Risk.CHANGE,
    "worktrees",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE,
    examples=(
        "copy the env files into {session} again",
        "refresh the dot env of {session}",
        "sync my env files to {session}",
        "{session} is missing its env file",
        "update the environment files in {session}",
    ),
)
def env(user: User, session: FeatureName) -> Result[list[str]]:
    from ....sessions.shipping import target
    from ....sessions.worktrees import env_files

    copied = [
        str(tree.path / file)
        for tree in target.whole(_feature(session)).worktrees()
        for file in env_files.copy_again(user, tree)
    ]
    said = f"Copied {count(len(copied), 'env file')}." if copied else "No env file was copied."
    return Result(copied, [done("env", file) for file in copied] or [said], said, about=session)


@verb(
    "deps",
    "install a feature's dependencies from its lock files, or wait for the install that is under way",
    Risk.CHANGE,
    "worktrees",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.USER_ONLY,
    examples=(
        "install the dependencies of {session}",
        "reinstall the packages in the worktree of {session}",
        "retry the failed install of {session}",
        "{session} is missing its node modules",
        "set up the dependencies for {session}",
    ),
)
def deps(user: User, session: FeatureName) -> Result[list[str]]:
    from ....sessions.shipping import target
    from ....sessions.worktrees.setup import installs

    trees = target.whole(_feature(session)).worktrees()
    ran = [str(step) for tree in trees for step in installs.run_now(user, tree)]
    if not ran:
        raise TessError(f"{session} has no lock file that tess knows; set TESS_INSTALL_CMD to what installs it")
    return Result(ran, [done(f"deps {session}", listed(ran))], f"{session} has its dependencies.", about=session)


@verb(
    "rm",
    "remove a feature and end its sessions; reopen brings it back",
    Risk.HIGH,
    "worktrees",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.ALWAYS_ASKS,
    examples=(
        "remove the feature {session}",
        "delete the {session} feature with all its sessions",
        "remove every worktree of {session}",
        "take the feature {session} off my disk",
        "drop the whole {session} feature",
    ),
)
def rm(user: User, session: FeatureName, *, dry_run: DryRun = False) -> "Result[Teardown | None]":
    from ....sessions.shipping import target
    from .shipping import tear_down

    return tear_down(user, target.whole(_feature(session)), dry_run)


@verb(
    "branches",
    "offer to delete the local branches that are merged",
    Risk.HIGH,
    "worktrees",
    traits=Trait.RECOVERS_FIRST | Trait.ALWAYS_ASKS | Trait.FINDS_TARGETS,
    examples=(
        "delete the merged branches",
        "tidy up my old branches",
        "which branches are already merged = branches --dry-run",
        "prune branches that have landed",
        "get rid of branches that main already has",
    ),
)
def branches(user: User, *, dry_run: DryRun = False, only: Only = None) -> "Result[list[Branch]]":
    from ....sessions.worktrees import prune

    keyed = {f"{each.repo}:{each.name}:{each.commit}": each for each in prune.merged_branches(Path.cwd())}
    found = [each for key, each in keyed.items() if only is None or key in only]
    lines = columns((each.repo.name, Span(each.name, "accent"), Span(each.commit[:7], "dim")) for each in found)
    amount = f"{len(found)} merged {'branch' if len(found) == 1 else 'branches'}"
    held = _merged_sessions()
    in_use = [f"{name} is merged, but its session still holds the branch." for name in held]
    offer = Offer(f"Tear down {held[0]}?", "done", {"session": held[0]}) if held and not dry_run else None
    if dry_run or not found:
        stakes = Stakes(f"delete {amount} ({listed(each.name for each in found)})", {"only": list(keyed)}, not found)
        said = " ".join([f"Found {amount} to delete.", *in_use])
        screen = [*lines, *in_use] or ["No merged branch is left, unless a worktree uses it."]
        return Result(found, screen, said, offer=offer, stakes=stakes)
    for each in found:
        prune.delete(each)
    screen = [done(f"deleted {amount}", listed(each.name for each in found)), *in_use]
    return Result(found, screen, " ".join([f"Deleted {amount}.", *in_use]), offer=offer)


def _merged_sessions() -> list[str]:
    from ....sessions.fleet import snapshot

    return [row.name for row in snapshot.take() if row.pr and row.pr.state == "merged"]


def _feature(name: str) -> "Feature":
    from ....sessions.shipping import target
    from ....sessions.worktrees import feature

    found = feature.find(name) if feature.is_name(name) else None
    if (found := found or target.named(name).feature).name:
        return found
    raise TessError(f"{name} works in {found.dir}, which tess did not make; tess done {name} ends the session")
