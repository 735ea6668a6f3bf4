"""Words that speak of a change and may not ask for it: "maybe sync it", "who renamed it", "I turned them off"."""

import re
from collections.abc import Sequence

from ...base.words import replace_words, split_runs, words_of
from ..language import phonetics, replies
from ..names import mentions
from ..plan.context import Context
from ..plan.plan import Draft
from ..table import Trait

LONGEST = 300  # characters, apart from tasks and messages
BARE = 4  # words; among more, a question mark is mostly polite and a "maybe" belongs to a remark
HARMLESS = ("todo_add", "log", "test", "preview")  # a maybe is enough for these
REPORTS = ("todo_done", "log")  # and these are asked for by saying what was done


def only_speaks_of(drafts: Sequence[Draft], text: str, context: Context) -> bool:
    """Whether the words round its tasks and messages hedge a change, put it off, ask about it or report it."""
    if len(drafts) != 1 or drafts[0].only_reads:
        return False
    [draft], frame = drafts, _frame(drafts, text, context)
    if replies.holds(said := words_of(frame), "asking_a_favour"):
        return False
    said = replies.after(said, "openers", "filler", "bare_no")
    # Words before a pause may be only a remark that leads up to the request.
    unbroken = len(said) <= len(words_of(re.split(r"[,;:.?!–—-] +(?=\w)| (?:but|so) ", frame)[-1]))
    bare = len(said) <= BARE and (frame.rstrip(" .!").endswith("?") or replies.holds(said, "musing"))
    if draft.step.verb not in HARMLESS and (bare or (unbroken and replies.leading(said, "musing"))):
        return True
    return unbroken and _is_no_order(said, draft)


def _frame(drafts: Sequence[Draft], text: str, context: Context) -> str:
    """The words without the steps' texts, and with "it" for each session."""
    for value in (draft.step.slots.get(name) for draft in drafts for name in ("text", "name", "title")):
        if words := str(value or "").strip():
            text = replace_words(text, words, "that", count=1)
    text = text[:LONGEST]
    for start, end in sorted(mentions.find(text, context), reverse=True):
        text = f"{text[:start]}it{text[end:]}"
    return text


def _is_no_order(said: Sequence[str], draft: Draft) -> bool:
    if replies.leading(said, "enquiring"):
        return True
    if draft.verb.has(Trait.ANSWERS) and (length := replies.leading(said, "of_a_request")):
        return not any(
            replies.leading(said[at:], "answering") for at in range(length, len(said)) if said[at - 1] != "to"
        )
    if draft.step.verb in REPORTS or not (length := replies.leading(said, "reporting")):
        return False
    deed = "".join(said[length : length + 1])
    own = {phonetics.stem(word) for example in draft.verb.examples for word in split_runs(example)[:1]}
    return deed.endswith("ed") and phonetics.stem(deed) in {*own, phonetics.stem(draft.verb.command.split()[-1])}
