"""Reading a reply to tess's question: a slot's value, or a correction of the steps that were proposed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import UsageError
from ...base.words import words_of
from ...sessions.reserved import ALL
from ..language import option_values, replies
from ..language.numbers import SLANG, with_digits
from ..names import bind, mentions, referents, resolve
from ..names.resolve import Resolution
from ..plan.context import Context
from ..plan.plan import NEW, Draft
from ..policy import questions
from ..table.step import Step
from .meaning import todos

LONGEST_VALUE = 4  # words, for a slot that is not free text
LONGEST_DESCRIPTION = 12


def completed(drafts: Sequence[Draft], text: str, context: Context, sure: bool) -> list[Draft] | None:
    """The drafts with their first gap filled; None when the text is no answer to that."""
    first = next(draft for draft in drafts if draft.gap)
    assert first.gap
    slot = first.verb.slots[first.gap.slot]
    if slot.flag and slot.arg.kind == "session":  # as `--join` is
        found = _which(first, _correction(text), context)
        if not found or len(found.names) != 1 or ALL in found.names:
            return None
        joined = replace(_with(first, slot.name, found.names[0]), sure=first.sure and found.sure)
        return [joined if draft is first else draft for draft in drafts]
    if first.gap.slot != first.verb.session_slot:
        filled = _with_todo(first, text, sure, context) if first.gap.slot == "ids" else _with_value(first, text, sure)
        return [filled if draft is first else draft for draft in drafts] if filled else None
    if not (found := _which(first, _correction(text), context)):
        return None
    done: list[Draft] = []
    for draft in drafts:
        # "Ship the api one and tear it down" lacks one name, not two.
        same = draft.gap and draft.gap.slot == draft.verb.session_slot and _refers_back(draft.gap.said, first.gap.said)
        done += bind.aim(replace(draft, gap=None), found, text, context) if same else [draft]
    return done


def corrected(drafts: Sequence[Draft], text: str, context: Context) -> list[Draft] | None:
    """The drafts after "no, I meant billing" or "no, use codex"; None when the text is something else."""
    from ...sessions import agents

    meant = _correction(text)
    if renumbered := _renumbered(drafts, meant):
        return [_with(drafts[0], *renumbered)]
    wrong = {draft.session for draft in drafts} - {None}
    if len(wrong) == 1 and words_of(meant) not in replies.forms("pronouns"):
        found = referents.several(meant, context) or mentions.named(meant, context)
        if found and wrong.isdisjoint(found.names):
            return [new for old in drafts for new in (bind.aim(old, found, meant, context) if old.session else [old])]
    agent = "".join(replies.content(meant))
    if len(drafts) == 1 and "agent" in drafts[0].verb.slots and agent in agents.names():
        return [_with(drafts[0], "agent", agent)]
    return None


def afterwards(done: Sequence[Draft], text: str, context: Context) -> list[Draft] | None:
    """The same once the steps have run, when a second spawn, undo or rename would not put the first one right."""
    step, meant = done[0].step, _correction(text)
    started = context.last if step.verb == "spawn" and context.last != NEW else None
    if (number := _renumbered(done, meant)) and step.verb in ("spawn", "undo"):
        capped = started and number[0] == "budget"
        return [Draft(Step("budget", {"session": started, "usd": number[1]}, step.host))] if capped else None
    drafts, name = corrected(done, text, context), meant.strip(" .!")
    renames = len(done) == 1 and step.verb in ("spawn", "rename") and "name" in step.slots
    if drafts or not renames or len(name.split()) != 1 or not {"meant", "mean"} & {*words_of(text)}:
        return drafts
    return [Draft(Step("rename", {"session": step.slots["name"], "name": name.lower()}, step.host))]


def _renumbered(drafts: Sequence[Draft], meant: str) -> tuple[str, object] | None:
    """The one number of the one step, and the value that the words give it, if they are only a number."""
    said = [word for word in with_digits(words_of(meant)) if (word,) not in replies.forms("around_a_number")]
    if len(drafts) != 1 or not said or not all(re.fullmatch(r"\$?[0-9.,]+", word) or word in SLANG for word in said):
        return None
    given = [drafts[0].verb.slots[name] for name in drafts[0].step.slots]
    slots = [slot for slot in given if slot.type in (int, float) and not slot.arg.hidden]
    if len(slots) != 1 or slots[0].label == "SECONDS":  # its unit is no longer known
        return None
    number = option_values.quantity(meant, slots[0].label.lower())
    try:
        return slots[0].name, slots[0].value("" if number is None else f"{number:.15g}")
    except UsageError:
        return None


def left_out(text: str, context: Context) -> str:
    """What a correction passes over, unless it names the wrong session: "not yet" of "billing, not yet"."""
    refused = (part for part in _parts(replies.read(text).rest) if words_of(part)[:1] == ("not",))
    return ", ".join(part for part in refused if not mentions.named(part[len("not") :].strip(), context))


def _parts(rest: str) -> list[str]:
    return [part.strip() for part in re.split(r"(?i),|\bbut\b|(?=\bnot\b)", rest)]


def _correction(text: str) -> str:
    """`billing` of "no, I meant billing", "billing, not auth" and "not auth, billing"."""
    rest = replies.read(text).rest
    kept = [part for part in _parts(rest) if part and words_of(part)[:1] != ("not",)]
    refused = words_of(text[: len(text) - len(rest)])[-1:] in (("dont",), ("not",), ("never",))
    return " ".join(kept) if not refused else ""


def _refers_back(said: str, earlier: str) -> bool:
    return said in ("", earlier) or words_of(said) in replies.forms("pronouns")


def _which(draft: Draft, text: str, context: Context) -> Resolution | None:
    """An answer may name several: "api and ui", "the first and the third"."""
    parts = [part for part in re.split(r"(?i),|&|\band\b", text) if words_of(part)]
    parts = [part for part in parts if words_of(part) != ("both",) or not parts[1:]]
    each = [_one(draft, re.sub(r"(?i)^\s*both (?!of)", "", part).strip(), context) for part in parts]
    if each[1:] and all(found and found.names and ALL not in found.names for found in each):
        return Resolution(tuple(dict.fromkeys(name for found in each if found for name in found.names)), (), False)
    return _one(draft, text, context)


def _one(draft: Draft, text: str, context: Context) -> Resolution | None:
    assert draft.gap
    offered = questions.offered(draft, context)
    candidates = [row for row in context.rows if row.name in draft.gap.candidates]
    place = replies.ordinal(text, len(offered))
    digits = "".join(with_digits(replies.content(text)))
    if place is not None and not any(digits in re.findall(r"\d+", name) for name in offered):
        return Resolution((offered[place],), (), True)
    among = mentions.named(text, context, candidates) if candidates else None
    if among and (among.names or among.candidates):
        return among
    if found := referents.several(text, context) or mentions.named(text, context):
        return Resolution() if ALL in found.names and replies.holds(words_of(text), "a_pair") else found
    said = words_of(text)
    if not (replies.leading(said, "describing") and len(said) <= LONGEST_DESCRIPTION) or "?" in text:
        return None
    found = resolve.resolve(text, candidates or context.rows, context.last, context.nicknames)
    return replace(found, sure=False) if found.names and ALL not in found.names else None


def _with_todo(draft: Draft, text: str, sure: bool, context: Context) -> Draft | None:
    """By its place in the list that was just shown, or else by its id or words. Beyond the list, tess asks again."""
    if (ids := todos.at_places(text, context.recent.todos)) is not None:
        return _with(draft, "ids", ids) if ids else draft
    words = option_values.items(text) if sure and not replies.is_question(text) else []
    return replace(_with(draft, "ids", words), sure=draft.sure and not words[1:]) if words else None


def _with_value(draft: Draft, text: str, sure: bool) -> Draft | None:
    assert draft.gap
    slot, said = draft.verb.slots[draft.gap.slot], words_of(text)
    if slot.arg.kind == "text":
        return replace(_with(draft, slot.name, text.strip()), sure=draft.sure and sure)
    if len(said) > LONGEST_VALUE or not sure:
        return None
    try:
        word = "".join(with_digits(said)) if slot.type in (int, float) else "-".join(text.strip(" .!").split())
        return _with(draft, slot.name, slot.value(word))
    except UsageError:
        return None


def _with(draft: Draft, slot: str, value: object) -> Draft:
    return Draft(draft.step._replace(slots={**draft.step.slots, slot: value}), draft.sure)
