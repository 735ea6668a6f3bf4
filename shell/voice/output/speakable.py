"""Turns text for a screen into something worth hearing."""

import re

from ....base.text import printable
from ....base.words import split_runs
from ....sessions.row import Row
from ....sessions.state import Need, State

MAX_WORDS = 28
MAX_DETAIL_WORDS = 14
MAX_CHARACTERS = 2000
ALLOW = "Allow it?"
_REWRITES = (
    (r"\[([^\]]*)\]\([^)]*\)|</?[a-zA-Z][^<>]*>", r"\1"),  # Markdown links and tags
    (r"\b[a-z]+://\S*[^\s.,?!]", "a link"),
    (r"\b(?=[a-f-]*\d)(?=[\d-]*[a-f])[\da-f]{7,}(?:-[\da-f]{4,})*\b", ""),  # hashes and ids
    (r"(?<!\S)[^\s/]*(?:/[^\s/]*)*/(?=[^\s/])", ""),  # of a path, the last part
    (r"\$(\d+(?:\.\d+)?)", r"\1 dollars"),
    (r"#(?=\d)", "number "),
    (r"&&?", " and "),
    (r"[^\w\s.,?!:;'’%]|_", " "),  # also `[[`, with which say, piper and espeak-ng take commands
    (r"\s+(?=[.,?!:;](?:\s|$))", ""),
)


def speakable(text: str) -> str:
    """One short line without paths, hashes or markup. A question at the end is never what gets cut."""
    words = _plain(text if len(text) < MAX_CHARACTERS else f"{text[: MAX_CHARACTERS // 2]} {text[-200:]}").split()
    if len(words) <= MAX_WORDS:
        return " ".join(words)
    last = re.split(r"(?<=[.?!]) ", " ".join(words))[-1].split()
    ending = (last if len(last) < MAX_WORDS // 2 else ["Go", "ahead?"]) if words[-1].endswith("?") else []
    start = " ".join(words[: MAX_WORDS - len(ending) - 6]).rstrip(".,?!:;")
    return " ".join([f"{start}; the rest is on the screen.", *ending])


def whole(question: str) -> str:
    """A question, with nothing cut: a yes covers only what was said."""
    return " ".join(_plain(question).split())


def news(row: Row) -> str:
    """`auth audit wants to run npm audit fix.` It says so when part of a request is left out."""
    if row.state is State.IDLE and row.detail and row.ended != "finished":
        lead = {"asked": f"{row.name} ", "stopped": f"{row.name} stopped: "}.get(row.ended, "")
        return lead + " ".join(_plain(row.detail[:MAX_CHARACTERS]).split()[: 2 * MAX_DETAIL_WORDS])
    if row.state is not State.BLOCKED:
        return f"{row.name} {'has died' if row.state is State.DIED else 'has finished'}."
    request = row.detail[:MAX_CHARACTERS] if row.needs is Need.APPROVAL else "is waiting for you"
    words = _plain(request).split()
    start = " ".join(words[:MAX_DETAIL_WORDS]).rstrip(".,?!:;")
    complete = split_runs(start) == split_runs(request)
    return f"{row.name} {start}{'' if complete else '; the rest is on the screen'}."


def _plain(text: str) -> str:
    text = printable(text)
    for pattern, spoken in _REWRITES:
        text = re.sub(pattern, spoken, text)
    return text
