"""`tess parse`: a JSON request on each line, and the plan for it on a line. Nothing is done."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base.errors import TessError, explain
from ...base.text import listed
from ...intents.dialogue import pipeline
from ...intents.dialogue.dialogue import Dialogue
from ...intents.dialogue.pipeline import Parser
from ...intents.plan.context import Context
from ...intents.plan.plan import Outcome, Plan
from ...sessions.row import Row
from ...sessions.state import Need, State
from ..conversation import live_context
from ..ui.terminal import Terminal

if TYPE_CHECKING:
    from ..voice.input.transcribe import Transcriber

Json = dict[str, Any]

MAX_LINE = 4_000_000


def serve(parser: Parser | None) -> None:
    parser = parser or pipeline.chosen_parser()
    complain = cache(Terminal().complain)
    with ExitStack() as stack:

        @cache
        def transcriber() -> "Transcriber":
            from ...models.speech import packages

            packages.require()
            from ..voice.input.transcribe import Transcriber

            return stack.enter_context(closing(Transcriber()))

        while line := sys.stdin.readline(MAX_LINE):
            start = time.perf_counter()
            try:
                reply = _reply(_request(line), parser, transcriber, complain)
            except Exception as error:
                reply = {"outcome": Outcome.ANSWER, "steps": [], "error": str(explain(error))}
            sys.stdout.write(json.dumps(reply | {"ms": round((time.perf_counter() - start) * 1000, 1)}) + "\n")
            sys.stdout.flush()


def _request(line: str) -> Json:
    if len(line) == MAX_LINE and not line.endswith("\n"):
        while (rest := sys.stdin.readline(MAX_LINE)) and not rest.endswith("\n"):
            pass
        raise TessError(f"the line is over {MAX_LINE:,} characters")
    with suppress(ValueError, RecursionError):
        request = json.loads(line.removeprefix("\ufeff"))
        if isinstance(request, dict) and isinstance(request.get("audio", request.get("text")), str):
            return request
    raise TessError('each line must be a JSON object with "text" or "audio", as in {"text": "who is blocked?"}')


def _reply(
    request: Json, parser: Parser, transcriber: Callable[[], "Transcriber"], complain: Callable[[str], None]
) -> Json:
    context, extra, text = _context(request), {}, request.get("text", "")
    dialogue = Dialogue()
    dialogue.last = context.last
    if request.get("sessions") and (row := context.row(context.last)) and row.dialog:
        dialogue.told(row, shown=True, asked=False)
    if "audio" in request:
        spoken = replace(context, spoken=True)
        heard = transcriber().recording(
            Path(request["audio"]), context.rows, lambda words: dialogue.preview(words, spoken)
        )
        context, extra, text = replace(spoken, doubtful=heard.doubtful), {"heard": heard.text}, heard.text
    plan = dialogue.preview(text, context, parser)
    if plan.notice:
        complain(plan.notice)
    return _described(plan) | extra


def _context(request: Json) -> Context:
    last, sessions = request.get("last"), request.get("sessions")
    if not isinstance(last, str | None):
        raise TessError('"last" must be a session\'s name or null')
    if sessions is None:
        return replace(live_context(), last=last)
    try:
        rows = [_row(entry) for entry in sessions]
    except (TypeError, ValueError, KeyError, AttributeError):
        states = listed(State, "or")
        raise TessError(f'"sessions" must list objects with a "name", and a "state" of {states}') from None
    return Context(lambda: rows, last=last)


def _row(entry: Json) -> Row:
    agent, task, detail = (str(entry.get(key) or "") for key in ("agent", "task", "detail"))
    row = Row(entry["name"].strip(), agent, State(entry.get("state", State.WORKING)), detail, task)
    if not (asking := entry.get("asking")):
        return row
    if not isinstance(asking, dict):
        raise TessError('"asking" must be an object, as in {"text": "Which digest?", "options": ["MD5", "SHA-256"]}')
    options = tuple(map(str, asking.get("options") or ()))
    kind, needs = ("question", Need.ANSWER) if options else ("approval", Need.APPROVAL)
    detail = f"{'asks' if options else 'asks for permission'}: {asking.get('text') or ''}"
    return replace(row, state=State.BLOCKED, detail=detail, dialog=kind, dialog_kind=kind, options=options, needs=needs)


def _described(plan: Plan) -> Json:
    steps = [{"verb": step.verb, **step.slots} | ({"host": step.host} if step.host else {}) for step in plan.steps]
    question = {"question": plan.question} if plan.question else {}
    notes = {key: words for key, words in (("remark", plan.remark), ("unused", plan.unused)) if words}
    return {"outcome": plan.outcome, "steps": steps, **question, **notes, "by": plan.by}
