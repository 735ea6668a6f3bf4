"""The keys that answer one dialog. Each is pressed only after a fresh look has shown that very dialog."""

import re
import time
from collections.abc import Sequence

from ...base.errors import TessError
from ...base.files import locked
from ...base.polling import ticks
from ...base.text import shorten
from .. import agents
from ..state import NOT_BLOCKED, State
from ..store import queue, records
from ..store.records import Record
from ..system import tmux
from . import observe, typist
from .observe import Look

ANSWER_SECONDS = 20
KEY_SECONDS = 3  # before a key counts as lost
REDRAW_SECONDS = 0.5
CHECKBOX = r"\[.\] "
_ARROWS = ("Up", "Down", "Left", "Right")


def shown_by(record: Record, expected: str | None) -> Look:
    look = _look_for(record, expected)
    if look.dialog and look.dialog.kind == "menu" and not look.dialog.options:  # it may not be drawn yet
        time.sleep(0.5)
        look = observe.one(record)
    if look.state is not State.BLOCKED:
        raise TessError(f"{record.name} is not blocked; it is {look.state}", NOT_BLOCKED)
    if expected and expected != look.dialog_id:
        raise TessError(f"{record.name} has moved on, and now {shorten(look.detail, 200)}; nothing was answered")
    return look


def unfolded(look: Look) -> Look:
    keys = agents.get(look.record.agent).keyboard.unfold
    if not (keys and look.dialog and look.dialog.kind == "question") or look.dialog.options:
        return look
    tmux.press(look.record.launch.socket, look.record.launch.pane, *keys)
    return typist.await_look(look.record, KEY_SECONDS, lambda now: bool(now.dialog and now.dialog.options)) or look


def answer(shown: Look, choices: Sequence[int], words: str = "") -> None:
    """Take these options, of which only checkboxes allow several. None is a no."""
    record, agent = shown.record, agents.get(shown.record.agent)
    with locked(record.folder / "answer.lock"):
        look = shown_by(record, shown.dialog_id)  # another tess may have answered while this one waited
        age = time.time() - look.record.reported.event_at if look.record.reported.event == "asking" else 0
        time.sleep(max(agent.keyboard.dialog_pause - age, 0))
        stashed = bool(look.box) and agent.keyboard.can_stash(look.box or "")  # a draft would take the keys
        if stashed:
            tmux.press(record.launch.socket, record.launch.pane, *agent.keyboard.stash)
            typist.await_look(record, KEY_SECONDS, lambda now: not now.box)
        try:
            if choices and look.dialog and look.dialog.kind == "question":
                _answer_question(look, choices, words)
            else:
                _press(look, choices[0] if choices else None)
        finally:
            if stashed and typist.await_look(record, 1, lambda now: now.box == ""):
                tmux.press(record.launch.socket, record.launch.pane, *agent.keyboard.unstash)
        if not agent.hooks.hooked:
            records.update_reported(record, dialogs=look.record.reported.dialogs + 1)


def has_checkboxes(look: Look) -> bool:
    return bool(look.dialog and look.dialog.options and re.match(CHECKBOX, look.dialog.options[0]))


def _answer_question(look: Look, choices: Sequence[int], words: str) -> None:
    """A question may be one page of a form, which ends in a review."""
    record, agent = look.record, agents.get(look.record.agent)
    for choice in choices:
        if look.dialog is None or look.dialog.kind != "question":
            raise _not_taken(record)
        ticking = has_checkboxes(look)
        look = _press(look, choice, words)
    if ticking and has_checkboxes(look):
        tmux.press(record.launch.socket, record.launch.pane, "Right")
        look = _await_change(look) or look
    if (
        agent.keyboard.review
        and look.dialog
        and look.dialog.kind != "approval"
        and agent.keyboard.review in look.detail
    ):
        _press(look, 0)


def _press(shown: Look, choice: int | None, words: str = "") -> Look:
    """Returns what shows once the dialog has gone."""
    record, agent = shown.record, agents.get(shown.record.agent)
    last_hook: float | None = None
    for _ in ticks(ANSWER_SECONDS):
        with queue.keyboard(record):
            look = _look_for(record, shown.dialog_id if last_hook is None else None)
            if look.dialog is None or look.dialog_id != shown.dialog_id:
                if last_hook is None:
                    raise TessError(f"{record.name}'s dialog went before tess could answer it; nothing was answered")
                return look
            if last_hook not in (
                None,
                look.record.reported.event_at,
            ):  # after a hook, the same words may be the next dialog
                continue
            keys = agent.keyboard.answer(look.record, look.dialog, choice)
            if keys and (choice is None or keys[-1] not in _ARROWS):
                shown = look = _write(look, words) if words else look
                last_hook, words = look.record.reported.event_at, ""
            if keys:
                tmux.press(record.launch.socket, record.launch.pane, *keys)
        if keys:
            _await_change(look)
    raise _not_taken(record)


def _look_for(record: Record, dialog: str | None) -> Look:
    """An agent that wipes its screen to redraw it can be caught halfway."""
    again = dialog and typist.await_look(record, REDRAW_SECONDS, lambda now: now.dialog_id == dialog)
    return again or observe.one(record)


def _await_change(was: Look) -> Look | None:
    def place(look: Look) -> tuple[str, int | None]:
        return look.dialog_id, look.dialog.selected if look.dialog else None

    return typist.await_look(was.record, KEY_SECONDS, lambda now: place(now) != place(was))


def _is_whole(look: Look) -> bool:
    return look.state is State.IDLE or bool(look.dialog and look.dialog.options)


def _not_taken(record: Record) -> TessError:
    return TessError(f"{record.name} was not seen to take the answer; run tess attach {record.name}")


def _write(look: Look, words: str) -> Look:
    """Fill in a question's free answer."""
    record = look.record
    if keys := agents.get(record.agent).keyboard.open_field:
        tmux.press(record.launch.socket, record.launch.pane, *keys)
        look = typist.await_look(record, KEY_SECONDS, lambda now: now.dialog_id != look.dialog_id) or look
    tmux.paste(record.launch.socket, record.launch.pane, [words])
    written = typist.await_look(record, ANSWER_SECONDS, lambda now: now.dialog_id != look.dialog_id and _is_whole(now))
    if written is None or written.dialog is None or written.dialog.kind == "approval":
        raise _not_taken(record)
    time.sleep(agents.get(record.agent).keyboard.paste_pause)
    return written
