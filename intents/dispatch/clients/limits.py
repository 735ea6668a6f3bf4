"""What a client may do to which sessions."""

import os

from ....base import settings
from ....base.errors import TessError
from ....base.text import listed, shorten
from ....sessions import agents
from ....sessions.launch import naming
from ....sessions.reserved import ALL, HERE
from ....sessions.rights import allowances, callers, identities, leases, receipts
from ....sessions.rights.identities import Identity
from ....sessions.spec import Spec
from ....sessions.store import records
from ....sessions.store.records import Record
from ....sessions.worktrees import feature
from ... import table
from ...policy import rules
from ...table import Risk, Trait
from ...table.step import Step, risk, target

MAX_SESSIONS = 20
_NEEDED = {Risk.READ: leases.READ, Risk.CHANGE: leases.STEER, Risk.APPROVAL: leases.STEER, Risk.HIGH: leases.FINISH}


def sessions_of(identity: Identity, step: Step) -> list[Record]:
    """The sessions that a step names. Raises unless the client has the right that the verb needs on each."""
    verb, name = table.verbs()[step.verb], target(step)
    if not verb.session_slot or not (name or verb.slots[verb.session_slot].required):
        return []
    if verb.has(Trait.LEASES) and risk(step) is Risk.HIGH:
        return _any_called(name or "")
    reach = callers.reach(identity)
    right = leases.READ if verb.has(Trait.LEASES) else _NEEDED[risk(step)]
    if name == ALL and verb.slots[verb.session_slot].arg.kind == "sessions":
        if needs_yes(identity, step, []):
            raise TessError(f"the user approves {verb.command} for one session at a time; name one")
        return [record for record in records.open_sessions() if right in reach.get(record.id, ())]
    found = records.answering_to(name or "")
    if not found or any(record.id not in reach for record in found):
        raise _out_of_reach(identity, name or "", list(reach))
    if lacking := next((record for record in found if right not in reach[record.id]), None):
        raise TessError(
            f"{identity.name}'s lease on {lacking.name} lacks the right to {right}; grant asks the user for it"
        )
    return found


def needs_yes(identity: Identity, step: Step, sessions: list[Record]) -> bool:
    if table.verbs()[step.verb].has(Trait.EDITS) and (identity.readonly or any(r.guards.readonly for r in sessions)):
        return True
    return rules.client_asks(step, auto=identity.auto, own=all(record.owner == identity.name for record in sessions))


def spawning(identity: Identity, step: Step) -> Step:
    """The spawn as the client's own, with its name settled. Raises if it asks for more than the client has."""
    slots = step.slots
    for flag in ("auto", "can_deploy"):
        if slots.get(flag) and not getattr(identity, flag):
            raise TessError(
                f"{identity.name} does not have --{flag.replace('_', '-')}, so it cannot give it to a session"
            )
    agent = agents.require(slots.get("agent", "").lower() or agents.default())
    if not agent.converses:
        raise TessError(f"a terminal runs commands unguarded, so {identity.name} cannot start one; name an agent")
    if "deploy" not in agent.abilities and not identity.can_deploy:
        raise TessError(
            f"tess cannot keep {agent.name} from deploying, which {identity.name} may not; name another agent"
        )
    own = identities.workers(identity)
    if sum(not record.stopped for record in own) >= (most := settings.number("MCP_SESSIONS", MAX_SESSIONS)):
        raise TessError(f"{identity.name} has {most:g} sessions, which is TESS_MCP_SESSIONS; end one first")
    _check_place(identity, step, own)
    allowances.check(identity, slots.get("budget"))
    wanted = Spec(task=slots.get("text", ""), repos=slots.get("repo") or ())
    name = slots.get("name") or naming.from_task(wanted, agent.name)
    given = {"name": name, "agent": agent.name, "owner": identity.name} | (
        {"readonly": True} if identity.readonly else {}
    )
    return step._replace(slots={**slots, **given})


def _check_place(identity: Identity, step: Step, own: list[Record]) -> None:
    """A new session gets a worktree of its own or joins a worker's. A name that is in use would join another's."""
    name, join = step.slots.get("name", ""), step.slots.get("join", "")
    if name == HERE:
        raise TessError(f"{identity.name} cannot start a session in the user's own folder; give it a name")
    if name:
        naming.check(name)
        if records.answering_to(name) or feature.taken(name) or receipts.number_in(name) is not None:
            raise TessError(f"the name {name} is taken; choose another, and use join to share a worker's worktree")
    if join and not any(record.name == join for record in own):
        raise TessError(f'{identity.name} can join only a session that it spawned, not "{shorten(join, 60)}"')
    if path := next((r for r in step.slots.get("repo") or () if os.sep in r or r in (".", "..", "~")), ""):
        raise TessError(
            f'{identity.name} names a repository as the user has listed it, not by the path "{shorten(path, 60)}"'
        )


def _any_called(name: str) -> list[Record]:
    if (record := records.find(name)) is None:
        raise TessError(f'no session "{shorten(name, 60)}"; the user has to give you its name')
    return [record]


def _out_of_reach(identity: Identity, name: str, reach: list[str]) -> TessError:
    """The same words whether or not there is such a session."""
    names = [record.name for record in records.open_sessions() if record.id in reach]
    has = f"it has {listed(names)}" if names else "it has none"
    return TessError(f'{identity.name} neither spawned nor holds a lease on a session "{shorten(name, 60)}"; {has}')
