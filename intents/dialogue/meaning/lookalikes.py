"""Requests that sound like a neighbouring one, and that only the fleet or a telling word sets apart.

Each reading here takes a parser's clause, and gives the clauses that stand in its place or nothing.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ....base.words import split_words, words_of
from ....sessions import agents
from ....sessions.row import Row
from ....sessions.state import State
from ...language import carriers, replies, vocabulary
from ...names import mentions, resolve
from ...plan.clause import CANNOT, NONE, UNSURE, Clause
from ...plan.context import Context
from . import carrying_on, todos

FEEDBACK = ("+tests", "+checks", "+reviews", "+conflict")
AFTER_A_REFUSAL = ("todo_add", "spawn", "tell")
_WORK_OF = re.compile(
    r"what (.+?) (?:just |has )?(?:did|done|wrote|changed|built)"
    r"|the (\S+) (?:changes|diff|branch)|(.+?)(?:['’]s)? (?:work|changes|diff|code|branch)"
)
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`|(?<!\w)[\'‘](.+?)[\'’](?!\w)')


def told_apart(clauses: Sequence[Clause], context: Context) -> list[Clause]:
    of_work = (_review, _retitling, _approval, _feedback, _revival, carrying_on.offered, _rebase, _teardown, _halt)
    readings = (*of_work, _increase, todos.dated, todos.placed, todos.as_task, _refused_words)
    return [
        each
        for clause in clauses
        for each in next(filter(None, (reading(clause, context) for reading in readings)), [clause])
    ]


def unquoted(text: str, clauses: list[Clause], read: Callable[[str], Sequence[Clause]]) -> list[Clause]:
    """A command that lies in quotation marks is spoken of, and not given. A text or a name may well be quoted."""
    held = [str(words) for each in clauses for words in (*each.slots.values(), *each.mentions) if words is not True]
    for found in _QUOTED.finditer(text[:2000]):
        quote = next(filter(None, found.groups()))
        mine = [each for each in clauses if any(words in quote for words in each.mentions) or quote in each.said]
        is_a_value = any(" ".join(replies.content(quote)) in " ".join(replies.content(words)) for words in held)
        if quote.split()[1:] and not is_a_value and read(quote)[0].verb in {each.verb for each in mine} - {NONE}:
            return [Clause(NONE, said=text, rivals=clauses[0].rivals)]
    return clauses


def _review(clause: Clause, context: Context) -> list[Clause]:
    """ "Have codex review billing" starts a reviewer in that worktree. It is no message, nor a task of its own."""
    text = str(clause.slots.get("text", "")).rstrip(".?!")
    if clause.verb not in ("tell", "spawn") or clause.spared or not (work := _reviewed(text, clause)):
        return []
    if work.startswith("what ") and not _WORK_OF.fullmatch(work):  # a parser may leave off the "did"
        work += clause.said.partition(work)[2].rstrip(".?!")
    whose = next(filter(None, found.groups())) if (found := _WORK_OF.fullmatch(work)) else work
    if "join" in clause.slots or not (named := mentions.named(whose, context)) or len(named.names) != 1:
        return []
    slots = {name: words for name, words in clause.slots.items() if name != "text"} | {"role": "review", "join": whose}
    if clause.verb == "spawn":
        meant = replace if text.lower().startswith("review ") else Clause.doubted  # "audit docs" may well be a task
        is_a_session = context.row(whose) or words_of(whose)[-1:] == ("one",)
        return [meant(clause, slots=slots)] if named.sure and is_a_session else []
    agent = " ".join(clause.mentions).lower()
    if agent not in agents.names() or context.row(agent) or carriers.addresses(clause.said.lower().partition(agent)[0]):
        return []
    return [clause.doubted(verb="spawn", mentions=(), slots=slots | {"agent": agent})]


def _reviewed(text: str, clause: Clause) -> str:
    """What a text asks to have reviewed. The parser may have taken the word for that as the role."""
    meanings, said = vocabulary.meanings("role"), text.split()
    if meanings.get(str(clause.slots.get("role", "")).lower()) == "review":
        return text
    length = next((n for n in (2, 1) if meanings.get(" ".join(said[:n]).lower().replace("-", " ")) == "review"), 0)
    return " ".join(said[length:]) if length else ""


def _increase(clause: Clause, context: Context) -> list[Clause]:
    """A budget is a total, so "another five dollars" must not become a cap of five. tess asks for the total."""
    if clause.verb != "budget" or not (amount := str(clause.slots.get("budget", ""))):
        return []
    before, _, after = clause.said.partition(amount)
    adds = words_of(before)[-1:] in replies.forms("before_an_increase")
    adds = adds or bool(replies.leading(words_of(after), "after_an_increase"))
    return [replace(clause, slots={label: words for label, words in clause.slots.items() if label != "budget"})] * adds


def _retitling(clause: Clause, context: Context) -> list[Clause]:
    """A pull request gets another title from `ship`."""
    name = str(clause.slots.get("name", ""))
    if clause.verb != "rename" or not name:
        return []
    before = clause.said.rpartition(name)[0] or clause.said
    for row in context.rows:
        before = before.replace(row.name, " ")
    if not replies.holds(words_of(before), "of_a_pull_request"):
        return []
    whose = [re.sub(r"(?i)(?:['’]s)? (?:pr|pull request)$", "", words) for words in clause.mentions]
    return [clause.doubted(verb="ship", mentions=tuple(whose), slots={"title": name})]


def _approval(clause: Clause, context: Context) -> list[Clause]:
    """No order waits for a review, and checks that pass are not the same thing."""
    said = words_of(clause.said)
    waits = clause.verb == "when" and clause.slots.keys() & {"+checks-pass", "+checks-fail", "+finishes", "+merged"}
    condition = said[next((at for at in reversed(range(len(said))) if replies.leading(said[at:], "provisos")), 0) :]
    return [Clause(CANNOT + "condition", said=clause.said)] if waits and replies.holds(condition, "approved") else []


def _feedback(clause: Clause, context: Context) -> list[Clause]:
    """A `forward` for each thing that was named. "The failures" are those of the checks, if only those failed."""
    kinds = [label for label in clause.slots if label in FEEDBACK]
    if clause.verb != "forward" or not kinds:
        return []
    row = _whose(clause, context)
    only_checks = row and row.pr and row.pr.checks == "failed" and "failed" not in row.tests
    kinds = list(dict.fromkeys("+checks" if kind == "+tests" and only_checks else kind for kind in kinds))
    rest = {label: words for label, words in clause.slots.items() if label not in FEEDBACK}
    several = replies.holds(words_of(clause.said), "joining")
    if kinds[1:] and not several:  # the parser only wavers
        return [clause.doubted(slots={kinds[0]: True, **rest})]
    return [replace(clause, slots={kind: True, **rest}) for kind in kinds]


def _whose(clause: Clause, context: Context) -> Row | None:
    found = resolve.resolve((*clause.mentions, "it")[0], context.rows, context.last, context.nicknames)
    return context.row(found.names[0]) if found.names else None


def _halt(clause: Clause, context: Context) -> list[Clause]:
    """ "Cancel that install" does not start one. It is the agent's, which is asking for it or is at it."""
    if clause.verb not in ("deps", "test", "sync"):
        return []
    if not replies.leading(replies.after(words_of(clause.said), "openers"), "halting"):
        return []
    row = _whose(clause, context)
    return [clause.doubted(verb="deny" if row and row.state is State.BLOCKED else "interrupt", slots={})]


def _revival(clause: Clause, context: Context) -> list[Clause]:
    """To resume a session that died is to reopen it, and no search of the history."""
    said = split_words(clause.said)
    length = replies.leading([word.text for word in said], "resuming")
    words = clause.said[said[length - 1].end :] if length else str(clause.slots.get("text", ""))
    row = mentions.spelled(words, context) if length or clause.verb == "resume" else None
    if not row or row.state is not State.DIED or "?" in clause.said or clause.verb == "reopen":
        return []
    return [Clause("reopen", (row.name,), confidence=1 if length else UNSURE, said=clause.said)]


def _rebase(clause: Clause, context: Context) -> list[Clause]:
    """`sync` merges, so it is only offered in place of a rebase."""
    return [clause.doubted()] if clause.verb == "sync" and replies.holds(words_of(clause.said), "rebasing") else []


def _teardown(clause: Clause, context: Context) -> list[Clause]:
    """ "Kill it and delete its branch" asks for more than `kill`, which keeps everything."""
    left = words_of(" ".join(clause.unused))
    discards = replies.leading(left, "discarding") and replies.holds(left, "workplaces")
    return [clause.doubted(verb="done")] if clause.verb == "kill" and discards else []


def _refused_words(clause: Clause, context: Context) -> list[Clause]:
    """ "Then add it to my todos", once tess has said that it cannot do it."""
    text = words_of(str(clause.slots.get("text", "")))
    if clause.verb not in AFTER_A_REFUSAL or not context.recent.refused or clause.slots.keys() - {"text", "agent"}:
        return []
    points_back = text in replies.forms("the_same_words") or (not text and clause.verb != "spawn")
    named = [row.name for row in context.rows if row.name in re.findall(r"[\w-]+", context.recent.refused)]
    to_it = clause.verb == "tell" and all(words_of(each) in replies.forms("pronouns") for each in clause.mentions)
    whom = tuple(named) if to_it and len(named) == 1 else clause.mentions
    return [clause.doubted(mentions=whom, slots={**clause.slots, "text": context.recent.refused})] * points_back
