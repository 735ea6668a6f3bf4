"""Verbs as a client gets them: an MCP client, or the shell of a lead or of one of its workers."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ....sessions.reserved import SESSION_VARIABLE
from ...table import Risk, Trait, Verb

if TYPE_CHECKING:
    from ....sessions.rights.callers import Caller


def confined(verb: Verb) -> "Caller | None":
    """The caller, if the verb is run from inside a client's session and so has that session's rights."""
    reading = verb.risk is Risk.READ
    if verb.has(Trait.OPEN) or (reading and SESSION_VARIABLE not in os.environ):
        return None
    from ....sessions import rights

    if not rights.in_use():
        return None
    from ....sessions.rights import callers

    return callers.confined(thorough=not reading)


def check_remote(verb: Verb, slots: Mapping[str, Any]) -> None:
    """Another machine cannot tell an agent here from the user, so what is the user's alone is refused here."""
    from ....sessions.rights import callers, receipts

    if verb.has(Trait.USER_ONLY) or (
        verb.has(Trait.ANSWERS) and receipts.number_in(slots.get("session", "")) is not None
    ):
        callers.require_user(f"run {verb.command} there")
