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

from ..base.errors import TessError, explain
from ..base.text import listed
from ..intents import pipeline
from ..intents.dialogue import Dialogue
from ..intents.pipeline import Parser
from ..intents.plan import Outcome, Plan
from ..intents.scene import Scene
from ..sessions.session import Row, State
from .conversation import live_scene
from .terminal import Terminal

if TYPE_CHECKING:
    from .voice.hearing import Hearing

Json = dict[str, Any]

MAX_LINE = 4_000_000


def serve(parser: Parser | None) -> None:
    parser = parser or pipeline.chosen_parser()
    complain = cache(Terminal().complain)
    with ExitStack() as stack:

        @cache
        def hearing() -> "Hearing":
            from .voice.hearing import Hearing

            return stack.enter_context(closing(Hearing()))

        while line := sys.stdin.readline(MAX_LINE):
            start = time.perf_counter()
            try:
                reply = _reply(_request(line), parser, hearing, complain)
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


def _reply(request: Json, parser: Parser, hearing: Callable[[], "Hearing"], complain: Callable[[str], None]) -> Json:
    scene, extra, text = _scene(request), {}, request.get("text", "")
    if "audio" in request:
        spoken = replace(scene, spoken=True)
        heard = hearing().recording(
            Path(request["audio"]), scene.rows, lambda words: Dialogue().understand(words, spoken, "embedded")
        )
        scene, extra, text = replace(spoken, doubtful=heard.doubtful), {"heard": heard.text}, heard.text
    plan = Dialogue().understand(text, scene, parser)
    if plan.notice:
        complain(plan.notice)
    return _described(plan) | extra


def _scene(request: Json) -> Scene:
    last, sessions = request.get("last"), request.get("sessions")
    if not isinstance(last, str | None):
        raise TessError('"last" must be a session\'s name or null')
    if sessions is None:
        return replace(live_scene(), last=last)
    try:
        rows = [_row(entry) for entry in sessions]
    except (TypeError, ValueError, KeyError, AttributeError):
        states = listed(State, "or")
        raise TessError(f'"sessions" must list objects with a "name", and a "state" of {states}') from None
    return Scene(lambda: rows, last=last)


def _row(entry: Json) -> Row:
    agent, task, detail = (str(entry.get(key) or "") for key in ("agent", "task", "detail"))
    return Row(entry["name"].strip(), agent, State(entry.get("state", State.WORKING)), detail, task)


def _described(plan: Plan) -> Json:
    steps = [{"verb": step.verb, **step.slots} | ({"host": step.host} if step.host else {}) for step in plan.steps]
    question = {"question": plan.question} if plan.question else {}
    return {"outcome": plan.outcome, "steps": steps, **question, "by": plan.by}
