"""A choice that names no session: "pick option 1", "the second one"."""

from collections.abc import Collection, Mapping

from ...base.words import words_of
from ...sessions.row import Row
from ..language import replies
from ..plan.context import Context
from ..plan.plan import Draft, Gap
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


def _place(text: str, count: int) -> int | None:
    said = [word for word in words_of(text[:200]) if (word,) not in replies.forms("picking")]
    return replies.ordinal(" ".join(said), count) if "?" not in text else None
