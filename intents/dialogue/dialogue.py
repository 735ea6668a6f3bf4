"""What a conversation remembers: "it", the dialogs that were shown, and the question that is open."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...base.display import Line
from ...base.offer import Offer
from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import Need, State
from ..language import replies
from ..language.replies import Kind
from ..plan.context import Context, Readings
from ..plan.plan import NEW, Draft, Outcome, Plan
from ..policy import approvals, policy, rules, wording
from ..table import Trait
from ..table.step import Step, offered, placed
from . import options, pipeline, taking_back
from .pipeline import Parser
from .question import DROPPED, REPLY, Question, long_reply, proposed, remark, short_reply, standing

__all__ = ["QUESTION_SECONDS", "REPLY", "Dialogue"]

QUESTION_SECONDS = 60
TOPIC_SECONDS = 60  # for this long after the user spoke of a session, news makes "it" ambiguous
PASTE_SECONDS = 300  # and for this long, an error that is pasted may be meant for it
PASTED = re.compile(
    r"\w(?:Error|Exception|Warning)\b|\b(?:ERROR|FAILED|FAIL|FATAL|WARN|ERR!|Traceback|E[A-Z]{4,}:)"
    r"|(?i:\b(?:error|fatal|panic|warning)(?:\[\w+\]| \w+\d)?:)|\w\.[a-z]{1,4}(?::\d|\", line \d)"
)


class Dialogue:
    """`rehearse` runs a dry run, for a question that has to say what it found.

    `by_ear`: the dialogs in a question count as shown only once it is `heard`.
    """

    # A monotonic clock stops while a laptop sleeps.
    def __init__(
        self, clock: Callable[[], float] = time.time, rehearse: policy.Rehearse | None = None, *, by_ear: bool = False
    ) -> None:
        self.last: str | None = None
        self._clock, self._rehearse, self._by_ear = clock, rehearse, by_ear
        self._shown: dict[str, str] = {}
        self._unheard: dict[str, str] = {}
        self._awaited: tuple[Row, float] | None = None
        """The session whose turn ended with a question, and when that was put to the user."""
        self._listed: dict[str, str] = {}
        """The dialogs whose options were shown last."""
        self._topic: tuple[str | None, float] = (None, 0)
        self._question: Question | None = None
        self._previous: Question | None = None
        self._interrupted = False
        self._readings: Readings = {}

    @property
    def pending(self) -> str:
        return self._question.plan.question if self._question and self._fresh(self._question) else ""

    @property
    def asked(self) -> Plan | None:
        """What the open question is about."""
        return self._question.plan if self._question and self.pending else None

    @property
    def offered(self) -> Sequence[Line]:
        """The step behind the open question, where that is an offer and so says only "it"."""
        return self._question.plan.screen if self._question and self._question.offer else ()

    def take(self, text: str, bare: Context, parser: Parser) -> Plan:
        """Move the dialogue on by one utterance. Words from every way in become a plan here."""
        context, before = self._context(bare), self._question
        plan = self._understand(text, context, parser)
        self._readings.clear()
        self._awaited = None
        if before and plan.drafts is before.plan.drafts and plan.question:
            self._question = replace(before, asked=self._clock()) if words_of(text) else before
            return plan
        policy.check(plan, context)
        if self._rehearse:
            plan = policy.rehearsed(plan, context, self._rehearse)
        self._note(plan, context)
        if before and plan.by != REPLY and not _settles(plan, before.plan):
            plan = replace(plan, lapsed=before.plan.question)
        if plan.outcome is Outcome.ANSWER and not plan.remark and words_of(text):
            return replace(plan, due=(Step("answer", {"text": text, "last": context.last}),), yeses=(None,))
        return policy.due(plan, context) if plan.outcome is Outcome.RUN else plan

    def preview(self, text: str, bare: Context, parser: Parser = "embedded") -> Plan:
        """What `take` would make of the words. Nothing is due, and the dialogue stays where it is."""
        return self._understand(text, self._context(bare), parser)

    def offer(self, offer: Offer, bare: Context) -> Plan | None:
        """Make it the open question, and give what has to be shown. It never takes the place of another question."""
        context, step = self._context(bare), offered(offer)
        if self.pending or (plan := proposed([Draft(step)], context, REPLY)).outcome is Outcome.CLARIFY:
            return None
        # A dialog that a yes would answer has to be in the question, as the policy words it.
        if not plan.drafts[0].verb.has(Trait.ANSWERS):
            aloud = wording.asking([wording.action(step, aloud=True)]) if rules.is_grave(step) else ""
            plan = replace(plan, question=offer.question, aloud=aloud, screen=(wording.echo(step),))
        plan = replace(plan, outcome=Outcome.CONFIRM)
        self._question = Question(plan, self._clock(), standing(plan.drafts, context), offer=True)
        self.about(plan.drafts[0].session)
        return plan

    def withdraw_outdated(self, bare: Context) -> None:
        """End an offer whose session has moved on. A yes to it would do nothing, and it keeps newer offers out."""
        question = self._question
        if question and question.offer and standing(question.plan.drafts, self._context(bare)) != question.standing:
            self._question, self._interrupted = None, True

    def about(self, session: str | None) -> None:
        if session:
            self.last = None if session in (ALL, NEW) else session
            self._topic = (self.last, self._clock())

    def saw(self, dialogs: Sequence[tuple[str, str]], *, listed: bool = True) -> None:
        """These dialogs were shown in full; if `listed`, with their options."""
        self._shown.update(dialogs)
        self._listed = (listed and dict(dialogs)) or self._listed

    def heard(self) -> None:
        """The open question has been read out to its end, so its time starts now."""
        if self._question:
            self._shown.update(self._unheard)
            self._question = replace(self._question, asked=self._clock())

    def told(self, row: Row, shown: bool, asked: bool) -> None:
        """News of a session reached the user."""
        self.last = row.name
        self._awaited = (row, self._clock()) if asked and row.ended == "asked" else None
        if row.state is not State.BLOCKED:
            return
        if shown:
            self._shown[row.name] = row.dialog
        if shown and row.dialog_kind == "question":
            self._listed[row.name] = row.dialog
        if asked and row.needs in (None, Need.APPROVAL):
            context, drafts = Context(lambda: [row]), (Draft(Step("approve", {"session": row.name}, row.host or None)),)
            plan = policy.decide(drafts, context, REPLY)
            self._question = Question(plan, self._clock(), standing(drafts, context), about_dialog=True)

    def cancel(self) -> str:
        """End the question that is open, and give it."""
        dropped = self._question.plan.question if self._question else ""
        self._interrupted = self._question is not None
        self._question = self._previous = None
        self._unheard = {}
        return dropped

    def _context(self, bare: Context) -> Context:
        topic, when = self._topic
        contested = topic not in (None, self.last) and self._clock() - when < TOPIC_SECONDS
        bare = replace(bare, last=self.last, last_contested=contested, topic=topic if contested else None)
        return replace(bare, shown=dict(self._shown), readings=self._readings)

    def _understand(self, text: str, context: Context, parser: Parser) -> Plan:
        kind, rest = replies.read(text)
        question = self._question if self.pending else None
        if question and not words_of(text):
            return question.again()
        if question and kind and not rest and (plan := short_reply(question, text, context)):
            return plan
        if not question and kind is Kind.YES and not rest and (self._question or self._interrupted):
            return self._to_an_agent(text, context) or remark("That question has lapsed; say the command again.")
        if command := pipeline.as_command(text, context):
            return command
        if question:
            return long_reply(question, text, context, lambda words: self._sentence(words, context, parser))
        return (
            self._to_an_agent(text, context)
            or self._order_scrapped(text, context)
            or self._taken_back(text, context)
            or self._afterthought(text, context)
            or self._regretted(text, self._sentence(text, context, parser), context)
        )

    def _to_an_agent(self, text: str, context: Context) -> Plan | None:
        """ "Yes", "no, keep it at 1.4" or "the second one", to the question that ended a turn, as it was said."""
        if not self._awaited or not 0 <= self._clock() - self._awaited[1] < QUESTION_SECONDS:
            return None
        row, now, (kind, rest) = self._awaited[0], context.row(self._awaited[0].name), replies.read(text)
        if not (kind in (Kind.YES, Kind.NO) or replies.after_no(text) or options.is_choice(text)) or "?" in text:
            return None
        command = pipeline.as_sentence(rest, context, "embedded") if rest and not options.is_choice(text) else None
        if (
            command
            and command.sure
            and any(draft.session and not draft.verb.has(Trait.ANSWERS) for draft in command.drafts)
        ):
            return None  # "okay, ship it" is for tess
        if not now or (now.id, now.state, now.turns) != (row.id, row.state, row.turns):
            return replace(remark(f"{row.name} has moved on since it asked, so I did nothing."), sure=False)
        step = Step("tell", {"session": row.name, "text": text.strip()}, row.host or None)
        return policy.decide([Draft(step)], context, REPLY)

    def _sentence(self, text: str, context: Context, parser: Parser) -> Plan:
        kind, rest = replies.read(text)
        bare = kind is not None and not rest
        if bare and kind in (Kind.FILLER, Kind.NEVER_MIND) and words_of(text) not in replies.forms("also_verbs"):
            return remark("Okay.")
        plan = pipeline.as_sentence(text, context, parser)
        if choice := self._choice(text, plan, context):
            return policy.decide([choice], context, plan.by)
        if plan.outcome is not Outcome.ANSWER:  # an "okay" may be no more than a nod
            return proposed(plan.drafts, context, plan.by) if bare else _accounted(plan, text, context)
        if bare and (row := context.row(context.last)) and row.state is State.BLOCKED:
            step = Step("approve" if kind is Kind.YES else "deny", {"session": row.name}, row.host or None)
            return proposed([Draft(step)], context, REPLY)  # "go ahead", to the news that an agent asks
        if bare or (kind is Kind.NO and "?" not in text):
            return replace(plan, remark="Nothing is waiting for a yes." if kind is Kind.YES else DROPPED)
        return self._pasted(text, plan, context) or plan

    def _pasted(self, text: str, plan: Plan, context: Context) -> Plan | None:
        """An error or a line of a log, as a message to the session that was just addressed. It is only offered."""
        from .planning import NOT_UNDERSTOOD

        topic, when = self._topic
        if context.spoken or not plan.remark.endswith(NOT_UNDERSTOOD) or not PASTED.search(text):
            return None
        row = context.row(topic) if 0 <= self._clock() - when < PASTE_SECONDS else None
        if not row or row.state is State.DIED or row.is_request or row.agent == "terminal":
            return None
        step = Step("tell", {"session": row.name, "text": text.strip()}, row.host or None)
        return proposed([Draft(placed(step))], context, plan.by)

    def _choice(self, text: str, plan: Plan, context: Context) -> Draft | None:
        """A parser does not know whose options were shown, so its reading stands only where it can mean no other."""
        if not options.is_choice(text) or not (choice := options.meant(text, context, self._listed)):
            return None
        only = plan.drafts[0] if len(plan.drafts) == 1 else None
        agrees = only and only.step.verb == choice.step.verb == "choose" and only.session == choice.session
        return None if agrees and plan.sure else choice

    def _note(self, plan: Plan, context: Context) -> None:
        """Remember a plan that the user is about to hear of."""
        asks = plan.outcome in (Outcome.CONFIRM, Outcome.CLARIFY)
        self._interrupted = self._question is not None and plan.by != REPLY
        self._question = Question(plan, self._clock(), standing(plan.drafts, context)) if asks else None
        self._previous = Question(plan, self._clock(), None) if plan.outcome is Outcome.RUN else None
        self._unheard = {}
        shown = self._unheard if self._by_ear else self._shown
        for draft in plan.drafts:
            self.about(draft.session)
            if plan.outcome is Outcome.CONFIRM and draft.verb.has(Trait.ANSWERS):
                shown.update((row.name, row.dialog) for row in policy.concerned(draft, context))

    def _fresh(self, question: Question) -> bool:
        return 0 <= self._clock() - question.asked < QUESTION_SECONDS

    def _order_scrapped(self, text: str, context: Context) -> Plan | None:
        if not any(draft.verb.defers for draft in self._done()):
            return None
        from . import planning, standing_orders

        if not (found := standing_orders.scrapped(text, self._done(), context)):
            return None
        return replace(planning.plan(text, [found[0]], context, REPLY), unused=found[1])

    def _taken_back(self, text: str, context: Context) -> Plan | None:
        """ "Scratch that". Only withdrawing a message needs no yes, since that is a race with its delivery."""
        return self._reversed(context, sure=True) if taking_back.is_asked(text, self._done()) else None

    def _regretted(self, text: str, plan: Plan, context: Context) -> Plan:
        """To "no, don't" just after a change, "nothing done" would be untrue."""
        late = plan.remark == DROPPED and not replies.read(text).rest and taking_back.last_change(self._done())
        return self._reversed(context, sure=False) if late else plan

    def _done(self) -> Sequence[Draft]:
        return self._previous.plan.drafts if self._previous and self._fresh(self._previous) else ()

    def _reversed(self, context: Context, sure: bool) -> Plan:
        if not (step := taking_back.last_change(self._done())):
            return remark("There is nothing to take back.")
        if not (reverse := taking_back.reverse(step, context.last)):
            return replace(remark(f"tess cannot take that back: {wording.action(step, aloud=True)}."), refused=True)
        return policy.decide([Draft(reverse, sure=sure and reverse.verb == "unsend")], context, REPLY)

    def _afterthought(self, text: str, context: Context) -> Plan | None:
        """ "No, I meant billing" after the steps ran. They cannot be taken back, so doing them again is an offer."""
        if not (self._previous and self._fresh(self._previous) and replies.corrects(text)):
            return None
        from . import corrections

        drafts = corrections.afterwards(self._previous.plan.drafts, text, pipeline.with_nicknames(context))
        return proposed(drafts, context, REPLY) if drafts else None


def _accounted(plan: Plan, text: str, context: Context) -> Plan:
    drafts, unused = approvals.accounted(plan.drafts, text, pipeline.with_nicknames(context))
    doubted = bool(unused) or approvals.is_wondered(drafts, text)
    if not doubted and tuple(drafts) == plan.drafts:
        return plan
    anew = (proposed if doubted else policy.decide)(drafts, context, plan.by)
    return replace(anew, unused=unused or plan.unused, notice=plan.notice, screen=plan.screen)


def _settles(plan: Plan, asked: Plan) -> bool:
    """Whether new words deal with what was asked about: the same steps, or an answer to the same dialogs."""
    answering = all(draft.verb.has(Trait.ANSWERS) for draft in (*plan.drafts, *asked.drafts))
    same = {draft.session for draft in plan.drafts} == {draft.session for draft in asked.drafts}
    return bool(plan.steps) and (plan.steps == asked.steps or (answering and same))
