"""A reply in the plan's own words: "yes, ship it", "but don't merge it", "just kill billing".

No parser is asked. A reply with any word that the plan does not explain is none of these.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...base.words import split_runs, words_of
from ...sessions.reserved import ALL
from ..language import replies
from ..language.numbers import VALUES
from ..plan.context import Context
from ..plan.plan import Draft
from ..policy import policy, wording
from ..table.step import Step, placed

LONGEST = 300  # characters


@dataclass
class Part:
    """A stretch of the reply that asks for something, or that rules something out."""

    against: bool = False
    only: bool = False
    several: bool = False
    pieces: set[str] = field(default_factory=set)
    """Of sessions' names."""
    verbs: set[str] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)


def restates(text: str, drafts: Sequence[Draft], wording_of_offer: str = "") -> bool:
    """Whether it is a yes that names all of the plan, or none of it, and nothing else."""
    kind, rest = replies.read(text)
    parts = _parts(text, drafts, wording_of_offer)
    if kind is not replies.Kind.YES or not rest or not parts or not replies.is_plainly_marked(text):
        return False
    many = len(drafts) > 1 or drafts[0].session == ALL
    if words_of(text)[-1:] in replies.forms("unfinished") or (many and "one" in words_of(text)):
        return False
    if any(part.against or (part.only and many) for part in parts):
        return False
    said = Part(several=any(part.several for part in parts))
    for part in parts:
        said = replace(said, pieces=said.pieces | part.pieces, verbs=said.verbs | part.verbs)
        said.flags |= part.flags
    given = {name for draft in drafts for name in draft.step.slots if _is_given_flag(draft, name)}
    if said.flags != (given if said.verbs or said.flags else set()) or (said.flags and not said.verbs):
        return False
    if len({draft.step.verb for draft in drafts}) > 1:
        return said.several and not (said.verbs or said.pieces)
    if said.pieces:
        names = [set(split_runs(draft.session or "")) for draft in drafts]
        return all(said.pieces & own.difference(*(other for other in names if other != own)) for own in names)
    return said.several == many or bool(wording_of_offer and not many)  # "yes, send them" of the failures


def reshaped(text: str, drafts: Sequence[Draft], context: Context) -> list[Draft] | None:
    """The drafts that the reply leaves, with the flags that it adds or takes away. None if it does something else."""
    whole = [each for draft in drafts for each in _spelt_out(draft, context)]
    parts = _parts(text, whole) or []
    wanted = [part for part in parts if not part.against and (part.pieces or part.verbs)]
    kept = [draft for draft in whole if not wanted or any(_concerns(part, draft, whole) for part in wanted)]
    for part in parts:
        if part.flags:
            aimed = replace(part, verbs=set())
            kept = [_flagged(d, part.flags, not part.against) if _concerns(aimed, d, whole) else d for d in kept]
        elif part.against and (part.pieces or part.verbs):
            kept = [draft for draft in kept if not _concerns(part, draft, whole)]
        elif part.verbs and (part.only or replies.read(text).kind is replies.Kind.NO):
            further = wording.FURTHER.keys() - {flag for other in parts for flag in other.flags}
            kept = [_flagged(draft, further, False) for draft in kept]
    return kept if [draft.step for draft in kept] != [draft.step for draft in whole] else None


def _parts(text: str, drafts: Sequence[Draft], wording_of_offer: str = "") -> list[Part] | None:
    if len(text) > LONGEST:
        return None
    pieces = {piece for draft in drafts if draft.session != ALL for piece in split_runs(draft.session or "")}
    sessions = list(dict.fromkeys(draft.session for draft in drafts if draft.session))
    offered = set(split_runs(re.split(r"[.:] ", wording_of_offer)[-1]))
    offered |= {word for (word,) in replies.forms("after_sending")} if "send" in offered else set()
    parts: list[Part] = []
    for stretch in re.split(r"[,;.!:]", text):
        said = words_of(stretch) if any(part != Part() for part in parts) else _without_yes(words_of(stretch))
        parts.append(part := Part())
        for word in split_runs(" ".join(said)):
            verbs = {d.step.verb for d in drafts if _among(word, f"{wording.command(d.step)} {d.verb.command}")}
            flags = {name for draft in drafts for name in _flags_called(word, draft)}
            if word in pieces and not (verbs and not part.verbs):
                part.pieces.add(word)
            elif _is(word, "leaving_out") or (word == "but" and part.several):
                parts.append(part := Part(against=True))
            elif _is(word, "keeping_only") or word == "but":
                parts.append(part := Part(only=word != "but"))
            elif (at := _place(word, len(sessions))) is not None:
                part.pieces.update(split_runs(sessions[at]))
            elif _is(word, "several"):
                part.several = True
            elif _is(word, "in_passing") or _is(word, "adding") or (part.against and _is(word, "as_it_is")):
                continue
            elif verbs or flags or word in offered:
                if verbs and part.verbs and not verbs & part.verbs:
                    parts.append(part := Part(against=part.against))
                part.verbs |= verbs or (set() if flags else _verbs(drafts))
                part.flags |= set() if verbs else flags
            else:
                return None
    return parts


def _without_yes(said: tuple[str, ...]) -> tuple[str, ...]:
    return _without_yes(said[length:]) if (length := replies.leading(said, "yes")) else said


def _is(word: str, name: str) -> bool:
    return (word,) in replies.forms(name)


def _place(word: str, count: int) -> int | None:
    """Of "second" or "last". A number may be a count, as in "those two"."""
    return replies.ordinal(word, count) if count > 1 and word.isalpha() and word not in VALUES else None


def _verbs(drafts: Sequence[Draft]) -> set[str]:
    return {draft.step.verb for draft in drafts}


def _among(word: str, phrase: str) -> bool:
    """Whether it is a word of the phrase, or a form of one: `merging` for `merge`."""
    forms = (form for own in split_runs(phrase) for form in (own, f"{own.removesuffix('e')}ing", f"{own}{own[-1]}ing"))
    return word in forms or word == phrase.replace(" ", "")


def _flags_called(word: str, draft: Draft) -> list[str]:
    """The switches of its verb that the word names, whether they are on or off."""
    named = []
    for name, slot in draft.verb.slots.items():
        phrase = wording.SPELT_OUT.get(name, name) if name in wording.FURTHER else name.replace("_", " ")
        if slot.flag and slot.type is bool and not slot.arg.hidden and (_among(word, phrase) or word == name):
            named.append(name)
    return named


def _is_given_flag(draft: Draft, name: str) -> bool:
    slot = draft.verb.slots[name]
    return bool(slot.flag) and not slot.arg.hidden and draft.step.slots[name] not in (None, False, "")


def _names(part: Part, drafts: Sequence[Draft]) -> set[str]:
    """Those that were said in full, and those that hold a piece that is left."""
    names = {draft.session: set(split_runs(draft.session)) for draft in drafts if draft.session}
    full = {name for name, pieces in names.items() if pieces <= part.pieces}
    full -= {name for name in full if any(names[name] < names[other] for other in full)}
    left = part.pieces.difference(*(names[name] for name in full))
    return full | {name for name, pieces in names.items() if pieces & left}


def _concerns(part: Part, draft: Draft, drafts: Sequence[Draft]) -> bool:
    named = not part.pieces or draft.session in _names(part, drafts)
    return named and (not part.verbs or draft.step.verb in part.verbs)


def _flagged(draft: Draft, flags: set[str], on: bool) -> Draft:
    slots = {name: value for name, value in draft.step.slots.items() if on or name not in flags}
    added = {name: True for name in flags if on and name in draft.verb.slots}
    return draft if slots | added == draft.step.slots else Draft(draft.step._replace(slots=slots | added), draft.sure)


def _spelt_out(draft: Draft, context: Context) -> list[Draft]:
    if draft.session != ALL:
        return [draft]
    step, slot = draft.step, draft.verb.session_slot
    rows = policy.concerned(draft, context)
    return [Draft(placed(Step(step.verb, {**step.slots, slot: row.name}, row.host or step.host))) for row in rows]
