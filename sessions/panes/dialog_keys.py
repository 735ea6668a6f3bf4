"""The keys that answer one dialog. Each is pressed only after a fresh look has shown that very dialog."""

import re
import time
from collections.abc import Sequence

from ...base.errors import TessError
from ...base.polling import ticks
from ...base.text import shorten
from .. import agents
from ..state import NOT_BLOCKED, State
from ..store import queue, records
from ..store.records import Record
from . import box, keys, observe
from .box import KEY_SECONDS
from .observe import Look

ANSWER_SECONDS = 20
REDRAW_SECONDS = 0.5
CHECKBOX = r"\[.\] "
TICKED = r"\[\S\] "


def shown_by(record: Record, expected: str | None) -> Look:
    look = _look_for(record, expected)
    if look.dialog and look.dialog.kind == "menu" and not look.dialog.options:  # it may not be drawn yet
        time.sleep(0.5)
        look = observe.one(record)
    if look.state is not State.BLOCKED:
        raise TessError(f"{record.name} is not blocked; it is {look.state}", NOT_BLOCKED)
    if look.dialog is None:
        raise TessError(f"{record.name} asks nothing; it {shorten(look.detail, 200)}", NOT_BLOCKED)
    if expected and expected != look.dialog_id:
        raise TessError(f"{record.name} has moved on, and now {shorten(look.detail, 200)}; nothing was answered")
    return look


def unfolded(look: Look) -> Look:
    if not (look.dialog and look.dialog.folded):
        return look
    keys.act(look.record, "unfold")
    return observe.until(look.record, KEY_SECONDS, lambda now: bool(now.dialog and not now.dialog.folded)) or look


def answer(shown: Look, choices: Sequence[int], words: str = "") -> None:
    """Take these options, of which only checkboxes allow several. None is a no. The caller holds `queue.steering`."""
    record, agent = shown.record, agents.get(shown.record.agent)
    look = shown_by(record, shown.dialog_id)  # another tess may have answered while this one waited
    time.sleep(max(agent.keyboard.dialog_pause - look.dialog_age, 0))
    stashed = bool(look.box) and agent.keyboard.can_stash(look.box or "")  # a draft would take the keys
    if stashed:
        box.stash(look)
        observe.until(record, KEY_SECONDS, lambda now: not now.box)
    try:
        if not choices:
            _refuse(look)
        elif look.dialog and look.dialog.kind == "question":
            _answer_question(look, choices, words)
        else:
            _confirm(_press(look, choices[0], words))
    finally:
        if stashed and observe.until(record, 1, lambda now: now.box == ""):
            box.unstash(record)
    if not agent.hooks.hooked:
        records.update_reported(record, dialogs=look.record.reported.dialogs + 1)


def _refuse(look: Look) -> None:
    """The key may only fold a question that was unfolded."""
    after = _press(look, None)
    if look.dialog and look.dialog.kind == "question" and after.dialog and after.dialog.folded:
        _press(after, None)


def _confirm(look: Look) -> None:
    words = agents.get(look.record.agent).keyboard.confirmation
    if words and look.dialog and look.dialog.kind == "menu" and words in look.dialog.text:
        keys.act(look.record, "accept")
        if not _await_change(look):
            raise _not_taken(look.record)


def has_checkboxes(look: Look) -> bool:
    return bool(look.dialog and look.dialog.options and re.match(CHECKBOX, look.dialog.options[0]))


def _answer_question(look: Look, choices: Sequence[int], words: str) -> None:
    """A question may be one page of a form, which ends in a review."""
    record, agent = look.record, agents.get(look.record.agent)
    ticking = has_checkboxes(look)
    for choice in sorted(_ticked(look) ^ set(choices)) if ticking else choices:
        if look.dialog is None or look.dialog.kind != "question":
            raise _not_taken(record)
        look = _press(look, choice, words)
    if ticking and has_checkboxes(look):
        look = _send_ticks(look)
    if (
        agent.keyboard.review
        and look.dialog
        and look.dialog.kind != "approval"
        and agent.keyboard.review in look.detail
    ):
        _press(look, 0)


def _ticked(look: Look) -> set[int]:
    labels = look.dialog.options if look.dialog else ()
    return {at for at, label in enumerate(labels) if re.match(TICKED, label)}


def _send_ticks(shown: Look) -> Look:
    """Right turns a form's page. A lone question has no other, so there it goes to a button below the options."""
    record, had_cursor = shown.record, bool(shown.dialog and shown.dialog.selected is not None)
    keys.press(record, "Right")
    for _ in ticks(ANSWER_SECONDS):
        with queue.keyboard(record):
            look = _look_for(record, shown.dialog_id)
            if look.dialog is None or look.dialog_id != shown.dialog_id:
                return look
            if had_cursor and look.dialog.selected is None:
                keys.act(record, "accept")
                had_cursor = False
    raise _not_taken(record)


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
            if last_hook not in (None, look.record.reported.event_at):
                continue  # after a hook, the same words may be the next dialog
            step = agent.keyboard.answer(look.record, look.dialog, choice)
            if step and (choice is None or look.dialog.selected in (None, choice)):
                shown = look = _write(look, words) if words else look
                last_hook, words = look.record.reported.event_at, ""
            keys.press(record, *step)
        if step:
            _await_change(look)
    raise _not_taken(record)


def _look_for(record: Record, dialog: str | None) -> Look:
    """An agent that wipes its screen to redraw it can be caught halfway."""
    again = dialog and observe.until(record, REDRAW_SECONDS, lambda now: now.dialog_id == dialog)
    return again or observe.one(record)


def _await_change(was: Look) -> Look | None:
    def place(look: Look) -> tuple[str, int | None]:
        return look.dialog_id, look.dialog.selected if look.dialog else None

    return observe.until(was.record, KEY_SECONDS, lambda now: place(now) != place(was), longest=0.015)


def _is_whole(look: Look) -> bool:
    return look.state is State.IDLE or bool(look.dialog and look.dialog.options)


def _not_taken(record: Record) -> TessError:
    return TessError(f"{record.name} was not seen to take the answer; run tess attach {record.name}")


def _write(look: Look, words: str) -> Look:
    """Fill in the field of the option that the cursor is on."""
    record, keyboard, before = look.record, agents.get(look.record.agent).keyboard, look.dialog
    if keyboard.open_field:
        keys.press(record, *keyboard.open_field)
        look = observe.until(record, KEY_SECONDS, lambda now: now.text != look.text) or look
    keys.paste(record, words)
    written = observe.until(record, ANSWER_SECONDS, lambda now: now.dialog != look.dialog and _is_whole(now))
    if written is None or written.dialog is None or before is None:
        raise _not_taken(record)
    if written.dialog.kind == "approval" and (before.kind, before.selected) != ("approval", written.dialog.selected):
        raise _not_taken(record)  # the next key would say yes to it
    time.sleep(keyboard.paste_pause)
    return written
