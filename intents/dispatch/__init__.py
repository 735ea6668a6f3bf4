"""Running a step: with whose rights, and on which machine. Every way in reaches a verb through `run`."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ...base import settings
from ...base.offer import Offer
from ...base.user import OFFER, User
from ...sessions.system import service
from .. import table
from ..plan.yes import Given, Yes
from ..policy import rules
from ..table.result import Result
from ..table.step import Step, offered, placed
from . import clients, local

if TYPE_CHECKING:
    from ...sessions.rights.callers import Caller


def run(
    user: User, step: Step, yes: Yes | None = None, *, client: "Caller | None" = None, here: bool = False
) -> Result[Any]:
    """Run a step, or refuse it if it needs a yes and `yes` is not for exactly that step.

    `client` is who asks, when that came over MCP. `here` keeps a step that another host sent from travelling on.
    """
    service.revive()
    verb = table.verbs()[step.verb]
    if caller := client or clients.confined(verb):
        from .clients import agent_calls, calls

        if caller.agent:
            return agent_calls.run(user, caller.agent, step)
        return calls.run(caller, step) if client else calls.from_shell(caller, step)
    step = placed(step)
    if not here and (step.host is not None or (verb.session_slot and settings.get("HOSTS"))):
        from . import all_hosts

        return all_hosts.run(user, step, yes)
    return local.run(user, step, yes)


def command(user: User, step: Step, flags: frozenset[str] = frozenset(), *, here: bool = False) -> Result[Any]:
    """Run an exact command. Typing it is its yes, unless it always asks; `flags` may then answer."""
    step = placed(step)
    if not rules.needs_yes(step):
        return run(user, step, here=here)
    if "--yes" in flags or step.host or not rules.always_asks(step):
        return run(user, step, Yes(step, Given.BY_FLAG if "--yes" in flags else Given.BY_ORDER), here=here)
    return _ask_first(user, step, None, here)


def picked(user: User, step: Step, sessions: Sequence[str] | None = None) -> Result[Any]:
    """Run the step of a key or a button, after a question if it needs one. `sessions` are the ids that were shown."""
    step = placed(step)
    if rules.asks_when_picked(step):
        return _ask_first(user, step, sessions, False)
    return run(user, step, Yes(step, Given.BY_ORDER, sessions))


def offer(user: User, proposed: Offer) -> Result[Any] | None:
    """Put an offer to the user and wait. None if they decline."""
    from ..policy import wording

    step = offered(proposed)
    yes = Yes(step, Given.BY_REPLY, None if step.host else rules.sessions_of(step))
    user.show(wording.echo(step))
    if not user.confirm(proposed.question, OFFER):
        return None
    return command(user, step) if rules.finds_targets(step) else run(user, step, yes)


def _ask_first(user: User, step: Step, sessions: Sequence[str] | None, here: bool) -> Result[Any]:
    if clients.confined(table.verbs()[step.verb]):  # an agent's yes counts for nothing, so it is not asked for one
        return run(user, step, here=here)
    from . import asking

    return asking.ask_and_run(user, step, sessions, partial(run, here=here))
