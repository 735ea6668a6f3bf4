"""Words about todos: their places in the list just shown, one as a session's task, and a date for a new one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....base.text import count, listed, shorten
from ....base.words import words_of
from ...language import numbers, option_values, phonetics, replies
from ...language.choices import MOST_PLACES
from ...plan.clause import TASK, Clause
from ...plan.context import Context

MOST_TODOS = 5


def placed(clause: Clause, context: Context) -> list[Clause]:
    """ "The first one", of the todos that were just listed. "A todo" is none of them, so tess asks which."""
    words, listed = str(clause.slots.get("ids", "")), context.recent.todos
    if words_of(words) in replies.forms("any_todo"):
        return [replace(clause, slots={label: each for label, each in clause.slots.items() if label != "ids"})]
    runs_on = words and clause.unused and f"{words} {clause.unused[0]}"
    if runs_on and runs_on in clause.said and at_places(runs_on, listed) is not None:
        words, clause = runs_on, replace(clause, unused=clause.unused[1:])
    if (ids := at_places(words, listed)) is None:
        return []
    if not ids:
        return [replace(clause, lacking=_no_such_place(listed))]
    return [replace(clause, slots={**clause.slots, "ids": ", ".join(ids)})]


def at_places(words: str, listed: Sequence[str]) -> list[str] | None:
    """The ids at those places, or none if the list lacks one. None where the words are not places."""
    parts = [each for part in option_values.several(words) for each in _each_place(part, len(listed))]
    may_be_an_id = any(re.fullmatch(r"[0-9]{3,}", part) or part in listed for part in parts)
    if not parts or may_be_an_id or any(replies.ordinal(part, MOST_PLACES) is None for part in parts):
        return None
    bare = [" ".join(_numbering(part)) for part in parts]
    if not listed and all(map(str.isdigit, bare)):  # only the verb can tell whether these are ids
        return bare
    places = [at for part in parts if (at := replies.ordinal(part, len(listed))) is not None]
    return [listed[at] for at in places] if len(places) == len(parts) else []


def as_task(clause: Clause, context: Context) -> list[Clause]:
    """ "Start someone on the tax todo" has that todo's whole text as its task. "Fix the todo page" is a task."""
    if (number := clause.slots.get("issue")) and not clause.slots.get("text") and _is_a_todo(number, clause.said):
        clause = replace(clause, slots={"text" if key == "issue" else key: each for key, each in clause.slots.items()})
    text = str(clause.slots.get("text", ""))
    if clause.verb not in ("spawn", TASK) or not text or not replies.holds(words_of(clause.said), "a_todo"):
        return []
    said = [word for word in words_of(text) if (word,) not in replies.forms("around_a_todo")]
    beside = replies.holds(words_of(clause.said.replace(text, " ")), "a_todo")
    if not (beside or {tuple(said[:1]), tuple(said[-1:])} & replies.forms("a_todo")):
        return []
    said = [word for word in said if (word,) not in replies.forms("a_todo")]
    todos, shown = context.todos(), context.recent.todos
    place, stems = replies.ordinal(" ".join(said), len(shown)), {*map(phonetics.stem, said)}
    ids = [name for name in todos if [name] == said] or (shown[place : place + 1] if place is not None else ())
    fitting = [todos[name] for name in ids if name in todos] or [
        whole for whole in todos.values() if stems <= {*map(phonetics.stem, words_of(whole))}
    ]
    if len(fitting) == 1:
        return [clause.doubted(verb="spawn", slots={**clause.slots, "text": fitting[0]})]
    if fitting:
        choices = listed([f'"{shorten(whole, 40)}"' for whole in fitting[:MOST_TODOS]], "or")
        return [replace(clause, lacking=f"Several todos fit, so nothing was started. Say which: {choices}.")]
    if replies.ordinal(" ".join(said), MOST_PLACES) is not None:
        return [replace(clause, lacking=_no_such_place(shown))]
    return [clause.doubted()] * beside


def dated(clause: Clause, context: Context) -> list[Clause]:
    """A todo has no date of its own, so "for tomorrow" goes into its text."""
    if clause.verb != "todo_add" or not (text := clause.slots.get("text")):
        return []
    around = clause.said.replace(text, " | ")
    days = "|".join(" ".join(form) for form in replies.forms("days"))
    if not (
        date := re.search(rf"(?i)\b(?:(?:for|by|on|before) )?(?:{days})(?: (?:morning|afternoon|evening))?\b", around)
    ):
        return []
    is_date = {label for label, words in clause.slots.items() if label != "text" and str(words) in date[0]}
    slots = {label: words for label, words in clause.slots.items() if label not in is_date}
    unused = tuple(words for words in clause.unused if words not in date[0])
    return [replace(clause, slots=slots | {"text": f"{text} {date[0]}"}, unused=unused)]


def _is_a_todo(number: str, said: str) -> bool:
    """ "Todo 2" is no issue."""
    before = [word for word in words_of(said.partition(number)[0]) if word not in ("number", "item")]
    return tuple(before[-1:]) in replies.forms("a_todo")


def _each_place(words: str, length: int) -> list[str]:
    """ "The last two" of five as the fourth and the fifth."""
    said = _numbering(words)
    end = replies.ordinal(said[0], MOST_PLACES) if len(said) == 2 and said[0].isalpha() else None
    if end not in (0, MOST_PLACES - 1) or not re.fullmatch("[2-9]", said[1]):
        return [words]
    before = max(length - int(said[1]), 0) if end else 0
    return [f"{before + place}th" for place in range(1, int(said[1]) + 1)]


def _numbering(words: str) -> list[str]:
    return [word for word in numbers.with_digits(words_of(words)) if (word,) not in replies.forms("around_a_name")]


def _no_such_place(listed: Sequence[str]) -> str:
    why = f"The list had {count(len(listed), 'todo')}" if listed else "No list of todos was just shown"
    return f"{why}, so nothing was done. Say the todo's id, or words of it."
