"""A verb as an MCP tool, and its result as that tool's result."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from mcp import types

from ...base.display import unstyled
from ...base.text import printable
from ...intents.dispatch.clients import calls, offer
from ...intents.policy import rules
from ...intents.table import Risk, Verb
from ...intents.table.result import Result
from ...intents.table.slots import Slot
from ...intents.table.step import Step
from ...sessions import agents

MAX_RESULT_CHARACTERS = 200_000
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array"}
_ASKS = "This only asks the user: the outcome is pending, and tess does it when they say yes."


def tool(verb: Verb) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=verb.risk is Risk.READ, destructive_hint=verb.risk is Risk.HIGH)
    takes = schema(offer.slots(verb))
    return types.Tool(name=verb.name, description=_description(verb), input_schema=takes, annotations=hints)


def schema(slots: Mapping[str, Slot]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: _schema(slot) for name, slot in slots.items()},
        "required": [name for name, slot in slots.items() if slot.required],
        "additionalProperties": False,
    }


def result(given: Result[Any]) -> types.CallToolResult:
    """A call that only asked the user counts as an error, so that nobody takes it for done."""
    receipt = given.receipt
    outcome = receipt.state if receipt else "failed" if given.code == 1 else "done"
    content: dict[str, Any] = {"outcome": outcome, "summary": printable(given.spoken)}
    content |= ({"receipt": receipt.id} if receipt else {}) | ({"exit_status": given.code} if given.code else {})
    if len(data := given.json()) <= MAX_RESULT_CHARACTERS:
        content["result"] = with_texts(json.loads(data), printable)  # the client shows them on a terminal of its own
    else:
        screen = "\n".join(map(unstyled, given.screen))
        content |= {"cut_short": True, "start": printable(screen[:MAX_RESULT_CHARACTERS])}
    return plain(content)


def failure(message: str) -> types.CallToolResult:
    return plain({"outcome": "refused", "summary": printable(message)})


def plain(content: dict[str, Any]) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=content, is_error=content["outcome"] != "done")


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """JSON data with each text in it changed."""
    if isinstance(value, dict):
        return {change(key): with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _description(verb: Verb) -> str:
    summary = verb.help.partition(" (also")[0]
    step = Step(verb.name, {})
    if rules.client_asks(step, auto=True, own=True):
        return f"{summary}. {_ASKS}"
    asks = rules.client_asks(step, auto=False, own=True)
    return f"{summary}. Unless you have auto, this only asks the user." if asks else summary


def _schema(slot: Slot) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _TYPES[slot.type], "description": slot.arg.help}
    if slot.arg.waits:
        schema["description"] = f"seconds to wait: {calls.WAIT_SECONDS} unless given, at most {calls.MAX_WAIT_SECONDS}"
    elif slot.arg.kind == "agent":
        schema |= {"description": "the agent", "enum": [name for name in agents.names() if agents.get(name).converses]}
    elif slot.choices:
        schema["enum"] = list(slot.choices)
    elif slot.type is list:
        schema["items"] = {"type": "string"}
    return schema
