"""What the embedded model was not trained to see round a command: conditions, flags, exclusions and long messages.

These are taken off the utterance before the model reads the rest. Their words are in `phrases/framing.toml`.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from .. import table
from ..language import replies
from ..names import mentions
from ..plan.clause import NONE, SURE, Clause, is_command
from ..plan.context import Context
from ..table import Risk

Read = Callable[[str], list[Clause]]

UNSURE = SURE - 0.01
STAND_IN = "add a test for the empty case"
_SENTENCE_END = re.compile(r"[\w)\"'`][.?!]+\s+\S|\n")


@cache
def _forms() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "language/phrases/framing.toml").read_text(encoding="utf-8"))


def _find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern.format(**_forms()["parts"]), text, re.IGNORECASE | re.DOTALL)


def clauses(text: str, read: Read, context: Context) -> list[Clause]:
    def inner(words: str) -> list[Clause]:
        return _forwarded(words, context) or _whole_message(words, read, context) or _flagged(words, read, context)

    if _find(_forms()["pasted"], text[:300]):
        return [Clause(NONE, said=text)]
    return _conditional(text, inner, context) or inner(text)


def _conditional(text: str, read: Read, context: Context) -> list[Clause]:
    """A condition before a command, or after one that has no message for it to be part of."""
    for event, happens in _forms()["events"].items():
        for form in ("leading", "trailing"):
            part = text[:200] if form == "leading" else text[-200:]
            found = _find(_forms()[form].replace("EVENT", happens), part)
            if not found or (found["who"] and not mentions.is_mention(found["who"], context)):
                continue
            rest = text[found.end() :] if form == "leading" else text[: len(text) - len(found[0])]
            commands = read(rest)
            if form == "trailing" and "text" in commands[-1].slots and event != "limit-resets":
                continue
            if not all(is_command(c.verb) and table.verbs()[c.verb].risk is not Risk.READ for c in commands):
                return []
            if form == "trailing" and commands[-1].slots.get("merge") and event == "checks-pass":
                return commands  # a merge waits for the checks by itself
            who = (found["who"],) if found["who"] else ()
            when = Clause("when", who, {"event": event}, UNSURE, said=found[0], trailing=form == "trailing")
            return [when, *commands] if form == "leading" else [*commands, when]
    return _unwatchable(text, read)


def _unwatchable(text: str, read: Read) -> list[Clause]:
    """A change that is to wait for something else must not run now."""
    for kind in ("later", "condition"):
        if found := _find(_forms()[kind], text[:400]):
            commands = read(text[found.end() :] if found.start() == 0 else text[: found.start()])
            last = commands[-1]
            waits = not found.start() or "text" not in last.slots
            if waits and last.confidence >= SURE and last.verb in _forms()["waiting_verbs"]:
                return [Clause(NONE, said=text, lacking=_forms()["cannot"][kind])]
    return []


def _forwarded(text: str, context: Context) -> list[Clause]:
    """ "Send those back to it" and "have codex address the review" are about what tess holds, and are no message."""
    for what, pattern in _forms()["forwarding"].items():
        if (found := _find(pattern, text[:200])) and mentions.is_mention(found["who"], context):
            return [Clause("forward", (found["who"],), {"what": what} if what != "all" else {}, said=text)]
    return []


def _whole_message(text: str, read: Read, context: Context) -> list[Clause]:
    """After a colon, and once it is past its first sentence, a message runs to the end."""
    for end, after_colon in _openings(text, context):
        rest, said = _trimmed(text[end:]), read(text)
        if said[-1].slots.get("text") == rest and said[-1].confidence >= SURE:
            return said
        plain = after_colon or bool(_SENTENCE_END.search(rest))
        opening = text[:end] if after_colon else text[:end].removesuffix("to ") + "to "
        *before, opened = read(opening + STAND_IN)
        if not rest or opened.verb not in ("tell", "spawn") or opened.slots.get("text") != STAND_IN:
            continue
        if opened.confidence < SURE:
            continue
        whole = replace(opened, slots={**opened.slots, "text": rest}, said=text)
        found = said[len(before) :]
        if _is_cut_for_tess(found, whole, context):
            return [*before, *(replace(c, confidence=min(c.confidence, UNSURE)) if plain else c for c in found)]
        doubted = [replace(clause, confidence=min(clause.confidence, UNSURE)) for clause in said]
        if not plain and found and found[0].confidence >= SURE and (len(found) > 1 or _is_retraction(rest, found[0])):
            return doubted if found[0].mentions == whole.mentions else said
        kept = len(found) == 1 and found[0].verb == "tell" and found[0].mentions == whole.mentions
        if not plain and kept and _drops_only_courtesies(rest, found[0].slots.get("text", "")):
            dropped = rest.replace(found[0].slots.get("text", ""), " ")
            return doubted if replies.read(dropped).rest else said
        return [*before, whole if plain else replace(whole, confidence=UNSURE)]
    return []


def _openings(text: str, context: Context) -> list[tuple[int, bool]]:
    """Where a message may begin: after the first colon, and after `tell NAME`."""
    places = []
    if (colon := re.match(r"([^:.?!\n]{4,160}):\s+", text)) and not mentions.is_mention(colon[1], context):
        places.append((colon.end(), True))
    if tell := _find(_forms()["telling"], text[:80]):
        named = [end for start, end in mentions.find(text[tell.end() : tell.end() + 60], context) if not start]
        carrier = named and re.match(r"(?i),?\s+(?:to\s+|that\s+(?!is\b|was\b))?", text[tell.end() + named[0] :])
        if carrier and not _find(_forms()["more_targets"], text[tell.end() + named[0] :][:40]):
            places.append((tell.end() + named[0] + carrier.end(), False))
    return sorted(places)


def _is_cut_for_tess(found: list[Clause], whole: Clause, context: Context) -> bool:
    """Whether the model found an option, or a further command that names a live session."""
    if not found or found[0].verb != whole.verb or "text" not in found[0].slots or found[0].confidence < SURE:
        return False
    if len(found) == 1:
        return found[0].slots.keys() != whole.slots.keys() and not _SENTENCE_END.search(found[0].slots["text"])
    named = (words for clause in found[1:] for words in clause.mentions if not _is_pronoun(words))
    starts = whole.verb == "spawn" and any("agent" in clause.slots for clause in found[1:])
    return starts or any(mentions.is_mention(words, context) for words in named)


def _is_pronoun(words: str) -> bool:
    return tuple(words.lower().split()) in replies.forms("pronouns") | replies.forms("everyone")


def _is_retraction(rest: str, clause: Clause) -> bool:
    return bool(_find(_forms()["retraction"], rest)) and clause.slots.get("text") != rest


def _drops_only_courtesies(rest: str, text: str) -> bool:
    head, _, tail = rest.partition(text) if text else ("", "", rest)
    tag = "?" in tail and replies.read(tail).kind is not replies.Kind.FILLER  # ", right?" makes it a question
    return len(head.split()) <= 1 and len(tail.split()) <= 4 and replies.read(head).kind is None and not tag


def _trimmed(words: str) -> str:
    words = words.strip()
    quoted = words[:1] + words[-1:] in ('""', "“”") and words[0] not in words[1:-1]
    return words[1:-1] if quoted else re.sub(r"(?<=[^.\s/])\.$", "", words)


def _flagged(text: str, read: Read, context: Context) -> list[Clause]:
    """With the flags that were said of a single command. Inside a message, such words are the message's."""
    rest, slots = text, dict[str, Any]()
    for flag, pattern in _forms()["flags"].items():
        if len(text) < 400 and (found := _find(pattern, rest)):
            rest = f"{rest[: found.start()]} {rest[found.end() :]}".strip()
            slots[flag] = found.groupdict().get("value") or True
    plain = read(text)
    if len(plain) == 1 and plain[0].verb in ("attach", "diff") and _find(_forms()["in_the_editor"], text):
        return [replace(plain[0], verb="open")]
    if slots and plain[0].verb not in ("tell", "todo_add"):
        first, *later = read(rest)
        verb = table.verbs().get(first.verb)
        if verb and slots.keys() <= verb.slots.keys():
            values = {name: value if value is True else verb.slots[name].value(value) for name, value in slots.items()}
            sure = first.confidence if not later and "text" not in first.slots else min(first.confidence, UNSURE)
            plain = [replace(first, slots={**first.slots, **values}, confidence=sure), *later]
        elif verb and "dry_run" in slots and verb.risk is not Risk.READ:
            return [Clause(NONE, said=text, lacking=f"tess cannot do that: {verb.command} has no dry run.")]
    return [_sparing(clause) for clause in _redirected(plain)]


def _redirected(found: list[Clause]) -> list[Clause]:
    """An agent that is stopped and then told something is to be interrupted, since a killed one hears nothing."""
    if [clause.verb for clause in found] != ["kill", "tell"] or not {*found[1].mentions} <= {"it", "him", "her"}:
        return found
    return [replace(found[0], verb="interrupt", slots=found[1].slots, confidence=min(c.confidence for c in found))]


def _sparing(clause: Clause) -> Clause:
    """ "All but billing", where the model took billing for a second target or passed over it."""
    said = clause.said.replace(clause.slots.get("text") or "\0", "")
    if not clause.mentions or not (found := _find(_forms()["excepting"], said)):
        return clause
    meant = tuple(words for words in clause.mentions if 0 <= said.find(words) <= found.start("word"))
    if len(meant) != 1 or _find(_forms()["excepting"], meant[0]):
        return clause
    spared = clause.mentions[1:] or tuple(re.split(r",? and |, ", found["who"]))
    return replace(clause, mentions=meant, spared=spared)
