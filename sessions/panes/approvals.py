"""Which option of a dialog a yes, a no or an answer means. It is never "always"."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import TessError
from ...base.text import listed, shorten
from ...base.user import User
from ..agents.base.screen import Dialog
from ..store import trust
from ..store.records import Record
from . import dialog_keys, typist
from .observe import Look

_YES = r"(?i)(?:yes|allow|approve|trust|proceed|accept)\b"
_LASTING = r"(?i)always|don.t ask|\bsession\b|switch to|auto[- ]?(?:mode|accept|approve)|bypass|\ball\b|remember|future"
_TRUSTED = "the agent settings that come with it"
_OWN_WORDS = r"(?i:type something|type your own|enter a custom|other\b|none of the above)"


@dataclass(frozen=True)
class Answer:
    session: str
    asked: str
    chosen: str


def approve(user: User, record: Record, option: int | None = None, dialog: str | None = None) -> Answer:
    """Say yes, this once, or take the option with this number."""
    look = dialog_keys.unfolded(dialog_keys.shown_by(record, dialog))
    assert look.dialog is not None
    choice = _yes(record, look.dialog) if option is None else _numbered(record, look.dialog, option)
    if look.dialog.kind == "trust" and re.match(_YES, look.dialog.options[choice]):
        require_trust(user, record)
    return _answer(look, [choice])


def deny(record: Record, dialog: str | None = None) -> Answer:
    return _answer(dialog_keys.shown_by(record, dialog), [])


def choose(record: Record, words: str, dialog: str | None = None) -> Answer:
    """Answer an agent's question with an option, by number or label, or in other words. Checkboxes take several."""
    look, words = dialog_keys.unfolded(dialog_keys.shown_by(record, dialog)), " ".join(typist.as_text(words).split())
    assert look.dialog is not None
    if look.dialog.kind != "question":
        raise TessError(f"{record.name} is not asking a question; it {shorten(look.detail, 80)}. Use approve or deny")
    if not words:
        raise TessError(f"{record.name} {look.detail} Say what to answer")
    labels, ticking = _labels(look), dialog_keys.has_checkboxes(look)
    parts = re.split(r",| and ", words) if ticking and _option(labels, words) is None else [words]
    if None not in (chosen := [_option(labels, part) for part in parts]):
        return _answer(look, sorted({at for at in chosen if at is not None}))
    free = next((at for at, label in enumerate(labels) if re.match(_OWN_WORDS, label)), None)
    if free is None or ticking:
        raise TessError(f"{record.name} takes only {listed(labels[:free], 'or')}")
    return _answer(look, [free], words)


def require_trust(user: User, record: Record) -> None:
    trust.require(user, Path(record.project or record.dir), _TRUSTED)


def is_trusted(record: Record) -> bool:
    return trust.is_trusted(Path(record.project or record.dir), _TRUSTED)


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
    if dialog.kind == "question" and re.match(f"(?:{dialog_keys.CHECKBOX})?{_OWN_WORDS}", label):
        raise TessError(f"that option needs your words; run tess choose {record.name} -- WORDS")
    return option - 1


def _answer(look: Look, choices: list[int], words: str = "") -> Answer:
    dialog_keys.answer(look, choices, words)
    labels = _labels(look)
    return Answer(look.record.name, look.detail, words or listed(labels[at] for at in choices) or "no")


def _labels(look: Look) -> list[str]:
    return [re.sub(f"^{dialog_keys.CHECKBOX}", "", label) for label in look.dialog.options] if look.dialog else []


def _option(labels: list[str], words: str) -> int | None:
    """The option that these words name, by its label or its number."""
    names = [(label.lower(), re.sub(r" *\(.*\)$", "", label.lower()), str(at)) for at, label in enumerate(labels, 1)]
    fitting = (at for form in range(3) for at, name in enumerate(names) if name[form] == words.strip(" .").lower())
    return next((at for at in fitting if not re.match(_OWN_WORDS, labels[at])), None)
