"""One conversation with tess, typed or spoken. The REPL, voice, the cockpit, the web page and `ask` use it."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

from ..base import settings
from ..base.display import Line, Span, asked, failed
from ..base.errors import SetbackError, TessError, explain
from ..base.offer import Offer
from ..base.text import count, sentence, shorten
from ..base.user import Answering, User
from ..intents import dispatch
from ..intents.dialogue import pipeline
from ..intents.dialogue.dialogue import Dialogue
from ..intents.dialogue.pipeline import Parser
from ..intents.plan.context import Context
from ..intents.plan.plan import Draft, Outcome, Plan
from ..intents.plan.yes import Yes
from ..intents.policy import policy, questions, rules, wording
from ..intents.render.warnings import Warned
from ..intents.table import Trait
from ..intents.table.result import Result
from ..intents.table.step import Step, only_reads, target
from ..sessions.row import Row
from ..sessions.system import warm
from .ui.terminal import busy

DROPPED = "I dropped my question."
Starter = Callable[[User, Callable[[User], Result[Any]]], Result[Any]]


@dataclass(frozen=True)
class Turn:
    """How one utterance ended."""

    said: str = ""
    """For speech, where it may be cut short."""
    code: int = 0
    question: str = ""
    """The question that is now open."""
    results: tuple[Result[Any], ...] = ()
    aloud: str = ""
    """That question for speech, which has to say all of it."""
    wants_yes: bool = False
    """A yes or a no answers that question."""

    @property
    def spoken(self) -> str:
        return f"{self.said} {self.aloud}".strip()


def live_context(rows: Sequence[Row] | None = None, *, spoken: bool = False, doubtful: bool = False) -> Context:
    @cache
    def snapshot() -> Sequence[Row]:
        return live_rows() if rows is None else rows

    @cache
    def features() -> Sequence[str]:
        from ..sessions.worktrees import feature

        return feature.names()

    @cache
    def closed() -> Sequence[Row]:
        from ..sessions.fleet import snapshot

        return snapshot.closed()

    @cache
    def waiting() -> dict[int, str]:
        from ..sessions.fleet import orders

        return {order.id: order.wording for order in orders.everything() if order.state == "waiting"}

    def open_todos() -> dict[str, str]:
        from ..personal import todos

        return {todo.id: todo.text for todo in todos.open_items()}

    def may_name(words: Collection[str]) -> bool:
        from ..sessions.fleet import snapshot

        return rows is not None or bool(settings.get("HOSTS")) or snapshot.may_name(words)

    return Context(
        snapshot,
        features,
        closed,
        orders=waiting,
        todos=open_todos,
        spoken=spoken,
        doubtful=doubtful,
        may_name=may_name,
    )


class Conversation:
    """It never waits on a question of its own: the question is shown, and the next utterance answers it."""

    def __init__(
        self, user: User, *, parser: Parser | None = None, starter: Starter | None = None, by_ear: bool = False
    ) -> None:
        """`starter` runs a step that starts a session, where no later step needs it, and may return before it ends.

        `by_ear`: nobody need be looking at the screen, so a dialog counts as shown only when the caller says so.
        """
        self._user, self._parser, self._starter, self.by_ear = user, parser, starter, by_ear
        self._dialogue = Dialogue(rehearse=self._rehearse, by_ear=by_ear)
        self._notices: set[str] = set()
        self._utterance = "", Context(tuple)

    @property
    def pending(self) -> str:
        """The question that is open, if any."""
        return self._dialogue.pending

    @property
    def asked(self) -> Plan | None:
        """What that question is about."""
        return self._dialogue.asked

    @property
    def last(self) -> str | None:
        """The session that "it" means."""
        return self._dialogue.last

    def cancel(self) -> None:
        """End the open question, and say so."""
        if dropped := self._dialogue.cancel():
            self._user.show(_dropped(dropped))

    def offer(self, offer: Offer, *, answerable: bool = True, rows: Sequence[Row] | None = None) -> Turn:
        """Make it the open question. While another is open, or if no reply can be meant for it, it is only a hint."""
        if not (plan := self._dialogue.offer(offer, live_context(rows), answerable=answerable)):
            self._user.show(wording.hint(offer))
            return Turn()
        return self._put(plan)

    def withdraw_outdated(self, rows: Sequence[Row] | None) -> None:
        """End the open offer, if its session has changed since it was made."""
        self._dialogue.withdraw_outdated(live_context(rows))

    def remind(self) -> None:
        """Show the open question again, once other lines have come after it."""
        if self.pending:
            self._user.show(*self._dialogue.offered, asked(self.pending))

    def told(self, row: Row, *, shown: bool = True, asked: bool = False) -> None:
        """News reached the user. `shown`: with the whole dialog. `asked`: so that a bare yes or no answers it."""
        self._dialogue.told(row, shown, asked)

    def saw(self, dialogs: Sequence[tuple[str, str]], about: str | None = None, *, listed: bool = True) -> None:
        """The user had these (session, dialog) pairs in full, `listed` with their options. "It" is now `about`."""
        self._dialogue.saw(dialogs, listed=listed)
        self._dialogue.about(about)

    def heard(self) -> None:
        """The open question has been read out to its end."""
        self._dialogue.heard()

    def warm(self) -> None:
        """Load the models behind the user's back."""

        def load() -> None:
            from ..sessions.system import tmux

            with suppress(Exception):  # the first sentence meets the same fault, and reports it
                pipeline.warm(self._parser or pipeline.chosen_parser())
                tmux.load_ahead()

        threading.Thread(target=load, name="warm", daemon=True).start()

    def preview(self, text: str, *, spoken: bool = False, rows: Sequence[Row] | None = None) -> Plan:
        """What the words would mean. Nothing is done or remembered, and ollama is not asked."""
        return self._dialogue.preview(text, live_context(rows, spoken=spoken))

    def take(
        self, text: str, *, spoken: bool = False, doubtful: bool = False, rows: Sequence[Row] | None = None
    ) -> Turn:
        """Act on one utterance, and show whatever comes of it."""
        results: list[Result[Any]] = []
        try:
            plan = self.understand(text, live_context(rows, spoken=spoken, doubtful=doubtful))
            turn = self._put(plan) if plan.question else self.carry_out(plan, results)
            if not plan.question and (waiting := self._dialogue.resume()):
                turn = _asking(turn, self._put(waiting))
            if results and (offer := results[-1].offer):
                turn = self._offering(turn, offer)
            return replace(turn, said=" ".join(filter(None, (_preface(plan), turn.said))))
        except BrokenPipeError:
            raise
        except Exception as error:
            failure = explain(error)
            self._user.show(failed(str(failure)))
            self.cancel()
            setback = failure if isinstance(failure, SetbackError) else None
            said = [*(result.spoken for result in results), setback.spoken if setback else str(failure)]
            turn = Turn(" ".join(said), failure.code, results=tuple(results))
            if setback:
                self._dialogue.about(setback.about)
            return self._offering(turn, setback.offer) if setback and setback.offer else turn

    def understand(self, text: str, context: Context) -> Plan:
        """The plan, once the user has been told what these words drop, and which of them go unused."""
        with busy(self._user, "thinking"):
            plan = self._dialogue.take(text, context, self._parser or pipeline.chosen_parser())
        self._utterance = text, context
        asks = plan.outcome is Outcome.ANSWER and not plan.remark  # its answer needs no second reading
        if plan.notice and plan.notice not in self._notices and not asks:
            self._notices.add(plan.notice)
            self._user.show(Span(plan.notice, "dim"))
        if plan.lapsed:
            self._user.show(_dropped(plan.lapsed))
        if plan.unused:
            self._user.show(Span(_unused(plan), "warn"))
        return plan

    def carry_out(self, plan: Plan, results: list[Result[Any]]) -> Turn:
        """Run steps up to the first that fails, adding to `results` as it goes."""
        if plan.remark:
            self._user.show(Span(plan.remark, "dim"))
            return Turn(plan.remark, code=0 if plan.sure and not plan.refused else 1)
        if plan.by != "exact" and not plan.agreed:
            changes = [draft for draft in plan.drafts if not only_reads(draft.step)]
            self._user.show(*(Span(f"→ {questions.describe(draft)}", "dim") for draft in changes))
        started: list[str] = []
        begun = 0
        try:
            for step, yes in zip(plan.due, plan.yeses, strict=True):
                begun += 1
                if results and results[-1].offer:
                    self._user.show(wording.hint(results[-1].offer))
                with busy(self._user, Draft(step).verb):
                    results.append(result := self._run(*policy.following(step, yes, started), plan, begun))
                if result.code:
                    break
                started += [result.about] if result.about and Draft(step).verb.has(Trait.STARTS) else []
        finally:
            if left := plan.due[begun:]:
                names = ", ".join(" ".join(filter(None, (step.verb, target(step)))) for step in left)
                self._user.show(Span(f"{count(len(left), 'step')} not run: {names}", "warn"))
        spoken = " ".join(result.spoken for result in results if result.spoken)
        spoken += f" I did not run the {count(len(left), 'step')} after that." if left else ""
        return Turn(spoken, results[-1].code if results else 0, results=tuple(results))

    def _rehearse(self, step: Step) -> Result[Any]:
        warm.need_own_process()  # a question follows, and the dry run would be made twice
        return dispatch.run(self._user, step)

    def _offering(self, turn: Turn, offer: Offer) -> Turn:
        with suppress(TessError):  # what happened stands without it
            put = self.offer(offer)
            return _asking(turn, put) if put.question else turn
        return turn

    def _put(self, plan: Plan) -> Turn:
        self._user.show(*plan.screen, asked(plan.question))
        return Turn(
            question=plan.question, aloud=plan.aloud or plan.question, wants_yes=plan.outcome is Outcome.CONFIRM
        )

    def _run(self, step: Step, yes: Yes | None, plan: Plan, begun: int) -> Result[Any]:
        warned = Warned(self._user)
        user = cast(User, warned) if self.by_ear else self._user
        user = cast(User, Answering(user, plan.flags)) if plan.flags else user
        if yes is None and plan.agreed and rules.finds_targets(step):  # what it finds was not in the question
            result = dispatch.command(user, step) if step.host else dispatch.picked(user, step)
        elif self._starter and "--json" not in plan.flags and all(map(_starts, plan.due[begun - 1 :])):
            result = self._starter(user, lambda asker: dispatch.run(asker, step, yes))
        else:
            result = dispatch.run(user, step, yes)
        self._user.show(*([result.json()] if "--json" in plan.flags else result.screen))
        self._dialogue.showed(step, result, *self._utterance)
        self._dialogue.saw(() if self.by_ear else result.dialogs)
        return result._replace(spoken=warned.added_to(result.spoken)) if self.by_ear else result


def _asking(turn: Turn, put: Turn) -> Turn:
    return replace(turn, question=put.question, aloud=put.aloud, wants_yes=put.wants_yes)


def _starts(step: Step) -> bool:
    """One that joins another's worktree may mean a session that is still starting."""
    return Draft(step).verb.has(Trait.STARTS) and not step.slots.get("join")


def _dropped(question: str) -> Line:
    return Span(f"dropped, with nothing done: {shorten(question, 200)}", "warn")


def _unused(plan: Plan) -> str:
    return f'I did not use "{shorten(plan.unused, 120)}".'


def _preface(plan: Plan) -> str:
    """For speech, what `understand` has shown."""
    unused = plan.unused and f"I left out these words: {sentence(plan.unused, 120)}"
    return " ".join(filter(None, (plan.lapsed and DROPPED, unused)))


def live_rows() -> list[Row]:
    """The fleet as it is now, with the sessions of the other hosts."""
    from ..sessions.fleet import snapshot

    if not settings.get("HOSTS"):
        return snapshot.take()
    from ..intents.dispatch import all_hosts

    return all_hosts.rows()
