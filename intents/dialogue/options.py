"""A choice that names no session: "pick option 1", "the second one"."""

import re
from collections.abc import Collection, Mapping, Sequence

from ...base.words import replace_words, split_runs, split_words, words_of
from ...sessions.row import Row
from ..language import replies, vocabulary
from ..names import mentions
from ..plan.context import Context
from ..plan.plan import Draft, Gap, Plan
from ..table import Trait
from ..table.step import Step, placed

MOST = 9


def is_choice(text: str) -> bool:
    return _place(text, MOST) is not None


def meant(text: str, context: Context, listed: Mapping[str, str]) -> Draft | None:
    """For the one dialog whose options were just `listed`, or else a question. None when no dialog has options."""
    asking = [row for row in context.rows if row.dialog and row.options]
    shown = [row for row in asking if listed.get(row.name) == row.dialog]
    rows: Collection[Row] = shown or asking
    counts = {len(row.options) for row in rows}
    places = {_place(text, count) for count in counts} - {None}
    if len(places) != 1 or (place := places.pop()) is None:
        return None
    is_a_label = any(str(place + 1) in words_of(label) for row in rows for label in row.options)
    slots: Mapping[str, object]
    verb, slots = (
        ("choose", {"text": f"option {place + 1}" if is_a_label else str(place + 1)})
        if all(row.dialog_kind == "question" for row in rows)
        else ("approve", {"option": place + 1})
    )
    if len(rows) > 1:
        return Draft(Step(verb, slots), gap=Gap("session", "", tuple(row.name for row in rows)))
    [row] = rows
    return Draft(placed(Step(verb, {"session": row.name, **slots}, row.host or None)), sure=bool(shown))


def rules_out(text: str, draft: Draft) -> bool:
    """Whether the words name the draft's option only to turn it down: "I don't want the first one"."""
    if not draft.verb.has(Trait.ANSWERS) or not (draft.step.verb == "choose" or draft.step.slots.get("option")):
        return False
    if label := str(draft.step.slots.get("text") or "").strip():
        text = replace_words(text, label, " 1 ")
    between = replies.forms("picking") | replies.forms("around_a_name") | replies.forms("wanting")
    between, verdicts = between - replies.forms("ruling_out"), []
    for said in map(words_of, re.split(r"[,;.!]|\bbut\b", text[:200])):
        if places := [at for at, word in enumerate(said) if is_choice(word)]:
            before = tuple(word for word in said[: places[0]] if (word,) not in between)
            verdicts.append(any(before[-length:] in replies.forms("ruling_out") for length in (1, 2)))
    return bool(verdicts) and all(verdicts)


def left_over(text: str, drafts: Sequence[Draft], context: Context) -> str:
    """The words that picking an option does not account for: "scares me" of "the second one scares me"."""
    row = context.row(drafts[0].session) if [draft.step.verb for draft in drafts] == ["choose"] else None
    if not row:
        return ""
    answer = str(drafts[0].step.slots.get("text", ""))
    text = _without_remarks(text, {*split_runs(answer)})
    for start, end in mentions.find(text[:200], context):
        text = text[:start] + " " * (end - start) + text[end:]
    given = (row.agent, row.task, row.detail, *row.options, answer)
    known = {*split_runs(" ".join(given)), *vocabulary.meanings("choosing"), *vocabulary.phrases("state", "blocked")}
    plain = replies.forms("picking") | replies.forms("around_a_choice") | replies.forms("around_a_name")
    left = [
        word
        for word in split_words(text)
        if not ((word.text,) in plain or is_choice(word.text) or known.issuperset(split_runs(word.text)))
    ]
    return " ".join(text[left[0].start : left[-1].end].split()) if left else ""


def _without_remarks(text: str, answer: set[str]) -> str:
    """Less what leads up to an order to pick, and the reason after a choice: "it's late, pick 2, it's simpler"."""
    parts = re.split(r"[,;.!?] +| [-–—] ", text)
    first = max((at for at, part in enumerate(parts) if replies.leading(words_of(part), "picking")), default=0)
    if any(answer & {*split_runs(part)} for part in parts[:first]):
        first = 0
    head, *more = parts[first:]
    against = any(replies.holds(words_of(" ".join(more)), name) for name in ("ruling_out", "ruled_out", "excepting"))
    # Without an order to pick, "it's too risky" may be all that is meant.
    reasons = ("a_reason", *["a_verdict"] * bool(replies.holds(words_of(head), "picking")))
    kept = (part for part in more if against or not any(replies.leading(words_of(part), name) for name in reasons))
    return ", ".join([head, *kept])


def as_own_answer(text: str, plan: Plan, context: Context) -> Draft | None:
    """ "Anything but Redis" and "explain the second one" name an option and pick none. They are offered whole."""
    row = context.row(context.last)
    if not (row and row.dialog_kind == "question" and row.dialog and context.shown.get(row.name) == row.dialog):
        return None
    picks = [draft.session for draft in plan.drafts] == [row.name] and left_over(text, plan.drafts, context)
    excepts = replies.holds(words_of(text[:200]), "any_but") and (picks or not plan.drafts)
    if not (excepts or (picks and replies.is_question(text))):
        return None
    return Draft(placed(Step("choose", {"session": row.name, "text": text.strip()}, row.host or None)), sure=False)


def _place(text: str, count: int) -> int | None:
    said = [word for word in words_of(text[:200]) if (word,) not in replies.forms("picking")]
    return replies.ordinal(" ".join(said), count) if "?" not in text else None
