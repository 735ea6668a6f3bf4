"""What a recogniser is told, so that it expects tess's words and the names of the live sessions.

Whisper gets a text that it takes to have been said just before. Parakeet gets words to favour.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from ..common_words import telling

MAX_NAMES = 16
MAX_TERMS = 12
MAX_TASK_CHARACTERS = 400
# On a scrap of sound Whisper may copy a sentence of its prompt, so none may change a live session.
# Told of "Tess" alone, it would write that for "Jess" and "test" too.
_OPENING = (
    "Jess, come here. Test the page. "
    "Spawn Claude or Codex. Approve it, deny it, kill it or ship it. Tess, merge the PR and add a todo."
)
_SECOND_OPENING = (
    "Test that later. Jess, good morning. Did Codex rebase, or was it Claude? "
    "Tess, who did I spawn, kill or ship? Tess, list my todos."
)
_FAVOURED = """
    ^tess ^jess ^yes ^no spawn claude codex kimi gemini opus sonnet haiku approve deny kill ship merge tell attach diff
    digest status todo blocked budget readonly rebase commit branch repo lint linter cache node npm git regex refactor
    schema config deploy async auth json yaml docker changelog readme makefile
"""
_ABOUT_A_NAME = (
    "Tess, show me the diff for {}.",
    "Is {} blocked?",
    "Tell me what {} said.",
    "Tess, attach to {}.",
    "What's the status of {}?",
    "Read the {} report.",
    "Tess, how is the {} one doing?",
)
_SECOND_ABOUT_A_NAME = (
    "Tess, what did {} change?",
    "Did I tell {} to stop?",
    "Tess, is the {} one done?",
    "How much has {} spent?",
    "Tess, take me to {}.",
    "What is {} asking?",
    "Tess, is {} idle?",
)


def first(names: Sequence[str], texts: Sequence[str]) -> str:
    return _prompt(_OPENING, _ABOUT_A_NAME, names, texts)


def second(names: Sequence[str], texts: Sequence[str]) -> str:
    """Shares no sentence with the first prompt, so that a copy of one does not come back from both."""
    return _prompt(_SECOND_OPENING, _SECOND_ABOUT_A_NAME, names, texts)


def favoured(names: Sequence[str], texts: Sequence[str]) -> str:
    words = telling(" ".join([*_spoken(names), *(text[:MAX_TASK_CHARACTERS] for text in texts[:MAX_NAMES])]))
    return " ".join([*_FAVOURED.split(), *(word for word in words if not word.startswith("test"))])


def _prompt(opening: str, about_a_name: Sequence[str], names: Sequence[str], texts: Sequence[str]) -> str:
    """Whisper follows whole sentences much better than a list of words."""
    spoken = _spoken(names) or ["that"]
    sentences = [sentence.format(name) for sentence, name in zip(about_a_name, spoken, strict=False)]
    return " ".join(filter(None, [_list([*_terms(texts, names), *spoken[len(sentences) :]]), opening, *sentences]))


def _spoken(names: Sequence[str]) -> list[str]:
    return [re.sub(r"[-_]+", " ", name[:40]) for name in names[:MAX_NAMES]]


def _terms(texts: Sequence[str], names: Sequence[str]) -> list[str]:
    known = " ".join(names).lower()
    each = [sorted(re.findall(r"\w{4,20}", text[:MAX_TASK_CHARACTERS]), key=len, reverse=True) for text in texts]
    terms = (term for rank in zip_longest(*each) for term in rank if term and term.lower() not in known)
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def _list(words: Iterable[str]) -> str:
    return joined + "." if (joined := ", ".join(words)) else ""
