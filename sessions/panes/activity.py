"""What an agent is doing, and what it was left waiting for."""

import os
import re
from contextlib import suppress

from ...base.text import shorten
from .. import store
from ..agents.base.hooks import Hook
from ..store.queue import TOKEN
from ..store.records import Record, storable

MAX_CHARACTERS = 200
NOTICE = "A note from tess:"  # begins a message that only informs an agent, as of an undo
_OPTION = r"\s*(?:[-*•]|\w[.)])\s|\s{2,}\S"
_OFFER = r"(?:(?:do you )?want|would you (?:also )?like|shall I)\b"
_COURTESY = (
    rf"(?i)anything else|(?:how|what) can I (?:help|do)|^\W*{_OFFER}(?!.*\bor\b)"
    r"(?:.*\b(?:also|too|as well|further)\b|(?: me to)? (?:commit|push|(?:open|create) \w+ (?:PR|pull request))\b)"
)
_AFTERWORD = (
    r"(?i)(?<=[?\uff1f])[*_)]*\s+(?:just |please )?(?:let me know|tell me|once you|I[^ ]*(?: wi)?ll wait)\b.*\s*\Z"
)


def note(record: Record, hook: Hook) -> None:
    with suppress(OSError):
        if hook.event == "tool":
            draft, call = record.folder / f"doing.{os.getpid()}", hook.call or f"{hook.tool_name}: {hook.command}"
            draft.touch(0o600)
            draft.write_bytes(shorten(call, MAX_CHARACTERS).strip(": ").encode())
            draft.replace(record.doing_file)
        elif hook.event in ("start", "request", "ran", "stop", "failed", "interrupted") or (
            hook.event == "prompt" and not re.search(TOKEN, hook.text)
        ):
            forget(record)


def forget(record: Record) -> None:
    """No hook ends a call that was interrupted, in some agents."""
    with suppress(OSError):
        record.doing_file.unlink()


def current(record: Record) -> tuple[str, float]:
    """The tool call and when it began, or nothing. It is only true of a session that is in a turn."""
    try:
        with record.doing_file.open("rb") as source:
            return source.read().decode(errors="replace"), os.fstat(source.fileno()).st_mtime
    except OSError:
        return "", 0


def is_aside(prompt: str) -> bool:
    return NOTICE in prompt[:200] and len(re.findall(TOKEN, prompt)) == 1


def question_in(reply: str) -> str:
    """The question that a reply ends with, perhaps before a list of choices. An offer to do more is none."""
    lines = [line for line in re.sub(_AFTERWORD, "", reply[-4000:]).split("\n") if line.strip()]
    while lines and re.match(_OPTION, lines[-1]) and not _asks(lines[-1]):
        lines.pop()
    question = re.split(r"(?<=[.!:。])\s+(?=[A-Z*])", lines[-1])[-1] if lines and _asks(lines[-1]) else ""
    return "" if re.search(_COURTESY, question) else shorten(question.strip("*_ \r"), MAX_CHARACTERS)


def _asks(line: str) -> bool:
    return line.rstrip("*_)\r ").endswith(("?", "\uff1f"))


def prompt_label(prompt: str) -> str:
    """As the log of turns holds it."""
    return shorten(re.sub(TOKEN, "", prompt[:1000]), 200)


def disown(record: Record, prompt: str) -> None:
    """A hook of the user's refused this prompt. If tess's own hook saw it too, that began no turn."""
    latest = "SELECT max(id) FROM turns WHERE session = ?"
    change = f"UPDATE turns SET aside = 1 WHERE id = ({latest}) AND before = '' AND prompt = ?"
    store.db().execute(change, (record.id, storable(prompt_label(prompt))))
