"""One call of a verb, and the one place that runs it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...base import settings
from ...base.errors import UsageError
from ...base.user import User
from .. import table
from ..dispatch import clients
from .result import Result

_ON_SESSIONS = ("sessions", "shipping", "worktrees")
_LEFT_ALONE = ("recover", "path")  # the one does it itself, and a shell reads the other's output


class Step(NamedTuple):
    """A verb's name and the slots that were given, without defaults."""

    verb: str
    slots: Mapping[str, Any]
    host: str | None = None

    def placed(self) -> "Step":
        """With a session written `fix@build` as the session fix on the host build. No name holds an @."""
        slot = table.verbs()[self.verb].session_slot
        name, at, host = (self.slots.get(slot) or "").partition("@")
        if at and self.host not in (None, host):
            raise UsageError(f"{name}@{host} is not on {self.host}; name one host")
        return Step(self.verb, {**self.slots, slot: name}, host) if at else self

    def run(self, user: User) -> Result[Any]:
        verb = table.verbs()[self.verb]
        if caller := clients.confined(verb):
            from ..dispatch.clients import calls

            return calls.from_shell(caller, self)
        step = self.placed()
        if step.host is not None or (verb.session_slot and settings.get("HOSTS")):
            from ..dispatch import all_hosts

            return all_hosts.run(user, step)
        return self.run_here(user)

    def run_here(self, user: User) -> Result[Any]:
        verb = table.verbs()[self.verb]
        if verb.group in _ON_SESSIONS and verb.name not in _LEFT_ALONE and not self.slots.get("dry_run"):
            _catch_up(user)
        return verb.handler(user, **self.slots)


def _catch_up(user: User) -> None:
    """Finish or undo whatever a killed tess left half done."""
    from ...sessions.store import journal

    if journal.pending():
        from ...sessions import recovery

        recovery.catch_up(user)
