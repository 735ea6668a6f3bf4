"""Words that mean something only beside an agent's open question, or the session that was last on the screen."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....base.errors import TessError
from ....base.words import split_runs, words_of
from ....sessions.row import Row
from ....sessions.state import State
from ...language import carriers, choices, replies, vocabulary
from ...language.replies import Kind
from ...names import mentions, resolve
from ...parsers.tagger.tags import DRY_RUN, is_command
from ...plan.clause import AGAIN, AGREED, ASK, CANNOT, NONE, SMALL_TALK, SURE, TASK, UNSURE, Clause
from ...plan.context import Context

LONGEST_CHOICE = 12  # words
MOST_OPTIONS = 20
TO_A_DIALOG = ("choose", "deny", "approve")
# What an answer sounds like to a model that sees no question.
ANSWERS = (NONE, TASK, AGAIN, AGREED, SMALL_TALK, *TO_A_DIALOG)
_ADDRESSED = re.compile(r"(?s)\s*([^,:\n]{1,80})([,:])\s+(.*\w.*)")


def applied(text: str, clauses: Sequence[Clause], context: Context) -> list[Clause]:
    if addressed := _addressed(text, clauses, context):
        return [addressed]
    plain = len(clauses) == 1 and DRY_RUN not in clauses[0].slots and not clauses[0].spared
    if plain and (steps := _yes_but(text, clauses[0], context)):
        return steps
    for reading in (_message, _answer, _objection) if plain else ():
        if meant := reading(text, clauses[0], context):
            return [meant]
    return [_by_number(_whole_answer(clause)) if clause.verb == "choose" else clause for clause in clauses]


def _addressed(text: str, clauses: Sequence[Clause], context: Context) -> Clause | None:
    """ "Billing, the second one" answers its question. Other words that are not for tess are offered to it."""
    found = _ADDRESSED.fullmatch(text.strip())
    if not found or not (row := mentions.spelled(found[1], context)) or not row.takes_messages:
        return None
    words = found[3]
    if _asks(row) and (choice := _option(words, row)):
        return Clause("choose", (row.name,), {"text": choice}, said=text)
    known = all(is_command(each.verb) or each.verb == AGAIN or each.verb.startswith(ASK) for each in clauses)
    sure = known and all(each.confidence >= SURE and not each.unused for each in clauses)
    likely = any(is_command(each.verb) and each.confidence >= UNSURE for each in clauses)
    is_no_statement = likely or replies.is_question(words) or mentions.is_mention(words, context)
    has_no_dialog = row.state is not State.BLOCKED and all(each.verb in TO_A_DIALOG for each in clauses)
    if (sure or (found[2] == "," and is_no_statement)) and not (has_no_dialog and replies.read(words).kind):
        return None
    return Clause("choose" if _asks(row) else "tell", (row.name,), {"text": words}, UNSURE, said=text)


def _asks(row: Row) -> bool:
    return row.state is State.BLOCKED and row.dialog_kind == "question"


def _yes_but(text: str, clause: Clause, context: Context) -> list[Clause]:
    """ "Yes, but don't commit" approves the request that was just seen, and passes on the rest. Both are offered."""
    row, (joint, _, wish) = context.row(context.last), replies.after_yes(text).partition(" ")
    if not (row and row.state is State.BLOCKED and row.takes_messages) or _asks(row) or "?" in text:
        return []
    others = [each for each in clause.mentions if mentions.spelled(each, context) != row]
    to_it = all(words_of(each) in replies.forms("pronouns") for each in others)
    told = str(clause.slots.get("text", "")) if clause.verb == "tell" and to_it else ""
    is_for_it = told or (joint.lower() == "but" and clause.verb in (NONE, TASK) and not replies.is_question(wish))
    if not (is_for_it and words_of(wish)[1:]) or joint.lower() not in ("but", "and") or replies.has_proviso(wish):
        return []
    if replies.declines(wish) and not replies.read(wish).rest:  # "yes, but not now" takes the yes back
        return []
    message = Clause("tell", (row.name,), {"text": told or f"{joint} {wish}"}, UNSURE, said=text)
    if {*words_of(wish)} & vocabulary.phrases("going_on", "sooner"):  # after an approval it would come too late
        return [replace(message, verb="deny")]
    return [replace(message, verb="approve", slots={}), message]


def _whole_answer(clause: Clause) -> Clause:
    """An option cannot carry the rest of "the first, but keep it small", so the words themselves are offered."""
    choice = str(clause.slots.get("text", ""))
    after = clause.said.partition(choice)[2] if choice and clause.verb == "choose" else ""
    joint, *rest = words_of(after) or ("",)
    adds = joint in vocabulary.phrases("going_on", "adding") and rest[1:] and not carriers.closes(" ".join(rest))
    if not adds or any(name in after for name in clause.mentions):
        return clause
    whole = choice + after if clause.mentions else clause.said
    return clause.doubted(slots={**clause.slots, "text": whole})


def _by_number(clause: Clause) -> Clause:
    """ "The second option" as 2. Which is the last, only the dialog knows."""
    words = str(clause.slots.get("text", ""))
    place = replies.ordinal(words, MOST_OPTIONS)
    if place is None or place == MOST_OPTIONS - 1:
        return clause
    return replace(clause, slots={**clause.slots, "text": str(place + 1)})


def _answer(text: str, clause: Clause, context: Context) -> Clause | None:
    """ "SHA-512", "no, use pnpm instead" and "tell it Postgres", while an agent asks which."""
    asking = [row for row in context.rows if _asks(row)]
    if not asking or clause.unused or clause.host or clause.mentions[1:]:
        return None
    words = str(_whole_answer(clause).slots.get("text", "")) if clause.verb in ("tell", "choose") else ""
    guessed = False
    if clause.mentions:
        found = resolve.resolve(clause.mentions[0], context.rows, context.last, context.nicknames)
        if found.names and (clause.verb not in ("tell", "choose") or found.names[1:]):
            return None
        # Without a text of its own, what looked like a session may be the answer.
        if found.names or (words and words_of(clause.mentions[0]) not in replies.forms("pronouns")):
            asking = [row for row in asking if row.name in (found.names or found.candidates)]
            guessed = not (found.names and found.sure)
    just_asked = [row for row in asking if row.name == context.last]
    if context.last and not (just_asked or replies.read(text).rest):  # a bare no is about what was last spoken of
        return None
    fitting = [(row, choice) for row in just_asked or asking if (choice := _option(words or text, row))]
    answers = clause.verb in ANSWERS or bool(words) or clause.confidence < SURE
    if len(fitting) == 1 and (answers or words_of(text) == words_of(fitting[0][1])):
        [(row, choice)] = fitting
        addressed = not guessed and (bool(just_asked) or clause.verb in ("tell", "choose"))
        return Clause("choose", (row.name,), {"text": choice}, 1 if addressed else UNSURE, said=text)
    lost = clause.confidence < UNSURE and not clause.mentions
    free = lost or _is_not_for_tess(clause, context) or (clause.verb == "deny" and "text" in clause.slots)
    if just_asked and free and not replies.is_question(text) and replies.read(text).rest:
        return Clause("choose", (just_asked[0].name,), {"text": text.strip()}, UNSURE, said=text)
    return None


def _is_not_for_tess(clause: Clause, context: Context) -> bool:
    """What tess cannot do, the agent that just asked may well do, unless it is about a session."""
    if not clause.verb.startswith(CANNOT):
        return clause.verb in (NONE, TASK)
    return not any({*split_runs(row.name)} <= {*split_runs(clause.said)} for row in context.rows)


def _option(words: str, row: Row) -> str:
    """Its number if it was given by place, or else its label."""
    if label := _yes_or_no(words, row):
        return label
    said = re.sub(r"(?i)\binstead\b", "", replies.after_no(words) or replies.after_yes(words) or words)
    try:
        found = choices.read(said, row.options) if len(words_of(said)) <= LONGEST_CHOICE and "?" not in said else None
    except TessError:
        return ""
    if not found:
        return ""
    label = row.options[found[0]]
    return label if {*split_runs(said)} & {*split_runs(label)} - {"the", "one"} else str(found[0] + 1)


def _yes_or_no(words: str, row: Row) -> str:
    """The one option that begins with the yes or the no that the words are."""
    is_no = replies.read(words) == (Kind.NO, "") and "?" not in words
    word = "yes" if replies.is_yes(words) else "no" if is_no else ""
    labels = [label for label in row.options if words_of(label)[:1] == (word,)]
    return labels[0] if len(labels) == 1 else ""


def _objection(text: str, clause: Clause, context: Context) -> Clause | None:
    """ "No, use pnpm instead" refuses a request if that is what was just seen. Else it is meant for whoever spoke."""
    row, reason = context.row(context.last), replies.after_no(text)
    blocked = bool(row and row.state is State.BLOCKED)
    if row and blocked and reason and _is_not_for_tess(clause, context) and "?" not in text:
        return Clause("deny", (row.name,), {"text": reason}, UNSURE, said=text)
    to_it = clause.verb == "tell" and all(words_of(each) in replies.forms("pronouns") for each in clause.mentions)
    if row and blocked and reason and to_it and "text" in clause.slots and not clause.unused:  # "no, tell it to…"
        return replace(clause, verb="deny", mentions=(row.name,), slots={"text": clause.slots["text"]})
    if clause.verb != "deny" or clause.mentions or "text" not in clause.slots or replies.read(text).kind is not Kind.NO:
        return None
    if row and not blocked:
        return Clause("tell", (row.name,), {"text": text.strip()}, UNSURE, said=text)
    skipped, found, _ = reason.partition(clause.slots["text"])
    whole = replace(clause, slots={"text": reason}) if found and not carriers.opens(skipped) else clause
    # To refuse what was just asked is the plainest meaning of a no, so the model need only lean that way.
    plain = blocked and whole.slots["text"].rstrip(".!") == reason.rstrip(".!") and clause.confidence >= UNSURE
    return replace(whole, confidence=1 if plain else clause.confidence if row else UNSURE)


def _message(text: str, clause: Clause, context: Context) -> Clause | None:
    """ "Tell billing yes, do that" answers its dialog. When it has none, the words are a message."""
    if clause.verb not in TO_A_DIALOG or len(clause.mentions) != 1:
        return None
    before, _, words = text.partition(clause.mentions[0])
    named = resolve.resolve(clause.mentions[0], context.rows, context.last, context.nicknames).names
    row = context.row(named[0]) if len(named) == 1 else None
    if not (row and carriers.addresses(before) and words_of(words)):
        return None
    if row.state is State.BLOCKED:
        label = _asks(row) and _yes_or_no(words, row)
        return replace(clause, verb="choose", slots={"text": label}) if label else None
    return Clause("tell", clause.mentions, {"text": words.strip(" ,:")}, clause.confidence, clause.host, text)
