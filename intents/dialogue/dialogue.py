"""The turns of a conversation: which question is open, and whether words reply to it."""

import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from ...base.display import Line
from ...base.errors import TessError
from ...base.offer import Offer
from ...base.words import words_of
from ...sessions.row import Row
from ...sessions.state import Need, State
from ..language import replies
from ..language.replies import Kind
from ..plan.context import Context, Readings
from ..plan.plan import Draft, Outcome, Plan
from ..policy import policy, rules, wording
from ..table import Trait
from ..table.result import Result
from ..table.step import Step, offered
from . import afterwards, pipeline, sentence
from .memory import REPLY_SECONDS as QUESTION_SECONDS
from .memory import Memory
from .pipeline import Parser
from .question import REPLY, Question, long_reply, proposed, remark, short_reply, standing

__all__ = ["QUESTION_SECONDS", "REPLY", "Dialogue"]

MOST_ASIDES = 3
TODO_LISTS = ("todo_list", "todo_all")


class Dialogue:
    """`rehearse` runs a dry run, for a question that has to say what it found.

    `by_ear`: the dialogs in a question count as shown only once it is `heard`.
    """

    # A monotonic clock stops while a laptop sleeps.
    def __init__(
        self, clock: Callable[[], float] = time.time, rehearse: policy.Rehearse | None = None, *, by_ear: bool = False
    ) -> None:
        self._clock, self._rehearse, self._by_ear = clock, rehearse, by_ear
        self._memory = Memory(clock)
        self._unheard: dict[str, str] = {}
        self._question: Question | None = None
        self._aside: Question | None = None
        """The question that waits while an aside is answered. No yes counts for it until it is put again."""
        self._previous: Question | None = None
        self._interrupted = False
        self._readings: Readings = {}
        self._named: list[str] = []
        """The sessions that the utterance at hand names, where it is no command."""

    @property
    def last(self) -> str | None:
        return self._memory.last

    @last.setter
    def last(self, session: str | None) -> None:
        self._memory.last = session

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
        is_talk = plan.outcome is Outcome.ANSWER and plan.by != REPLY and words_of(text)
        named = self._named = pipeline.spoken_of(text, context) if is_talk else []
        self._readings.clear()
        if before and plan.drafts is before.plan.drafts and plan.question:
            self._question = replace(before, asked=self._clock()) if words_of(text) else before
            return plan
        try:
            policy.check(plan, context)
        except TessError:
            self._memory.planned(text, replace(plan, outcome=Outcome.ANSWER))
            raise
        if self._rehearse:
            plan = policy.rehearsed(plan, context, self._rehearse)
        self._aside = before if before and self.pending and self._is_aside(text, plan, before) else None
        if before and before.offer and plan.by == REPLY:
            self._memory.suggest(None)
        self._note(text, plan, context)
        for name in named:
            self.about(name)
        if before and not self._aside and plan.by != REPLY and not _settles(plan, before.plan):
            plan = replace(plan, lapsed=before.plan.question)
        if plan.outcome is Outcome.ANSWER and not plan.remark and words_of(text):
            from ..names import referents

            group = {"group": list(context.recent.group)} if context.recent.group else {}
            only_that = len(named) == 1 and not replies.holds(words_of(text), "pronouns")
            last = named[0] if only_that else referents.in_a_question(context)
            step = Step("answer", {"text": text, "last": last, **group})
            self._memory.asked(step)
            return replace(plan, due=(step,), yeses=(None,))
        return policy.due(plan, context) if plan.outcome is Outcome.RUN else plan

    def preview(self, text: str, bare: Context, parser: Parser = "embedded") -> Plan:
        """What `take` would make of the words. Nothing is due, and the dialogue stays where it is."""
        now = copy(self)  # another thread may be moving it on
        return now._understand(text, now._context(bare), parser)

    def resume(self) -> Plan | None:
        """Open the question again that an aside came in the way of, and give what has to be shown."""
        question, self._aside = self._aside, None
        if not question:
            return None
        self._question = replace(question, asked=self._clock(), asides=question.asides + 1)
        for draft in question.plan.drafts:
            self.about(draft.session)
        return question.again()

    def offer(self, offer: Offer, bare: Context, *, answerable: bool = True) -> Plan | None:
        """Make it the open question, and give what has to be shown. It never takes the place of another question."""
        context, step = self._context(bare), offered(offer)
        self._memory.suggest(step)
        if not answerable or self.pending:
            return None
        if (plan := proposed([Draft(step)], context, REPLY)).outcome is Outcome.CLARIFY:
            return None
        # A dialog that a yes would answer has to be in the question, as the policy words it.
        if not plan.drafts[0].verb.has(Trait.ANSWERS):
            aloud = wording.asking([wording.action(step, aloud=True)]) if rules.is_grave(step) else ""
            plan = replace(plan, question=offer.question, aloud=aloud, screen=(wording.echo(step),))
        plan = replace(plan, outcome=Outcome.CONFIRM)
        self._question = Question(plan, self._clock(), standing(plan.drafts, context), offer=True)
        self.last = plan.drafts[0].session or self.last
        return plan

    def withdraw_outdated(self, bare: Context) -> None:
        """End an offer whose session has moved on. A yes to it would do nothing, and it keeps newer offers out."""
        question = self._question
        if question and question.offer and standing(question.plan.drafts, self._context(bare)) != question.standing:
            self._question, self._interrupted = None, True
            self._memory.suggest(None)

    def about(self, session: str | None) -> None:
        self._memory.about(session)

    def showed(self, step: Step, result: Result[Any], text: str, bare: Context) -> None:
        """The user has the result of a step that these words asked for."""
        self.about(result.about)
        draft = Draft(step)
        if step.verb in TODO_LISTS and not step.host:
            self._memory.listed_todos([todo["id"] for todo in result.data or ()])
        if not draft.session and (draft.verb.has(Trait.LISTS_FLEET) or (draft.only_reads and not result.about)):
            self._memory.showed(result, text, bare)
            if len(self._named) == 1 and self.last != self._named[0]:  # a passage may name any other
                self.about(self._named[0])
        if len(result.dialogs) == 1 and draft.only_reads and not (draft.session or self._named):
            self.about(result.dialogs[0][0])

    def saw(self, dialogs: Sequence[tuple[str, str]], *, listed: bool = True) -> None:
        """These dialogs were shown in full; if `listed`, with their options."""
        self._memory.saw(dialogs, listed=listed)

    def heard(self) -> None:
        """The open question has been read out to its end, so its time starts now."""
        if self._question:
            self._memory.shown.update(self._unheard)
            self._question = replace(self._question, asked=self._clock())

    def told(self, row: Row, shown: bool, asked: bool) -> None:
        """News of a session reached the user."""
        self._memory.told(row, shown, asked)
        if row.state is State.BLOCKED and asked and row.needs in (None, Need.APPROVAL):
            context, drafts = Context(lambda: [row]), (Draft(Step("approve", {"session": row.name}, row.host or None)),)
            plan = policy.decide(drafts, context, REPLY)
            self._question = Question(plan, self._clock(), standing(drafts, context), about_dialog=True)

    def cancel(self) -> str:
        """End the question that is open, and give it."""
        dropped = self._question or self._aside
        self._interrupted = dropped is not None
        self._question = self._previous = self._aside = None
        self._unheard = {}
        return dropped.plan.question if dropped else ""

    def _context(self, bare: Context) -> Context:
        context = replace(self._memory.context(bare), readings=self._readings)
        if not (self._question and self.pending) or self._question.offer:
            return context
        asked = self._question.plan.steps or context.recent.command
        return replace(context, recent=replace(context.recent, command=asked, suggested=None))

    def _understand(self, text: str, context: Context, parser: Parser) -> Plan:
        def read(words: str) -> Plan:
            return sentence.read(words, context, parser)

        kind, rest = replies.read(text)
        question = self._question if self.pending else None
        if question and question.offer and kind in (Kind.YES, Kind.NO):
            context = replace(context, topic=None)  # its "it" is the offer's
        if question and not words_of(text):
            return question.again()
        if question and kind and not rest and (plan := short_reply(question, text, context)):
            return plan
        late = not question and kind is Kind.YES and not rest and (self._question or self._interrupted)
        if late and not replies.is_nod(text):
            taken = sentence.to_an_agent(text, context) or sentence.taken_up(text, context)
            return taken or remark("That question has lapsed; say the command again.")
        if command := pipeline.as_command(text, context):
            return command
        if question:
            return long_reply(question, text, context, read)
        done = self._previous.plan.drafts if self._previous and self._fresh(self._previous) else ()
        return sentence.to_an_agent(text, context) or afterwards.read(text, done, context, read)

    def _note(self, text: str, plan: Plan, context: Context) -> None:
        """Remember a plan that the user is about to hear of."""
        asks = plan.outcome in (Outcome.CONFIRM, Outcome.CLARIFY)
        self._interrupted = self._question is not None and plan.by != REPLY
        self._question = Question(plan, self._clock(), standing(plan.drafts, context)) if asks else None
        self._previous = Question(plan, self._clock(), None) if plan.outcome is Outcome.RUN else None
        self._memory.planned(text, plan)
        self._unheard = {}
        shown = self._unheard if self._by_ear else self._memory.shown
        for draft in plan.drafts:
            if plan.outcome is Outcome.CONFIRM and draft.verb.has(Trait.ANSWERS):
                shown.update((row.name, row.dialog) for row in policy.concerned(draft, context))

    def _fresh(self, question: Question) -> bool:
        return 0 <= self._clock() - question.asked < QUESTION_SECONDS

    def _is_aside(self, text: str, plan: Plan, question: Question) -> bool:
        """Whether words only look something up before a question of tess's own is answered.

        An offer says only "it", so waits only for a look at its own session, and for a listener, who cannot look back.
        """
        asked = question.plan
        looks = plan.outcome in (Outcome.RUN, Outcome.ANSWER) and plan.only_reads and not plan.refused
        own = not (question.about_dialog or any(draft.verb.has(Trait.ANSWERS) for draft in asked.drafts))
        about = {*self._named, *(draft.session for draft in plan.drafts)}
        waits = not question.offer or (self._by_ear and about <= {draft.session for draft in asked.drafts})
        leaves = any(draft.verb.has(Trait.NEEDS_TERMINAL) for draft in plan.drafts)
        goes_on = plan.by != REPLY and not replies.declines(text) and question.asides < MOST_ASIDES
        return looks and own and waits and goes_on and not leaves and not asked.only_reads


def _settles(plan: Plan, asked: Plan) -> bool:
    """Whether new words deal with what was asked about: the same steps, or an answer to the same dialogs."""
    answering = all(draft.verb.has(Trait.ANSWERS) for draft in (*plan.drafts, *asked.drafts))
    same = {draft.session for draft in plan.drafts} == {draft.session for draft in asked.drafts}
    return bool(plan.steps) and (plan.steps == asked.steps or (answering and same))
