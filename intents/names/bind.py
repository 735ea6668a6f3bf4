"""From clauses to steps: names are resolved here, once, whichever parser found them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.system import hosts
from .. import table
from ..language import phonetics, replies
from ..language.numbers import with_digits
from ..plan.clause import SURE, Clause
from ..plan.context import Context
from ..plan.plan import NEW, Draft, Gap
from ..table import Risk, Trait, Verb
from ..table.step import Step, placed
from . import closed, referents, resolve, score, sets
from .resolve import Resolution

OF_PULL_REQUESTS = ("forward", "pr")
OF_THE_LAST = ("forward", "unsend", "undo", "redo", "test", "interrupt")  # said of what is on the screen
BARE = 2  # words


def bind(clauses: Sequence[Clause], context: Context) -> list[list[Draft]]:
    """The drafts of each clause."""
    bound: list[list[Draft]] = []
    for at, clause in enumerate(clauses):
        verb = table.verbs()[clause.verb]
        earlier = [draft for drafts in bound for draft in drafts]
        bound.append(
            [d for d in _drafts(clause, verb, earlier, clauses[at + 1 :], context) if d.gap or d not in earlier]
        )
        aimed = next((draft.session or draft.step.slots.get("name") for draft in reversed(bound[-1])), None)
        if verb.session_slot or verb.has(Trait.STARTS) or verb.name == closed.VERB:
            context = _after(bound[-1], NEW if verb.has(Trait.STARTS) else aimed, context)
    return bound


def _after(drafts: Sequence[Draft], last: str | None, context: Context) -> Context:
    """For the next clause, whose "it" or "them" means this one's sessions."""
    names, recent = tuple(draft.session for draft in drafts if draft.session), context.recent
    group = names if names[1:] else recent.group if last in recent.group else ()
    before = recent.before if last == recent.addressed else recent.addressed
    return replace(context, last=last, topic=None, recent=replace(recent, addressed=last, before=before, group=group))


def _drafts(
    clause: Clause, verb: Verb, earlier: Sequence[Draft], later: Sequence[Clause], context: Context
) -> list[Draft]:
    host = known.name if clause.host and (known := hosts.find(clause.host)) else clause.host
    # With no session of that host in sight, the step fails there and says why.
    there = context.on(host) if context.on(host).rows or not host else context
    slots = {name: value for name, value in clause.slots.items() if name in verb.slots and value not in ("", None)}
    draft = _with_others(Draft(Step(verb.name, slots, host), clause.confidence >= SURE and not clause.unused), there)
    slot = verb.session_slot
    if verb.name == closed.VERB:
        return closed.reopening(draft, clause, there)
    needed = slot and (
        clause.mentions or clause.spared or verb.slots[slot].required or (verb.defers and _is_order(draft))
    )
    if not needed or slot in slots:
        return [draft]
    drafts: list[Draft] = []
    first, *more = clause.mentions or ("",)
    for mention in (first, *(each for each in more if words_of(each) not in replies.forms("echoes"))):
        found = _named(mention, verb, there) if mention else _implied(clause, verb, earlier, later, there)
        found = by_pull_request(mention, clause, there) or found
        if replies.holds(words_of(mention), "the_others"):  # "ship a and b, and kill the rest"
            dealt_with = {each.session for each in (*earlier, *drafts)}
            found = replace(found, names=tuple(name for name in found.names if name not in dealt_with))
        if mention and not (found.names or found.candidates or more) and _is_remark(mention, clause, there):
            found = Resolution((str(there.last),), sure=False)
        aimed = aim(draft, sets.narrowed(found, clause.spared, verb, there), mention, context)
        drafts += [each for each in aimed if each not in drafts]
    return drafts


def by_pull_request(mention: str, clause: Clause, context: Context) -> Resolution | None:
    """The session of "PR 12" or "#12". A parser may give only the number as the mention."""
    said = " ".join(with_digits(words_of(mention)))
    if not (found := re.fullmatch(r"(?:the )?(pr ?|pull request )?(?:number )?([0-9]{1,9})", said)):
        return None
    marked = found[1] or "#" in mention or re.search(r"(?i)#\d|\b(pr|pull request)\b", clause.said)
    names = tuple(row.name for row in context.rows if row.pr and row.pr.number == int(found[2]))
    sure = bool(marked) or clause.verb in OF_PULL_REQUESTS
    in_a_name = any(found[2] in phonetics.parts(row.name) for row in context.rows)
    if not names or (in_a_name and not sure) or context.row(said.replace(" ", "-")):
        return None
    return Resolution((), names) if names[1:] else Resolution(names, (), sure)


def _is_remark(mention: str, clause: Clause, context: Context) -> bool:
    """In "the contrast is awful, ask it to fix that", what looked like a session is none, and "it" is the last one."""
    after = clause.said.partition(mention)[2].replace(str(clause.slots.get("text", "")), "")
    return bool(context.row(context.last)) and "it" in words_of(after) and not closed.spelled(mention, context)


def _is_order(draft: Draft) -> bool:
    return any(draft.verb.slots[name].choices for name in draft.step.slots)


def _with_others(draft: Draft, context: Context) -> Draft:
    """With the name of each session that a flag takes, as `--join` does."""
    for name, words in draft.step.slots.items():
        slot = draft.verb.slots[name]
        if slot.flag and slot.arg.kind == "session":
            found = resolve.resolve(words, context.rows, context.last, context.nicknames)
            if context.topic and words_of(words) in replies.forms("pronouns"):
                found = referents.it("report", context)
            slots = {key: value for key, value in draft.step.slots.items() if key != name}
            if len(found.names) != 1 or found.names == (ALL,):
                return Draft(draft.step._replace(slots=slots), draft.sure, Gap(name, words, found.candidates))
            draft = Draft(draft.step._replace(slots={**slots, name: found.names[0]}), draft.sure and found.sure)
    return draft


def aim(draft: Draft, found: Resolution, said: str, context: Context) -> list[Draft]:
    """A copy of the draft for each session that was found, or one that asks which."""
    slot, step = draft.verb.session_slot, draft.step
    if not found.names:
        slots = {name: value for name, value in step.slots.items() if name != slot}
        return [Draft(step._replace(slots=slots), draft.sure, Gap(slot, said, found.candidates))]
    homes = {row.name: row.host for row in context.rows if row.host}
    aimed = [placed(Step(step.verb, {**step.slots, slot: name}, step.host or homes.get(name))) for name in found.names]
    return [Draft(step, draft.sure and found.sure) for step in aimed]


def _named(mention: str, verb: Verb, context: Context) -> Resolution:
    if words_of(mention) in replies.forms("pronouns") and context.last == NEW:
        return Resolution((NEW,))
    if not context.row(mention) and (meant := referents.several(mention, context, verb.has(Trait.ANSWERS))):
        return meant
    others = "other" in words_of(mention) or replies.holds(words_of(mention), "the_others")
    last = (others and context.topic) or context.last  # news does not change who the others are
    found = resolve.resolve(mention, context.rows, last, context.nicknames, verb.has(Trait.ANSWERS))
    if len(found.candidates) > 1 and verb.name in OF_PULL_REQUESTS:
        found = _with_a_pull_request(found, context)
    if verb.has(Trait.ANSWERS) and (asked := _requests_of(found.names, context)):
        return Resolution((), asked, False) if asked[1:] else Resolution(asked, (), found.sure)
    if verb.has(Trait.ANSWERS) and words_of(mention) in replies.forms("pronouns"):
        return referents.to_answer(found, context)
    if verb.has(Trait.TAKES_FEATURE) and not (found.names and found.sure):
        features = [Row(name, "", State.DIED) for name in context.features() if not context.row(name)]
        feature = resolve.resolve(mention, features) if features else found
        if feature.sure and len(feature.names) == 1 and feature.names != (ALL,):
            return feature
    if not (found.names and found.sure) and closed.spelled(mention, context):
        return Resolution()
    if found.names and not context.spoken and _is_another_name(mention, found.names[0], context):
        return Resolution((), found.names, False)
    if context.topic and found.names == (context.last,) and not verb.has(Trait.ANSWERS):
        without_it = resolve.resolve(mention, context.rows, None, context.nicknames, verb.has(Trait.ANSWERS))
        meant = resolve.resolve(mention, context.rows, context.topic, context.nicknames)
        if meant.names == (context.topic,):
            return referents.it(verb.name, context)
        return Resolution(found.names, found.candidates, found.sure and without_it.names == found.names)
    return found


def _is_another_name(mention: str, name: str, context: Context) -> bool:
    """`billing-app` is typed as a name, and is no slip for billing-api, as `billing-aip` is."""
    if not re.fullmatch(r"\w+(?:-\w+)+", mention) or mention in context.nicknames or not context.row(name):
        return False
    said, parts = phonetics.parts(mention), phonetics.parts(name)
    return len(said) == len(parts) and not all(any(score.is_slip(word, part) for part in parts) for word in said)


def _with_a_pull_request(found: Resolution, context: Context) -> Resolution:
    """Of several that fit, the one whose news was just seen, or the only one with a pull request."""
    rows = [row for row in context.rows if row.name in found.candidates]
    meant = [row for row in rows if row.name == context.last] or [row for row in rows if row.pr]
    return Resolution((meant[0].name,)) if len(meant) == 1 else found


def _requests_of(meant: Sequence[str], context: Context) -> tuple[str, ...]:
    """A yes or no to a lead that shows no dialog is for what it has asked of the user."""
    lead = context.row(meant[0]) if len(meant) == 1 else None
    if lead is None or lead.dialog:
        return ()
    return tuple(row.name for row in context.rows if row.is_request and row.owner == lead.name)


def _implied(
    clause: Clause, verb: Verb, earlier: Sequence[Draft], later: Sequence[Clause], context: Context
) -> Resolution:
    """The target of a clause that names none. It is never all, and for a change a guess waits for a yes."""
    neighbour = Resolution((), (), False)
    if earlier and earlier[-1].session:
        neighbour = Resolution((earlier[-1].session,), (), earlier[-1].sure)
    elif mention := next((clause.mentions[0] for clause in later if clause.mentions), ""):
        neighbour = _named(mention, verb, context)
    lent = [row for row in context.rows if row.name in neighbour.names]
    if verb.has(Trait.ANSWERS):
        blocked = [row for row in context.rows if row.state is State.BLOCKED]
        just_shown = [row for row in blocked if row.name == context.last and context.shown.get(row.name) == row.dialog]
        lent = [row for row in lent if row in blocked]
        if verb.name == "choose" and not (lent or just_shown):
            blocked = [row for row in blocked if row.dialog_kind == "question"] or blocked
        meant = tuple(row.name for row in lent or just_shown or blocked)
        return Resolution(meant, (), neighbour.sure or not lent) if len(meant) == 1 else Resolution((), meant, False)
    if lent:
        return neighbour
    if verb.risk is Risk.READ and context.last == NEW:
        return Resolution((NEW,))
    bare = len(clause.said.split()) <= BARE  # its name may be yet to come
    if context.row(context.topic) and (verb.risk is Risk.READ or verb.name in OF_THE_LAST or not bare):
        return referents.it(verb.name, context)
    if verb.risk is Risk.READ and (
        row := context.row(context.last) or (context.rows[0] if len(context.rows) == 1 else None)
    ):
        return Resolution((row.name,), (), True)
    if (verb.name in OF_THE_LAST or not bare) and (row := context.row(context.last)):
        return Resolution((row.name,), (), verb.name == "forward")
    return Resolution((), (), False)
