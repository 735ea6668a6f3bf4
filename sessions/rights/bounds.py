"""What an agent that tess started may do to other sessions: nothing that takes it past its own guards."""

from dataclasses import replace
from pathlib import Path

from ...base.errors import TessError
from ...base.text import dollars
from .. import agents
from ..guards import budgets
from ..reserved import HERE
from ..spec import Spec
from ..store import lineage, records
from ..store.records import Record
from ..system.git import refs
from ..worktrees import create, feature, project_hooks, repos
from . import identities, origins

MAX_DESCENDANTS = 20


def inherited(parent: Record, spec: Spec) -> Spec:
    """The spec under its parent's guards. Raises if it asks for more than the parent has."""
    agent, guards = agents.require(spec.agent), parent.guards
    if not agent.converses:
        raise TessError(f"a terminal runs commands unguarded, so {parent.name} cannot start one; name an agent")
    if spec.owner:
        raise TessError(f"{parent.name} cannot start a session for a client; leave out --owner")
    if spec.auto and not guards.auto:
        raise TessError(f"{parent.name} does not have --auto, so it cannot give it to a session")
    if spec.can_deploy and guards.deploy_deny:
        raise TessError(f"{parent.name} does not have --can-deploy, so it cannot give it to a session")
    if spec.browser and guards.readonly and not origins.has_browser(parent):
        raise TessError(f"{parent.name} is read-only and has no --browser, so it cannot give it to a session")
    if _kept_from_deploying(parent) and "deploy" not in agent.abilities:
        raise TessError(f"tess cannot keep {agent.name} from deploying, which {parent.name} may not; name another")
    if _is_confined(parent) and not agent.confinement.way:
        raise TessError(f"tess cannot keep {agent.name} in a worktree, as it does {parent.name}; name another")
    if over := budgets.over_budget(parent):
        raise TessError(f"{parent.name} cannot start a session: {over}")
    left = budgets.left(parent)
    if left is not None and not spec.parent and (spec.budget or 0) > left:
        raise TessError(f"{parent.name} has only {dollars(left)} left, and cannot give {dollars(spec.budget or 0)}")
    budget = left if spec.budget is None else spec.budget
    readonly = spec.readonly or bool(guards.readonly)
    # Without --auto it would have no sandbox, and could write wherever the user's settings for its agent allow.
    auto = spec.auto or (_is_confined(parent) and not readonly)
    return replace(spec, auto=auto, readonly=readonly, budget=budget)


def check_room(parent: Record, spec: Spec, also_starting: int) -> None:
    """A session that may write gets a new worktree, or one that its parent's family already has."""
    family = [parent, *lineage.descendants(parent)]
    ids = {kin.id for kin in family}
    if lineage.running_beside(parent) + also_starting >= MAX_DESCENDANTS:
        raise TessError(f"agents have {MAX_DESCENDANTS} sessions running under one of the user's; end one first")
    if any(other.name == spec.name and other.id not in ids for other in records.answering_to(spec.name)):
        raise TessError(f"the name {spec.name} is taken; choose another")
    if spec.feature == HERE:
        own = any((spec.cwd or Path.cwd()).resolve().is_relative_to(Path(kin.dir).resolve()) for kin in family)
    else:
        own = not feature.taken(spec.feature) or any(spec.feature == kin.feature for kin in family)
    if not (own or spec.readonly):
        place = "that folder" if spec.feature == HERE else spec.feature
        raise TessError(f"{place} is not {parent.name}'s to change; choose a new name, or pass --readonly")
    if _is_confined(parent) and (strange := _strange_repository(parent, spec)):
        raise TessError(f"{parent.name} has --auto, so it cannot be the first to start a session in {strange}")
    if _is_confined(parent) and spec.feature != HERE and (branch := _chosen_for_hook(spec)):
        raise TessError(
            f"{parent.name} has --auto, and the hook after_worktree_create would run on {branch} outside its sandbox; "
            "start from the main branch, under a new name"
        )


def advantage(other: Record, record: Record) -> str:
    """What `other` may do that `record` may not, and so must not be asked for. It completes "it …"."""
    theirs, ours = other.guards, record.guards
    if other.id == record.id:
        return ""
    if not agents.get(other.agent).converses:
        return "is a terminal"
    if identities.is_lead(other):
        return "leads other sessions"
    if origins.leased(other).keys() - origins.leased(record).keys():
        return "holds a lease for its browser"
    if ours.readonly and not theirs.readonly:
        return "is not read-only"
    if theirs.auto and not ours.auto:
        return "has --auto"
    if not (theirs.readonly or other.feature or Path(other.dir).is_relative_to(record.dir)):
        return "works in a folder of the user's"
    fewer_rules = not set(ours.deploy_deny.splitlines()) <= set(theirs.deploy_deny.splitlines())
    if fewer_rules or (_kept_from_deploying(record) and not _kept_from_deploying(other)):
        return "may deploy"
    if (payers := lineage.payers(record)) and payers[0].id not in {payer.id for payer in lineage.payers(other)}:
        return f"does not draw on {payers[0].name}'s budget"
    if _is_confined(record) and not (theirs.readonly or _is_confined(other)):
        return "is not kept in its worktree"
    return ""


def _kept_from_deploying(record: Record) -> bool:
    return bool(record.guards.deploy_deny) and "deploy" in agents.get(record.agent).abilities


def _is_confined(record: Record) -> bool:
    return bool(record.guards.auto and agents.get(record.agent).confinement.way)


def _strange_repository(parent: Record, spec: Spec) -> Path | None:
    """One that the user never gave to tess. Git would run what its settings name, outside any sandbox."""
    cwd = (spec.cwd or Path.cwd()).resolve()
    named = [source.path for source in repos.choose(spec.repos, cwd) if not source.url] if spec.repos else None
    known = {Path(parent.project), repos.project_of(Path(parent.dir)), *repos.known()}
    return next((path for path in ([repos.project_of(cwd)] if named is None else named) if path not in known), None)


def _chosen_for_hook(spec: Spec) -> str:
    """A branch other than the main one, whose files the user's hook would get in a new worktree."""
    for tree in create.plan(spec.feature, spec.repos, spec.base, spec.cwd or Path.cwd()).worktrees:
        if tree.path.exists() or not tree.source.exists():
            continue
        if project_hooks.exists("after_worktree_create", tree.source):
            branches = refs.branches(tree.source)
            if tree.branch in branches.local or tree.branch in branches.upstream:
                return tree.branch
            if spec.base and tree.base != branches.base().name:
                return tree.base
    return ""
