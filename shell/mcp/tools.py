"""A verb as an MCP tool, and its result as that tool's result."""

import json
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
    slots = offer.slots(verb)
    schema = {
        "type": "object",
        "properties": {name: _schema(slot) for name, slot in slots.items()},
        "required": [name for name, slot in slots.items() if slot.required],
        "additionalProperties": False,
    }
    hints = types.ToolAnnotations(read_only_hint=verb.risk is Risk.READ, destructive_hint=verb.risk is Risk.HIGH)
    return types.Tool(name=verb.name, description=_description(verb), input_schema=schema, annotations=hints)


def result(given: Result[Any]) -> types.CallToolResult:
    """A call that only asked the user counts as an error, so that nobody takes it for done."""
    receipt = given.receipt
    outcome = receipt.state if receipt else "failed" if given.code == 1 else "done"
    content: dict[str, Any] = {"outcome": outcome, "summary": printable(given.spoken)}
    content |= ({"receipt": receipt.id} if receipt else {}) | ({"exit_status": given.code} if given.code else {})
    if len(data := given.json()) <= MAX_RESULT_CHARACTERS:
        content["result"] = json.loads(data, object_hook=_without_escapes)
    else:
        screen = "\n".join(map(unstyled, given.screen))
        content |= {"cut_short": True, "start": printable(screen[:MAX_RESULT_CHARACTERS])}
    return _result(content)


def failure(message: str) -> types.CallToolResult:
    return _result({"outcome": "refused", "summary": printable(message)})


def _result(content: dict[str, Any]) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=content, is_error=content["outcome"] != "done")


def _without_escapes(value: Any) -> Any:
    """The client shows these on a terminal of its own."""
    if isinstance(value, dict):
        return {key: item if isinstance(item, dict) else _without_escapes(item) for key, item in value.items()}
    if isinstance(value, list):
        return [item if isinstance(item, dict) else _without_escapes(item) for item in value]
    return printable(value) if isinstance(value, str) else value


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
