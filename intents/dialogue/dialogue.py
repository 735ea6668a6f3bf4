"""What a conversation remembers: "it", the dialogs that were shown, and the question that is open."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..language import replies
from ..language.replies import Kind
from ..plan.context import Context, Readings
from ..plan.plan import NEW, Draft, Outcome, Plan
from ..policy import policy
from ..table import Trait
from ..table.step import Step
from . import pipeline
from .pipeline import Parser

QUESTION_SECONDS = 60
TOPIC_SECONDS = 60  # for this long after the user spoke of a session, news makes "it" ambiguous
REPLY = "reply"
DROPPED = "Okay, nothing done."


@dataclass(frozen=True)
class Question:
    plan: Plan
    asked: float
    standing: Hashable
    """How its sessions stood when it was asked."""
    about_dialog: bool = False
    """It is an agent's question, so a no denies."""


class Dialogue:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:  # a monotonic clock stops while a laptop sleeps
        self.last: str | None = None
        self._clock = clock
        self._shown: dict[str, str] = {}
        self._topic: tuple[str | None, float] = (None, 0)
        self._question: Question | None = None
        self._previous: Question | None = None
        self._interrupted = False
        self._readings: Readings = {}

    @property
    def pending(self) -> str:
        return self._question.plan.question if self._question and self._fresh(self._question) else ""

    def take(self, text: str, bare: Context, parser: Parser) -> Plan:
        """Move the dialogue on by one utterance. Words from every way in become a plan here."""
        context = self._context(bare)
        plan = self._understand(text, context, parser)
        self._readings.clear()
        policy.check(plan, context)
        self._note(plan, context)
        if plan.outcome is Outcome.ANSWER and not plan.remark and words_of(text):
            return replace(plan, due=(Step("answer", {"text": text, "last": context.last}),))
        return replace(plan, due=tuple(policy.pinned(plan.drafts, context))) if plan.outcome is Outcome.RUN else plan

    def preview(self, text: str, bare: Context, parser: Parser = "embedded") -> Plan:
        """What `take` would make of the words. Nothing is due, and the dialogue stays where it is."""
        return self._understand(text, self._context(bare), parser)

    def _context(self, bare: Context) -> Context:
        topic, when = self._topic
        contested = topic not in (None, self.last) and self._clock() - when < TOPIC_SECONDS
        return replace(bare, last=self.last, last_contested=contested, shown=dict(self._shown), readings=self._readings)

    def _understand(self, text: str, context: Context, parser: Parser) -> Plan:
        kind, rest = replies.read(text)
        question = self._question if self.pending else None
        if question and not words_of(text):
            return question.plan
        if question and kind and not rest and (plan := _short_reply(question, text, context)):
            return plan
        if not question and kind is Kind.YES and not rest and (self._question or self._interrupted):
            return _remark("That question has lapsed; say the command again.")
        if command := pipeline.as_command(text, context):
            return command
        if question:
            return _long_reply(question, text, context, parser)
        return self._afterthought(text, context) or _sentence(text, context, parser)

    def _note(self, plan: Plan, context: Context) -> None:
        """Remember a plan that the user is about to hear of."""
        if self._question and plan is self._question.plan:
            return
        asks = plan.outcome in (Outcome.CONFIRM, Outcome.CLARIFY)
        self._interrupted = self._question is not None and plan.by != REPLY
        self._question = Question(plan, self._clock(), _standing(plan.drafts, context)) if asks else None
        self._previous = Question(plan, self._clock(), None) if plan.outcome is Outcome.RUN else None
        for draft in plan.drafts:
            self.about(draft.session)
            if plan.outcome is Outcome.CONFIRM and draft.verb.has(Trait.ANSWERS):
                self.saw([(row.name, row.dialog) for row in policy.concerned(draft, context)])

    def about(self, session: str | None) -> None:
        if session:
            self.last = None if session in (ALL, NEW) else session
            self._topic = (self.last, self._clock())

    def saw(self, dialogs: Sequence[tuple[str, str]]) -> None:
        self._shown.update(dialogs)

    def told(self, row: Row, shown: bool, asked: bool) -> None:
        """News of a session reached the user."""
        self.last = row.name
        if row.state is not State.BLOCKED:
            return
        if shown:
            self.saw([(row.name, row.dialog)])
        if asked:
            context, drafts = Context(lambda: [row]), (Draft(Step("approve", {"session": row.name}, row.host or None)),)
            plan = policy.decide(drafts, context, REPLY)
            self._question = Question(plan, self._clock(), _standing(drafts, context), about_dialog=True)

    def cancel(self) -> None:
        self._interrupted = self._question is not None
        self._question = self._previous = None

    def _fresh(self, question: Question) -> bool:
        return 0 <= self._clock() - question.asked < QUESTION_SECONDS

    def _afterthought(self, text: str, context: Context) -> Plan | None:
        """ "No, I meant billing" after the steps ran. They cannot be taken back, so doing them again is an offer."""
        if not (self._previous and self._fresh(self._previous) and replies.corrects(text)):
            return None
        from . import corrections

        drafts = corrections.corrected(self._previous.plan.drafts, text, pipeline.with_nicknames(context))
        return _offered(drafts, context, REPLY) if drafts else None


def _short_reply(question: Question, text: str, context: Context) -> Plan | None:
    """Yes, no or never mind, and nothing more."""
    plan, kind = question.plan, replies.read(text).kind
    if _wants_text(plan) and kind is not Kind.NEVER_MIND and kind is not Kind.FILLER:
        return None if kind is Kind.YES else _remark(DROPPED)
    if kind is Kind.NEVER_MIND or (kind is Kind.NO and not question.about_dialog):
        return _remark(DROPPED)
    if plan.outcome is Outcome.CLARIFY or context.doubtful or not (kind is Kind.NO or replies.is_yes(text)):
        return plan
    return _answered(question, context, yes=kind is Kind.YES)


def _answered(question: Question, context: Context, yes: bool) -> Plan:
    plan = question.plan
    if _standing(plan.drafts, context) != question.standing:
        changed = next((draft.session for draft in plan.drafts if draft.session not in (None, ALL)), "The fleet")
        return replace(_remark(f"{changed} has changed since I asked, so I did nothing."), sure=False)
    drafts = plan.drafts if yes else tuple(Draft(draft.step._replace(verb="deny")) for draft in plan.drafts)
    return Plan(Outcome.RUN, REPLY, drafts, flags=plan.flags, agreed=True)


def _long_reply(question: Question, text: str, context: Context, parser: Parser) -> Plan:
    """An answer, a correction, or a change of subject."""
    from . import corrections

    pipeline.check_length(text)
    asked, context = question.plan, pipeline.with_nicknames(context)
    if asked.outcome is Outcome.CLARIFY:
        drafts = corrections.completed(asked.drafts, text, context, sure=not _is_command(asked, text, context))
    else:
        drafts = corrections.corrected(asked.drafts, text, context) if replies.corrects(text) else None
    if drafts:
        return policy.decide(drafts, context, REPLY, asked.flags - {"--yes"})
    plan = _sentence(text, context, parser)
    if plan.outcome is Outcome.ANSWER and (context.doubtful or replies.read(text).kind is Kind.YES):
        return asked  # what could not be made out does not end the question
    return _to_confirmation(question, plan, text, context) if asked.outcome is Outcome.CONFIRM else plan


def _to_confirmation(question: Question, plan: Plan, text: str, context: Context) -> Plan:
    """A command said in reply. "Let it" and "don't let it" may be meant for tess's question, not for an agent's."""
    kind = replies.read(text).kind
    if kind is Kind.YES and plan.sure and "?" not in text and _restates(plan, question.plan):
        return _answered(question, context, yes=True)
    if _answers_dialog(question.plan) or not _answers_dialog(plan):
        return plan
    if kind in (Kind.NO, Kind.NEVER_MIND):
        return _remark(DROPPED)
    meant = [row for draft in plan.drafts for row in policy.concerned(draft, context) if row.state is State.BLOCKED]
    return _offered(plan.drafts, context, plan.by) if meant else question.plan


def _sentence(text: str, context: Context, parser: Parser) -> Plan:
    kind, rest = replies.read(text)
    bare = kind is not None and not rest
    if bare and kind in (Kind.FILLER, Kind.NEVER_MIND) and words_of(text) not in replies.forms("also_verbs"):
        return _remark("Okay.")
    plan = pipeline.as_sentence(text, context, parser)
    if plan.outcome is Outcome.ANSWER and bare and (row := context.row(context.last)) and row.state is State.BLOCKED:
        step = Step("approve" if kind is Kind.YES else "deny", {"session": row.name}, row.host or None)
        return _offered([Draft(step)], context, REPLY)  # "go ahead", to the news that an agent asks
    if plan.outcome is Outcome.ANSWER and (bare or (kind is Kind.NO and "?" not in text)):
        return replace(plan, remark="Nothing is waiting for a yes." if kind is Kind.YES else DROPPED)
    return _offered(plan.drafts, context, plan.by) if bare else plan  # an "okay" may be no more than a nod


def _offered(drafts: Sequence[Draft], context: Context, by: str) -> Plan:
    return policy.decide([replace(draft, sure=False) for draft in drafts], context, by)


def _answers_dialog(plan: Plan) -> bool:
    return any(draft.verb.has(Trait.ANSWERS) for draft in plan.drafts)


def _wants_text(plan: Plan) -> bool:
    first = next((draft for draft in plan.drafts if draft.gap), None)
    return bool(first and first.gap and first.verb.slots[first.gap.slot].arg.kind == "text")


def _is_command(asked: Plan, text: str, context: Context) -> bool:
    """Whether words that would fill a slot may instead be a new command to tess."""
    first = next(draft for draft in asked.drafts if draft.gap)
    if first.gap and first.gap.slot == first.verb.session_slot:
        return False
    plan = pipeline.as_sentence(text, context, "embedded")
    return plan.sure and bool(plan.steps)


def _restates(plan: Plan, asked: Plan) -> bool:
    """ "Yes, ship it" is a yes. "Yes, and merge it" asks for something else."""
    return bool(plan.steps) and all(
        any(step.verb == old.verb and step.slots.items() <= old.slots.items() for old in asked.steps)
        for step in plan.steps
    )


def _standing(drafts: Sequence[Draft], context: Context) -> Hashable:
    """What must still hold for a yes to count. In a whole fleet somebody is always moving, so there it is who is in."""
    return tuple(
        (row.name, row.id) if whole else (row.name, row.id, row.state, row.dialog, row.turns)
        for draft in drafts
        for whole in [draft.session == ALL and not draft.verb.has(Trait.ANSWERS)]
        for row in sorted(policy.concerned(draft, context), key=lambda row: row.name)
    )


def _remark(sentence: str) -> Plan:
    return Plan(Outcome.ANSWER, REPLY, remark=sentence)
