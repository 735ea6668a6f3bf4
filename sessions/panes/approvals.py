"""Which option of a dialog a yes, a no or an answer means. It is "always" only when that was asked for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import TessError
from ...base.text import listed, shorten
from ...base.user import User
from .. import agents
from ..agents.base.screen import Dialog
from ..store import queue, trust
from ..store.records import Record
from . import delivery, dialog_keys, interrupt, observe, typist
from .delivery import Receipt
from .observe import Look

_YES = r"(?i)(?:yes|allow|approve|trust|proceed|accept)\b"
_LASTING = r"(?i)always|don.t ask|\bsession\b|switch to|auto[- ]?(?:mode|accept|approve)|bypass|\ball\b|remember|future"
_EVERYTHING = r"(?i)auto mode|bypass"  # it would let through far more than what is asked
MAX_FIELD = 1000  # characters
_TRUSTED = "the agent settings that come with it"
_OWN_WORDS = r"(?i:type something|type your own|enter a custom|other\b|none of the above)"


@dataclass(frozen=True)
class Answer:
    session: str
    asked: str
    chosen: str
    reason: Receipt | None = None  # what became of the words that went with a no


Pick = Callable[[Sequence[str], bool], Sequence[int] | None]
"""Given the labels, and whether several may be taken: the options that were meant, or None for an answer in words."""


def approve(
    user: User, record: Record, option: int | None = None, dialog: str | None = None, *, always: bool = False
) -> Answer:
    """Say yes, this once or always, or take the option with this number."""
    look = dialog_keys.shown_by(record, dialog)
    look = look if option is None else dialog_keys.unfolded(look)
    assert look.dialog is not None
    choice = _yes(record, look.dialog, always) if option is None else _numbered(record, look.dialog, option, always)
    if look.dialog.kind == "trust" and re.match(_YES, look.dialog.options[choice]):
        require_trust(user, record)
    return _answer(look, [choice])


def deny(record: Record, dialog: str | None = None, reason: str = "") -> Answer:
    """With a reason the agent goes on, and reads it before it does anything else."""
    look, reason = dialog_keys.shown_by(record, dialog), typist.as_text(reason).strip()
    assert look.dialog is not None
    if not reason:
        return _answer(look, [])
    if look.dialog.kind == "trust" or look.halt:
        raise TessError(f"{record.name} has not started, so it cannot be given a reason; deny it without one")
    keyboard = agents.get(record.agent).keyboard
    label = keyboard.explained_no
    if label in look.dialog.options and "\n" not in reason and len(reason) <= MAX_FIELD:
        _answer(look, [look.dialog.options.index(label)], reason)
        return Answer(record.name, look.detail, "no", Receipt(record.name, "delivered"))
    with queue.steering(record):
        dialog_keys.answer(look, [])
        if label:  # its turn goes on, and it would read the reason only at the end
            interrupt.end_turn(record)
        observe.until(record, interrupt.STOP_SECONDS, lambda now: not now.busy)
        context = f"(I said no to this: the agent {shorten(look.detail, 500)})\n" * keyboard.forgets_refused
        message = queue.add(record, context + reason, urgent=True)
    return Answer(record.name, look.detail, "no", delivery.follow(record, message))


def choose(record: Record, words: str, pick: Pick, dialog: str | None = None) -> Answer:
    """Answer an agent's question with the options that `pick` finds, or else with the words themselves."""
    look, words = dialog_keys.shown_by(record, dialog), " ".join(typist.as_text(words).split())
    assert look.dialog is not None
    if look.dialog.kind != "question":
        raise TessError(f"{record.name} is not asking a question; it {shorten(look.detail, 80)}. Use approve or deny")
    if not words:
        raise TessError(f"{record.name} {look.detail} Say what to answer")
    look = dialog_keys.unfolded(look)
    labels, ticking = _labels(look), dialog_keys.has_checkboxes(look)
    free = _field(labels)
    if chosen := pick(labels[:free], ticking):
        return _answer(look, chosen)
    if free is None or ticking:
        raise TessError(f"{record.name} takes only {listed(labels[:free], 'or')}")
    return _answer(look, [free], words)


def require_trust(user: User, record: Record) -> None:
    trust.require(user, Path(record.project or record.dir), _TRUSTED)


def is_trusted(record: Record) -> bool:
    return trust.is_trusted(Path(record.project or record.dir), _TRUSTED)


def yes_among(labels: Sequence[str], always: bool) -> int | None:
    for at, label in enumerate(labels):
        if re.match(_YES, label) and bool(re.search(_LASTING, label)) == always and not re.search(_EVERYTHING, label):
            return at
    return None


def choices(labels: Sequence[str]) -> list[str]:
    """The options of a question that `choose` can take."""
    return [re.sub(f"^{dialog_keys.CHECKBOX}", "", label) for label in labels[: _field(labels)]]


def takes_words(labels: Sequence[str]) -> bool:
    return _field(labels) is not None and not re.match(dialog_keys.CHECKBOX, labels[0])


def _yes(record: Record, dialog: Dialog, always: bool) -> int:
    if dialog.kind in ("approval", "trust") and (at := yes_among(dialog.options, always)) is not None:
        return at
    if not dialog.options:
        raise TessError(f"tess does not know how to answer what {record.name} shows; run tess attach {record.name}")
    choices = "; ".join(f"{number} {shorten(label, 60)}" for number, label in enumerate(dialog.options, 1))
    if dialog.kind == "question":
        raise TessError(f"{record.name} asks a question; run tess choose {record.name} with one of: {choices}")
    if always:
        raise TessError(f'{record.name} offers no "always" for this, so nothing was answered; it offers: {choices}')
    raise TessError(f"{record.name} shows no plain yes; pass --option with one of: {choices}")


def _numbered(record: Record, dialog: Dialog, option: int, always: bool) -> int:
    if not 0 < option <= len(dialog.options):
        raise TessError(f"{record.name} has no option {option}; tess status {record.name} shows what it asks")
    label = dialog.options[option - 1]
    if dialog.kind != "question" and re.search(_LASTING, label) and not always:
        raise TessError(f'"{shorten(label, 60)}" would outlast this dialog; add --always if you mean that')
    if dialog.kind == "question" and _field(dialog.options) == option - 1:
        raise TessError(f"that option needs your words; run tess choose {record.name} -- WORDS")
    return option - 1


def _field(labels: Sequence[str]) -> int | None:
    """The option that takes words. It follows the model's own, of which one may be "Other services"."""
    pattern = f"(?:{dialog_keys.CHECKBOX})?{_OWN_WORDS}"
    return max((at for at, label in enumerate(labels) if re.match(pattern, label)), default=None)


def _answer(look: Look, choices: Sequence[int], words: str = "") -> Answer:
    with queue.steering(look.record):
        dialog_keys.answer(look, choices, words)
    labels = _labels(look)
    return Answer(look.record.name, look.detail, words or listed(labels[at] for at in choices) or "no")


def _labels(look: Look) -> list[str]:
    return [re.sub(f"^{dialog_keys.CHECKBOX}", "", label) for label in look.dialog.options] if look.dialog else []
