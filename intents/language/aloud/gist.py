"""What an agent's message comes to, in its own sentences: what was done, any catch, and what it asks."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ....base.text import printable

MOST_OPENING = 3
MOST_CATCHES = 2
MOST_AFTERWORDS = 2  # sentences after a question that is still the closing one
MOST_OPTIONS = 9
ENOUGH_WORDS = 8  # an opening with fewer gets the next sentence too
MAX_CHARACTERS = 40_000
CODE = "Some code is left out here."
_ITEM = r"(?:[-*•+]|(?P<number>\d{1,2}|[A-Za-z])[.)])\s+"
_END = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.?!。])\s+(?=[^a-z])"


class Sentence(NamedTuple):
    text: str
    kind: str
    """`prose`; `item`, the start of one in a list; or `aside`, such as a heading, a table's row or code."""
    number: str = ""

    @property
    def numbered(self) -> str:
        return f"{self.number}: {self.text}" if self.number else self.text


def sentences(message: str) -> list[str]:
    """All of it, without its Markdown."""
    return [sentence.numbered for sentence in _sentences(message)]


def of(message: str) -> str:
    found = list(_sentences(message))
    asked = _closing_question(found)
    telling = [at for at, each in enumerate(found) if at not in asked and _tells(each, found[at + 1 : at + 2])]
    opening, words = list[int](), 0
    for at in telling[:MOST_OPENING]:
        if words < ENOUGH_WORDS:
            opening.append(at)
            text = found[at].text
            words += 0 if text.endswith(":") or _is(text, "verdicts", whole=True) else len(text.split())
    catches = [at for cues in ("catches", "cautions") for at in telling[len(opening) :] if _is(found[at].text, cues)]
    chosen = set(list(dict.fromkeys(catches))[:MOST_CATCHES])
    chosen |= {at + 1 for at in chosen if found[at].text.endswith(":") and at + 1 in telling}
    said = [found[at].text for at in sorted({*opening, *chosen}) or (() if asked else range(len(found))[:1])]
    return " ".join([*(re.sub(":$", ".", text) for text in said), *(found[at].numbered for at in asked)])


def question(message: str) -> str:
    """The question that it ends with, and the choices that are listed beside that."""
    found = list(_sentences(message))
    return " ".join(found[at].numbered for at in _closing_question(found))


def _tells(sentence: Sentence, following: list[Sentence]) -> bool:
    leads_to_an_aside = sentence.text.endswith(":") and all(each.kind == "aside" for each in following)
    return not (
        sentence.kind == "aside"
        or _is(sentence.text, "empty", whole=True)
        or (leads_to_an_aside and len(sentence.text.split()) < ENOUGH_WORDS and not _is(sentence.text, "catches"))
    )


def _closing_question(found: list[Sentence]) -> list[int]:
    spoken = [at for at, each in enumerate(found) if each.kind != "aside"]
    asking = [
        at for at in spoken if found[at].text.endswith(("?", "\uff1f")) and not _is(found[at].text, "empty", True)
    ]
    if not asking:
        return []
    last = asking[-1]
    after = [at for at in spoken if at > last]
    items = [at for at in after if found[at].kind == "item"]
    if after[MOST_AFTERWORDS:] and after[0] not in items:
        return []
    first = max((at for at in spoken if at <= last and found[at].number in ("1", "A", "a")), default=None)
    if first is not None and not items and (found[last].number or _is(found[last].text, "choosing")):
        lead_in = [first - 1] if first and found[last].number else []
        items = [*lead_in, *(at for at in spoken if first <= at < last and found[at].number)]
    return sorted({*(at for at in asking[-2:] if at >= last - 1), *items[:MOST_OPTIONS]})


def _sentences(message: str) -> Iterator[Sentence]:
    if len(message) > MAX_CHARACTERS:
        message = f"{message[: MAX_CHARACTERS // 2]}\n\n{message[-MAX_CHARACTERS // 2 :]}"
    text = re.sub(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", f"\n# {CODE}\n", printable(message))
    for written in re.sub(r"(?<=[\w,])\n[ \t]{0,8}(?=[a-z]{2})", " ", text).split("\n"):  # a wrapped line goes on
        line = " ".join(written.split()).lstrip("> ")
        aside = bool(re.match(r"#+ |\||\*\*[^*]+\*\*:?$", line))
        line = re.sub(r"\*\*|`", "", line).strip("#| ").replace(" | ", ", ")
        item = re.match(_ITEM, line)
        line = line[item.end() :] if item else line
        for at, part in enumerate(re.split(_END, line) if re.search(r"\w", line) else ()):
            ending = "" if part.rstrip(")\"'”*_").endswith((*".?!:。", "\uff1f")) else "."
            if item and not at:
                yield Sentence(part + ending, "item", item["number"] or "")
            else:
                yield Sentence(part + ending, "aside" if aside else "prose")


def _is(sentence: str, cues: str, whole: bool = False) -> bool:
    plain = sentence[:1000].replace("’", "'")
    return bool(_cues(cues).fullmatch(plain.strip(" .!:?")) if whole else _cues(cues).search(plain))


@cache
def _cues(name: str) -> re.Pattern[str]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return re.compile(rf"\b(?:{'|'.join(lists[name])})\b", re.IGNORECASE)
