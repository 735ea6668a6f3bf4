"""Running a step: with whose rights, and on which machine. Every way in reaches a verb through `run`."""

from typing import TYPE_CHECKING, Any

from ...base import settings
from ...base.user import User
from ...sessions.system import service
from .. import table
from ..table.result import Result
from ..table.step import Step, placed
from . import clients, local

if TYPE_CHECKING:
    from ...sessions.rights.callers import Caller


def run(user: User, step: Step, *, client: "Caller | None" = None, here: bool = False) -> Result[Any]:
    """`client` is who asks, when that came over MCP. `here` keeps a step that another host sent from travelling on."""
    service.revive()
    verb = table.verbs()[step.verb]
    if caller := client or clients.confined(verb):
        from .clients import calls

        return calls.run(caller, step) if client else calls.from_shell(caller, step)
    step = placed(step)
    if not here and (step.host is not None or (verb.session_slot and settings.get("HOSTS"))):
        from . import all_hosts

        return all_hosts.run(user, step)
    return local.run(user, step)
