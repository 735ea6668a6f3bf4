"""An agent's message box: what of it is tess's and what the user's, and putting either away."""

import re
import time
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from .. import agents
from ..agents.base import screen
from ..store import queue
from ..store.queue import Message
from ..store.records import Record
from . import keys, observe
from .observe import Look

KEY_SECONDS = 3  # before a key counts as lost
TYPING_SECONDS = 0.5  # a box that changes within this time is being typed in
ERASE_ROUNDS, MOST_AT_ONCE = 3, 50_000
MOST_VIEWS = 100
COMPARED = 3000  # characters
HAS_DRAFT = "a draft is in its message box"
LABEL = r"(?i)\[(?:paste|image)[^\]]*\]"  # stands for a long paste or a file
_DRAWN = "[\0-\xa0·\u2000-\u2bff\ufffd]"  # ASCII, and the frames, arrows and dots that an agent may add


def draft(look: Look) -> str:
    return queue.without_tokens(look.box or "").strip()


def holds(look: Look, message: Message) -> bool:
    """The box shows the token, the message and nothing else. If it has scrolled, it shows the message's end."""
    if _has_other_letters(look, message):
        return False
    if message.token in screen.squeezed(look.box or ""):
        return bool(draft(look)) and _is_whole(_shown(look, message), _expected(look, message))
    shown = _letters(look.box or "")[-200:]
    scrolled = message.stage != "waiting" and "\n" in (look.box or "")
    return scrolled and bool(shown) and _letters(message.text).endswith(shown)


def is_spliced(look: Look, message: Message) -> bool:
    """It shows something that no part of the message accounts for."""
    expected = _expected(look, message)
    pieces = re.split(LABEL, _shown(look, message))
    return _has_other_letters(look, message) or any(piece not in expected for piece in pieces)


def shows_only(look: Look, text: str) -> bool:
    """For a command, beside which the agent may draw a hint of its arguments."""
    shown, typed = _ascii(look.box or ""), _ascii(text)
    return bool(look.box) and (
        shown.endswith(typed[-60:]) or bool(re.fullmatch(rf"{re.escape(typed)}[<\[].*[>\]]", shown))
    )


def leave_view(look: Look) -> Look:
    """Close what was opened over the box, or go round to the agent's own conversation."""
    keyboard = agents.get(look.record.agent).keyboard

    def step(seen: str) -> Look | None:
        keys.press(look.record, *(keyboard.next_view if seen else ("Escape",)))
        return observe.until(
            look.record, KEY_SECONDS, lambda now: now.box is not None or keyboard.viewed(now.text) not in ("", seen)
        )

    for _ in range(MOST_VIEWS):
        if not (look.in_view and (after := step(keyboard.viewed(look.text)))):
            break
        look = after
    return look


def is_being_typed_in(look: Look) -> bool:
    return observe.until(look.record, TYPING_SECONDS, lambda now: now.box != look.box) is not None


def clear(look: Look) -> str:
    """Make the box ready for a message, with the user's draft put aside. Returns why it could not be."""
    record = look.record
    if not draft(look):
        return ""
    if not (agents.get(record.agent).keyboard.can_stash(draft(look)) and keys.bound_to(record, "stash")):
        return HAS_DRAFT
    if is_being_typed_in(look):
        return HAS_DRAFT
    stash(look)
    if observe.until(record, KEY_SECONDS, lambda now: now.box == ""):
        return ""
    unstash(record)
    return HAS_DRAFT


def stash(look: Look) -> None:
    """An editor keeps only its last cut, so a draft that is still aside is fetched first, and both go together."""
    record, keyboard = look.record, agents.get(look.record.agent).keyboard
    if not keyboard.unstashes_itself:
        keys.press(record, *keyboard.to_editing(look.text))
        if _owed(record).exists():
            keys.press(record, "End", "Space")
            keys.act(record, "unstash")
            observe.until(record, KEY_SECONDS, lambda now: draft(now) != draft(look))
        _owed(record).touch(0o600)
    keys.act(record, "stash")


def unstash(record: Record) -> None:
    """An editor would give its cut a second time, so that is asked for only while it is owed."""
    if agents.get(record.agent).keyboard.unstashes_itself or _owed(record).exists():
        _owed(record).unlink(missing_ok=True)
        keys.act(record, "unstash")


def restore_draft(before: Look, *, sent: bool = True) -> None:
    """See it back, so that it cannot return in the middle of the next message."""
    record = before.record
    if not draft(before):
        return
    if not (sent and agents.get(record.agent).keyboard.unstashes_itself) and observe.one(record).box == "":
        unstash(record)
    observe.until(record, KEY_SECONDS, lambda now: now.box != "")


def return_owed_draft(record: Record) -> None:
    """For a draft that stayed aside, because the message was not through or the box was not empty."""
    if _owed(record).exists() and (look := observe.one(record)).box == "" and not look.dialog:
        unstash(record)
        observe.until(record, KEY_SECONDS, lambda now: now.box != "")


def _owed(record: Record) -> Path:
    return record.folder / f"{record.launch.mark}.draft"


def without_leftovers(look: Look) -> Look:
    """Erase what tess left in the box earlier: a bare token, or a message that was refused."""
    dropped = [message for message in queue.named_in(look.record, look.box or "") if message.is_dropped]
    if look.box and (not draft(look) or any(holds(look, message) for message in dropped)):
        erase(look.record, sum(len(message.text) for message in dropped))
        return observe.one(look.record)
    return look


def erase(record: Record, length: int = 0) -> bool:
    """Empty the box, of which `length` characters may be out of sight. True once it was seen empty."""
    for attempt in range(ERASE_ROUNDS):
        if not (look := observe.one(record)).box:
            return look.box == ""
        times = min(length + len(look.box) + 20, MOST_AT_ONCE)
        if editing := agents.get(record.agent).keyboard.to_editing(look.text):
            keys.press(record, *editing)
            time.sleep(0.05)  # or the keys that follow are read with it, as text
        keys.repeat(record, "BSpace", times)
        if attempt:  # the cursor was not at the end
            keys.repeat(record, "DC", times)
        if observe.until(record, 1 + times / 500, lambda now: now.box == ""):
            return True
    return False


def take_out(look: Look, message: Message) -> bool:
    """Take a message out of the box, and leave there what the user typed among it."""
    theirs = _typed_among(look, message)
    if (erased := erase(look.record, len(message.text))) and theirs:
        keys.paste(look.record, theirs)
        observe.until(look.record, 2 * KEY_SECONDS, lambda now: now.box != "")  # or the next message lands behind it
    return erased


def _typed_among(look: Look, message: Message) -> str:
    if holds(look, message):
        return ""
    shown = re.sub(LABEL, "", draft(look))
    if message.stage == "waiting" or shown != draft(look):
        return shown.strip()
    shown, ours = " ".join(shown.split())[-COMPARED:], " ".join(message.text.split())[-COMPARED:]
    edits = SequenceMatcher(None, ours, shown, autojunk=False).get_opcodes()
    added = (shown[start:end] for kind, _, _, start, end in edits if kind in ("insert", "replace"))
    return " ".join("".join(added).split())


def _shown(look: Look, message: Message) -> str:
    """A slow agent may show the token twice."""
    return re.sub(rf"\A(?:{re.escape(message.token)})+", "", _ascii(look.box or ""))


def _expected(look: Look, message: Message) -> str:
    return _ascii("".join(agents.get(look.record.agent).keyboard.pastes(message.text)))


def _is_whole(shown: str, expected: str) -> bool:
    first, *rest = re.split(LABEL, shown)
    if not rest:
        return shown == expected
    return expected.startswith(first) and expected.endswith(rest[-1]) and all(piece in expected for piece in rest)


def _has_other_letters(look: Look, message: Message) -> bool:
    """Beyond ASCII a terminal may drop, compose or reorder letters, but it adds none. Those are the user's."""
    shown = _beyond_ascii(re.sub(LABEL, "", look.box or ""))
    return bool(shown and shown - _beyond_ascii(message.text))


def _beyond_ascii(text: str) -> Counter[str]:
    letters = re.sub(_DRAWN, "", unicodedata.normalize("NFD", text))
    return Counter(letter for letter in letters if unicodedata.category(letter)[0] not in "MC")


def _ascii(text: str) -> str:
    """A terminal may draw any other character in its own way, and an agent may escape a pasted @."""
    return re.sub(r"[^!-~]|\\+(?=@)", "", unicodedata.normalize("NFD", text))


def _letters(text: str) -> str:
    return re.sub(r"[^!-~\w]", "", unicodedata.normalize("NFC", text[-5000:]))
