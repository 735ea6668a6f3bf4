"""Which sessions a question is about. Every answer names its sessions, so a near tie gets an answer for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ..language.vocabulary import meanings, phrases
from ..names import bind, closed, mentions, referents, resolve
from ..plan.clause import Clause
from ..plan.context import Context
from .kinds import Unnamed


@dataclass(frozen=True)
class Whom:
    rows: Sequence[Row] = ()
    gone: Sequence[Row] = ()
    """Those that were torn down."""
    unknown: Sequence[str] = ()
    """Words that fit no session."""
    named: bool = False


def of(clause: Clause, unnamed: Unnamed, context: Context) -> Whom:
    names, gone, unknown = list[str](), list[str](), []
    passed_over = clause.said.replace(str(clause.slots.get("text", "")), "") * (unnamed is Unnamed.LAST)
    meant = clause.mentions or [row.name for row in plainly_named(passed_over, context)]
    for mention in meant:
        found = _resolved(mention, clause, context)
        if not (found.names and found.sure) and (name := closed.spelled(mention, context)):
            gone.append(name)
        elif found.names or found.candidates:
            names += found.names or found.candidates
        elif not _points(mention):
            unknown.append(mention)
        elif context.last and not context.row(context.last):
            (gone if closed.spelled(context.last, context) else unknown).append(context.last)
    of_all = {*words_of(clause.said)} & phrases("question", "of_all")
    if not meant and unnamed is Unnamed.LAST and not of_all and context.row(context.last):
        names = [str(context.last)]
    named = bool(names or gone or unknown) and ALL not in names
    spared = [_resolved(words, clause, context) for words in clause.spared]
    left_out = {name for each in spared for name in each.names or each.candidates}
    rows = [row for row in context.rows if (row.name in names or not named) and row.name not in left_out]
    return Whom(rows, [row for row in context.closed() if row.name in gone], unknown, named)


def plainly_named(text: str, context: Context) -> list[Row]:
    """In a question of no kind, where "it" or one word of a name may be about anything."""
    gone = [row for row in context.closed() if not context.row(row.name)] if text else []
    every = [*context.rows, *gone]
    known = replace(context, fleet=lambda: every)
    said = [text[start:end] for start, end in mentions.find(text, known)] if every else []
    plain = [each for each in said if known.row(each.lower()) or (each.split()[1:] and not _points(each))]
    names = set[str]()
    for each in plain:
        found = resolve.resolve(each, context.rows)
        torn_down = "" if found.names and found.sure else closed.spelled(each, context)
        names |= {torn_down} if torn_down else {*(found.names or found.candidates)}
    return [row for row in every if row.name in names]


def named_in_part(text: str, context: Context) -> list[str]:
    """The open sessions that have a word of the text in their names."""
    said = {word for word in words_of(text) if not _points(word)}
    found = {text[start:end].lower() for start, end in mentions.find(text, context)} & said
    return [row.name for row in context.rows if found & {*row.name.split("-")}]


def pointed_at(text: str, context: Context) -> list[Row]:
    """The session last spoken of, if the words have an "it"."""
    row = context.row(context.last)
    return [row] if row and any(_points(text[start:end]) for start, end in mentions.find(text, context)) else []


def _resolved(mention: str, clause: Clause, context: Context) -> resolve.Resolution:
    pointed = bind.by_pull_request(mention, clause, context) or referents.several(mention, context)
    return pointed or resolve.resolve(mention, context.rows, context.last, context.nicknames)


def _points(mention: str) -> bool:
    """It has no word of a name or a task, as "that one" has none."""
    return all(word in meanings("mention") for word in words_of(mention))
