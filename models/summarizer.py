"""One line for a session: what was worked on, and how it ended."""

import re
from collections.abc import Iterator, Sequence

from ..base.text import shorten
from .words import telling

FIRST_PROMPTS = 4
TURN_CHARACTERS = 700
TOPIC_WIDTH, ENDING_WIDTH = 90, 70
ENOUGH_WORDS = 3
# Words that every plan and every closing report has, whatever its subject.
_ROUTINE = frozenset(
    """add added assistant build builds change changed changes clean cleanly complete completed context done everything
    fix fixed fixes following good great green happened implement implementation implemented issues lint linter look
    made overview pass passed passes passing perfect plan ready see set successfully summary take test tests
    typecheck updated verified work
    """.split()  # noqa: SIM905
)
_MARKUP = re.compile(r"```.*?(?:```|\Z)|\[Image[^\]]*\]|\*\*|`|^[ \t]*(?:#+ (?:Plan: )?|[-*>|] |\d+\. )", re.S | re.M)
_LONG_PATH = re.compile(r"(?<![^\s(\"'])(?:https?://|[~.@]?/?)(?:[\w.@~-]+/){2,}(?=[\w.-])")


def plain(title: str, prompts: Sequence[str], ending: str) -> str:
    """In the session's own words: its title or first telling sentence, then that of the last reply."""
    topic = shorten(title or _most_telling(prompts) or (prompts[0] if prompts else ""), TOPIC_WIDTH)
    outcome = shorten(_most_telling([ending]), ENDING_WIDTH)
    return " → ".join(filter(None, (topic, outcome)))


def _most_telling(texts: Sequence[str]) -> str:
    """The first sentence that says enough, or else the one that says most."""
    best, most = "", -1
    for sentence in _sentences(texts):
        said = sum(word not in _ROUTINE and not word.isdigit() for word in telling(sentence))
        if said > most:
            best, most = sentence, said
        if said >= ENOUGH_WORDS:
            break
    return best


def _sentences(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        for sentence in re.split(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.) +|\n", _MARKUP.sub("", text)):
            if sentence := (_LONG_PATH.sub("", sentence) if "/" in sentence else sentence).strip(" .:-"):
                yield sentence
