"""An approval in words. Whatever a parser made of them, words that it did not use never run as a plain yes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.words import replace_words, split_runs, split_words
from ...sessions.row import Row
from ..language import phonetics, replies
from ..language.numbers import VALUES
from ..plan.context import Context
from ..plan.plan import Draft
from ..table import Risk
from . import policy, wording

_OPTION = r"\b(?:option|choice|number|answer|with)\s+#?(?P<after>\w+)|\b(?P<before>\w+)\s+(?:option|choice|answer)\b"
_DESCRIBED = r"(?i)\bthe (\w+(?: \w+)?) (?:one|session|agent)\b"
MOST_OPTIONS = 9


def accounted(drafts: Sequence[Draft], text: str, context: Context) -> tuple[list[Draft], str]:
    """The drafts, with an option that was said and not taken up, and the words that are still left over."""
    approving = [draft for draft in drafts if draft.verb.risk is Risk.APPROVAL]
    if not approving:
        return list(drafts), ""
    rows = [row for draft in drafts for row in policy.concerned(draft, context)]
    for value in (value for draft in drafts for value in draft.step.slots.values()):
        if isinstance(value, str) and value.strip():  # "option 2" in a message, or the 2 of login-2, is no choice
            text = replace_words(text, value, " ")
    for found in re.finditer(f"(?={_OPTION})", text[:2000].lower()) if len(approving) == 1 else ():
        group = "after" if found["after"] else "before"
        place = replies.ordinal(found[group], MOST_OPTIONS) if found[group] != "last" else None
        only = approving[0]
        if place is not None and "option" in only.verb.slots and only.step.slots.get("option") in (None, place + 1):
            chosen = replace(only, step=only.step._replace(slots={**only.step.slots, "option": place + 1}))
            drafts = [chosen if draft is only else draft for draft in drafts]
            text = text[: found.start(group)] + text[found.end(group) :]
            break
    if any(draft.gap for draft in approving):
        rows = list(context.rows)
    known = _known(drafts, rows, context)
    known |= {word for span in re.findall(_DESCRIBED, text) for word in split_runs(span) if not _decides(word)}
    left = [word for word in split_words(text) if not _is_known(word.text, known, rows)]
    return list(drafts), " ".join(text[left[0].start : left[-1].end].split()) if left else ""


def is_wondered(drafts: Sequence[Draft], text: str) -> bool:
    """Whether an approval is only put as a question: "approve it?", but not "can you approve it?"."""
    approves = bool(drafts) and drafts[-1].verb.risk is Risk.APPROVAL
    return approves and text.rstrip(" .!").endswith("?") and "you" not in split_runs(text)


def _known(drafts: Sequence[Draft], rows: Sequence[Row], context: Context) -> set[str]:
    described = " ".join(f"{row.agent} {row.task} {row.detail} {row.tag} {row.owner}" for row in rows)
    known = {word for word in split_runs(described) if not _decides(word)}
    known |= set(split_runs(" ".join([*(f"{row.name} {row.host}" for row in rows), *context.nicknames])))
    for draft in drafts:
        known |= set(split_runs(wording.action(draft.step)))
        if draft.verb.risk is not Risk.APPROVAL:
            known |= {word for word in split_runs(" ".join(draft.verb.examples)) if not _decides(word)}
        elif draft.step.slots.get("option"):
            known |= {"choice", "number", "pick", "choose", "select", "take", "use", "using"}
        if draft.step.slots.get("always"):
            known |= {word for (word,) in replies.forms("for_good")}
    return known | {phonetics.stem(word) for word in known}


def _decides(word: str) -> bool:
    """Whether it may pick or limit an answer, even where the agent's own words hold it too."""
    lists = ("leaving_out", "keeping_only", "conditions", "ordinals", "last")
    return word.isdecimal() or word in VALUES or any((word,) in replies.forms(name) for name in lists)


def _is_known(word: str, known: set[str], rows: Sequence[Row]) -> bool:
    if (word,) in replies.forms("approving") or known.issuperset(split_runs(word)):
        return True
    if word in VALUES:
        return str(VALUES[word]) in known
    pieces = [piece for row in rows for piece in (row.name.replace("-", ""), *split_runs(row.name))]
    return not _decides(word) and (
        phonetics.stem(word) in known
        or known.issuperset(split_runs(word.removesuffix("s")))
        or any(phonetics.likeness(word, piece) >= replies.NEAR for piece in pieces)
    )
