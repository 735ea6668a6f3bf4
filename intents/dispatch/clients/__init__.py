"""Verbs as a client gets them: an MCP client, or the shell of an agent that tess started."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ....sessions.reserved import SESSION_VARIABLE
from ....sessions.system import brand
from ...table import Reach, Risk, Trait, Verb

if TYPE_CHECKING:
    from ....sessions.rights.callers import Caller


def confined(verb: Verb) -> "Caller | None":
    """The caller, if the verb is run from inside an agent's or a client's session and so has that session's rights."""
    may_change = verb.risk is not Risk.READ or verb.has(Trait.DELEGATES)
    harmless = is_for_agents(verb) and not may_change and not any(slot.arg.user_only for slot in verb.slots.values())
    if verb.has(Trait.OPEN) or (harmless and SESSION_VARIABLE not in os.environ and not brand.read()):
        return None
    from ....sessions.rights import callers

    return callers.confined(thorough=not harmless)


def is_for_agents(verb: Verb) -> bool:
    """A verb is the user's alone until it declares otherwise. One that only reads does so by being a client's tool."""
    return verb.has(Trait.FOR_AGENTS) or (verb.risk is Risk.READ and Reach.MCP in verb.reach)


def check_remote(verb: Verb, slots: Mapping[str, Any]) -> None:
    """Another machine cannot tell an agent here from the user, so what is the user's alone is refused here."""
    from ....sessions.rights import callers, receipts

    if verb.has(Trait.USER_ONLY) or (
        verb.has(Trait.ANSWERS) and receipts.number_in(slots.get("session", "")) is not None
    ):
        callers.require_user(f"run {verb.command} there")
