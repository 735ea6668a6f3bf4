"""Turns text for a screen into something worth hearing."""

import re

from ....base.text import printable

MAX_WORDS = 20  # of one piece, which is what is said again after an interruption
MAX_CHARACTERS = 40_000
_MARKS = (
    (r"\$(\d+(?:\.\d+)?)", r"\1 dollars"),
    (r"#(?=\d)", "number "),
    (r"&&?", " and "),
    (r"[^\w\s.,?!:;'’%]|_", " "),  # also `[[`, with which say, piper and espeak-ng take commands
    (r"\s+(?=[.,?!:;](?:\s|$))", ""),
    (r"(?<=[.?!])[.,]+(?=\s|$)", ""),
)
_PROSE = (
    (r"\[([^\[\]]*)\]\([^()]*\)|</?[a-zA-Z][^<>]*>", r"\1"),  # Markdown links and tags
    (r"\b[a-z]{1,10}://\S*[^\s.,?!]", "a link"),
    (r"\b(?=[a-f-]{0,40}\d)(?=[\d-]{0,40}[a-f])[\da-f]{7,}(?:-[\da-f]{4,})*\b", ""),  # hashes and ids
    (r"(?<!\S)(\d+)/(\d+)(?![\w/])", r"\1 of \2"),
    (r"(?<!\S)([A-Za-z]+)/([A-Za-z]+)(?![\w/-]|\.\w)", r"\1 \2"),  # "read/write"
    (r"(?<!\S)\S*/(?=[^\s/])", ""),  # of a path, the last part
    (r"\+(\d+) −(\d+)", r"with \1 added and \2 removed"),
    (r" [·—–] |—", ", "),
    (r"→|->|=>", " to "),
    (r" ===? ", " equals "),
    (r" !==? ", " is not "),
    (r"…", "."),
    (r"(?<=\w)\(\)", ""),
)
_HELP = (
    (r"[;.] [Ss]ee tess help(?: all)?(?:\.|$)", ". Ask me what I can do."),
    (r"[;.] [Ss]ee tess help ([a-z]+(?: [a-z]+)?)(?:\.|$)", r". Say help \1 to hear what it does."),
    (r",? (?:which tess help lists|as in tess help [a-z ]+)", ""),
)
_SYMBOLS = {
    "||": "or",
    "|": "pipe",
    ">>": "appended to",
    ">": "into",
    "<": "from",
    "/": "slash",
    "\\": "backslash",
    "~": "home",
    "*": "star",
    "=": "equals",
    "@": "at",
    "+": "plus",
}
_EXACT = (
    (r"\bhttps?://", ""),
    (r"(?<![\w.\"'”)])\.\.(?!\.)", " dot dot "),
    (r"(?<![^\s/*])\.", " dot "),
    (r"(?<!\S)--(?=\w)", " dash dash "),
    (r"(?<!\S)-(?=\w)", " dash "),
    (r"\$(?=[A-Za-z_({])", " dollar "),
    *((re.escape(symbol), f" {name} ") for symbol, name in _SYMBOLS.items()),
    (r"(?<=[^\s.,?!:;])[ \t]*\n", ", "),
)


def plain(text: str) -> str:
    """Without paths, hashes or markup."""
    return _rewritten(text[:MAX_CHARACTERS], _PROSE)


def reply(text: str) -> str:
    """tess's own words, with something to say in place of a help page to read."""
    for pattern, spoken in _HELP:
        text = re.sub(pattern, spoken, text)
    return text


def whole(text: str) -> str:
    """A question or a request, with its paths, flags and symbols spelt out: a yes covers only what was said."""
    return _rewritten(text, _EXACT)


def pieces(spoken: str) -> list[str]:
    """Its sentences. A long one is cut at its commas, or else between words."""
    found: list[str] = []
    for sentence in re.split(r"(?<=[.?!]) ", spoken):
        words = sentence.split()
        while words:
            pauses = [at for at in range(MAX_WORDS // 3, MAX_WORDS) if words[at:] and words[at][-1] in ",;:"]
            cut = pauses[-1] + 1 if pauses and words[MAX_WORDS:] else MAX_WORDS
            found.append(" ".join(words[:cut]))
            words = words[cut:]
    return [piece for piece in found if re.search(r"\w", piece)]


def _rewritten(text: str, rewrites: tuple[tuple[str, str], ...]) -> str:
    text = printable(text)
    for pattern, spoken in (*rewrites, *_MARKS):
        text = re.sub(pattern, spoken, re.sub(r"[^\S\n]+", " ", text))
    return " ".join(text.split())
