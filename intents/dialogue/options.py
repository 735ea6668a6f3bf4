"""A choice that names no session: "pick option 1", "the second one"."""

import re
from collections.abc import Collection, Mapping

from ...base.words import words_of
from ...sessions.row import Row
from ..language import replies
from ..plan.context import Context
from ..plan.plan import Draft, Gap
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
        text = re.sub(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", " 1 ", text)
    verdicts = []
    for said in map(words_of, re.split(r"[,;.!]|\bbut\b", text[:200])):
        if places := [at for at, word in enumerate(said) if is_choice(word)]:
            before, after = said[: places[0]], said[places[0] :]
            verdicts.append(replies.holds(before, "ruling_out") or replies.holds(after[:5], "ruled_out"))
    return bool(verdicts) and all(verdicts)


def _place(text: str, count: int) -> int | None:
    said = [word for word in words_of(text[:200]) if (word,) not in replies.forms("picking")]
    return replies.ordinal(" ".join(said), count) if "?" not in text else None
