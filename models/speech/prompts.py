"""What Whisper is told was said just before, so that it expects tess's words and the names of the live sessions."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

MAX_NAMES = 16
MAX_TERMS = 12
MAX_TASK_CHARACTERS = 400
# On a scrap of sound Whisper may copy a sentence of its prompt, so none may change a live session.
_OPENING = "Spawn Claude or Codex. Approve it, deny it, kill it or ship it. Tess, merge the PR and add a todo."
_ABOUT_A_NAME = (
    "Tess, show me the diff for {}.",
    "Is {} blocked?",
    "Tell me what {} said.",
    "Tess, attach to {}.",
    "What's the status of {}?",
    "Read the {} report.",
    "Tess, how is the {} one doing?",
)


def conversational(names: Sequence[str], texts: Sequence[str]) -> str:
    """Whisper follows whole sentences much better than a list of words."""
    spoken = _spoken(names) or ["that"]
    sentences = [sentence.format(name) for sentence, name in zip(_ABOUT_A_NAME, spoken, strict=False)]
    return " ".join(filter(None, [_list([*_terms(texts, names), *spoken[len(sentences) :]]), _OPENING, *sentences]))


def plain(names: Sequence[str], texts: Sequence[str]) -> str:
    """Shares no sentence with the other prompt, so that a copy of one does not come back from both."""
    return f"{_list(_terms(texts, names))} Tess, Claude, Codex. Sessions: {_list(_spoken(names))}".strip()


def _spoken(names: Sequence[str]) -> list[str]:
    return [re.sub(r"[-_]+", " ", name[:40]) for name in names[:MAX_NAMES]]


def _terms(texts: Sequence[str], names: Sequence[str]) -> list[str]:
    known = " ".join(names).lower()
    each = [sorted(re.findall(r"\w{4,20}", text[:MAX_TASK_CHARACTERS]), key=len, reverse=True) for text in texts]
    terms = (term for rank in zip_longest(*each) for term in rank if term and term.lower() not in known)
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def _list(words: Iterable[str]) -> str:
    return joined + "." if (joined := ", ".join(words)) else ""
