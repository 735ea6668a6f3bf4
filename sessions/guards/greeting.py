"""Seeing that an agent's hooks run before it is given anything to do. Without them it would have no guards."""

from ...base.errors import TessError
from ..agents.base.agent import Agent
from ..store.records import Record

# For an agent that runs no hook until its first prompt. The hook stops this one before the model sees it.
KNOCK = "tess is checking that its hooks run. Use no tool, and reply with one word."
ANSWER = "tess's guards are on"


def check(agent: Agent) -> None:
    if cause := agent.hooks.turned_off():
        raise TessError(f"{agent.name}'s hooks are off, and tess guards a session through them: {cause}")


def is_awaited(agent: Agent, record: Record) -> bool:
    unanswered = ("", "start") if agent.hooks.needs_a_knock else ("",)
    return agent.hooks.hooked and not record.reported.turns and record.reported.event in unanswered
