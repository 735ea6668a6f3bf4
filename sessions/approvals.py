"""Answering the dialog that an agent shows: that dialog, once, and never with "always"."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import TessError
from ..base.files import locked
from ..base.text import listed, shorten
from ..base.user import User
from . import agents, messages, observe, records, tmux, trust, typist
from .agents.screen import Dialog
from .observe import Look
from .polling import ticks
from .records import Record
from .state import State

NOT_BLOCKED = 2  # the exit status
ANSWER_SECONDS = 20
KEY_SECONDS = 3  # before a key counts as lost
_YES = r"(?i)(?:yes|allow|approve|trust|proceed|accept)\b"
_LASTING = r"(?i)always|don.t ask|\bsession\b|switch to|auto[- ]?(?:mode|accept|approve)|bypass|\ball\b|remember|future"
_TRUSTED = "the agent settings that come with it"
_OWN_WORDS = r"(?i)type something|type your own|enter a custom|other\b|none of the above"


@dataclass(frozen=True)
class Answer:
    session: str
    asked: str
    chosen: str


def approve(user: User, record: Record, option: int | None = None, dialog: str | None = None) -> Answer:
    """Say yes, this once, or take the option with this number."""
    look = _unfolded(_open_dialog(record, dialog))
    assert look.dialog is not None
    choice = _yes(record, look.dialog) if option is None else _numbered(record, look.dialog, option)
    if look.dialog.kind == "trust" and re.match(_YES, look.dialog.options[choice]):
        require_trust(user, record)
    return _answer(look, choice)


def deny(record: Record, dialog: str | None = None) -> Answer:
    return _answer(_open_dialog(record, dialog), None)


def choose(record: Record, words: str, dialog: str | None = None) -> Answer:
    """Answer an agent's question with an option, by number or label, or in other words."""
    look, words = _unfolded(_open_dialog(record, dialog)), " ".join(typist.as_text(words).split())
    assert look.dialog is not None
    if look.dialog.kind != "question":
        raise TessError(f"{record.name} is not asking a question; it {shorten(look.detail, 80)}. Use approve or deny")
    if not words:
        raise TessError(f"{record.name} {look.detail} Say what to answer")
    labels = [label.lower() for label in look.dialog.options]
    if words.lower() in labels:
        return _answer(look, labels.index(words.lower()))
    if words.isdecimal() and 0 < int(words) <= len(labels):
        return _answer(look, _numbered(record, look.dialog, int(words)))
    free = next((at for at, label in enumerate(labels) if re.match(_OWN_WORDS, label)), None)
    if free is None:
        raise TessError(f"{record.name} takes only {listed(look.dialog.options, 'or')}")
    return _answer(look, free, words)


def require_trust(user: User, record: Record) -> None:
    trust.require(user, Path(record.project or record.dir), _TRUSTED)


def is_trusted(record: Record) -> bool:
    return trust.is_trusted(Path(record.project or record.dir), _TRUSTED)


def _open_dialog(record: Record, expected: str | None) -> Look:
    look = observe.one(record)
    if look.dialog and look.dialog.kind == "menu" and not look.dialog.options:  # it may not be drawn yet
        time.sleep(0.5)
        look = observe.one(record)
    if look.state is not State.BLOCKED:
        raise TessError(f"{record.name} is not blocked; it is {look.state}", NOT_BLOCKED)
    if expected and expected != look.dialog_id:
        raise TessError(f"{record.name} has moved on, and now {shorten(look.detail, 200)}; nothing was answered")
    return look


def _unfolded(look: Look) -> Look:
    keys = agents.get(look.record.agent).unfold
    if not (keys and look.dialog and look.dialog.kind == "question") or look.dialog.options:
        return look
    tmux.press(look.record.socket, look.record.pane, *keys)
    return typist.await_look(look.record, KEY_SECONDS, lambda now: bool(now.dialog and now.dialog.options)) or look


def _yes(record: Record, dialog: Dialog) -> int:
    for at, label in enumerate(dialog.options if dialog.kind in ("approval", "trust") else ()):
        if re.match(_YES, label) and not re.search(_LASTING, label):
            return at
    if not dialog.options:
        raise TessError(f"tess does not know how to answer what {record.name} shows; run tess attach {record.name}")
    choices = "; ".join(f"{number} {shorten(label, 60)}" for number, label in enumerate(dialog.options, 1))
    raise TessError(f"{record.name} shows no plain yes; pass --option with one of: {choices}")


def _numbered(record: Record, dialog: Dialog, option: int) -> int:
    if not 0 < option <= len(dialog.options):
        raise TessError(f"{record.name} has no option {option}; tess status {record.name} shows what it asks")
    label = dialog.options[option - 1]
    if dialog.kind != "question" and re.search(_LASTING, label):
        raise TessError(f'"{shorten(label, 60)}" would outlast this dialog; choose it in tess attach {record.name}')
    if dialog.kind == "question" and re.match(_OWN_WORDS, label):
        raise TessError(f"that option needs your words; run tess choose {record.name} -- WORDS")
    return option - 1


def _answer(shown: Look, choice: int | None, words: str = "") -> Answer:
    record = shown.record
    assert shown.dialog is not None
    with locked(record.folder / "answer.lock"):
        look = _open_dialog(record, shown.dialog_id)  # another tess may have answered while this one waited
        agent = agents.get(record.agent)
        age = time.time() - look.record.event_at if look.record.event == "asking" else 0
        time.sleep(max(agent.dialog_pause - age, 0))
        stashed = bool(look.box) and agent.can_stash(look.box or "")  # a draft would take the keys
        if stashed:
            tmux.press(record.socket, record.pane, *agent.stash)
            typist.await_look(record, KEY_SECONDS, lambda now: not now.box)
        try:
            _press_until_answered(look, choice, words)
            if agent.review and agent.review in (after := observe.one(record)).detail and choice is not None:
                _press_until_answered(after, 0, "")
        finally:
            if stashed and typist.await_look(record, 1, lambda now: now.box == ""):
                tmux.press(record.socket, record.pane, *agent.unstash)
        if not agent.hooked:
            records.update(record, dialogs=look.record.dialogs + 1)
    return Answer(record.name, shown.detail, words or ("no" if choice is None else shown.dialog.options[choice]))


def _press_until_answered(shown: Look, choice: int | None, words: str) -> None:
    record, agent = shown.record, agents.get(shown.record.agent)
    answered_at: float | None = None
    for _ in ticks(ANSWER_SECONDS):
        with messages.keyboard(record):
            look = observe.one(record)
            # After any hook, a dialog that looks the same may be the next one.
            if (
                look.dialog is None
                or look.dialog_id != shown.dialog_id
                or answered_at not in (None, look.record.event_at)
            ):
                break
            keys = agent.answer(look.record, look.dialog, choice)
            last = bool(keys) and (choice is None or keys[-1] not in ("Up", "Down", "Left", "Right"))
            if last and words:
                look = _write(look, words)
            if keys:
                tmux.press(record.socket, record.pane, *keys)
        if last:
            answered_at, shown = look.record.event_at, look
        if keys:
            typist.await_look(record, KEY_SECONDS, lambda now, was=look: _moved(was, now))  # type: ignore[misc]
    else:
        raise TessError(f"{record.name} did not take the answer; run tess attach {record.name}")
    if answered_at is None:
        raise TessError(f"{record.name}'s dialog went before tess could answer it; nothing was answered")


def _moved(was: Look, now: Look) -> bool:
    return now.dialog_id != was.dialog_id or (now.dialog and now.dialog.selected) != (
        was.dialog and was.dialog.selected
    )


def _write(look: Look, words: str) -> Look:
    """Fill in a question's free answer."""
    record = look.record
    if keys := agents.get(record.agent).open_field:
        tmux.press(record.socket, record.pane, *keys)
        look = typist.await_look(record, KEY_SECONDS, lambda now: now.dialog_id != look.dialog_id) or look
    tmux.paste(record.socket, record.pane, [words])
    written = typist.await_look(record, ANSWER_SECONDS, lambda now: now.dialog_id != look.dialog_id)
    if written is None or written.dialog is None or written.dialog.kind == "approval":
        raise TessError(f"{record.name} did not take the answer; run tess attach {record.name}")
    time.sleep(agents.get(record.agent).paste_pause)
    return written
