"""One conversation with tess, typed or spoken. The REPL, the voice loop, the cockpit and `ask` all go through it."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from ..base import settings
from ..base.display import Span, failed
from ..base.errors import explain
from ..base.text import count
from ..base.user import OFFER, User
from ..intents import dispatch
from ..intents.dialogue import pipeline
from ..intents.dialogue.dialogue import REPLY, Dialogue
from ..intents.dialogue.pipeline import Parser
from ..intents.plan.context import Context
from ..intents.plan.plan import NEW, Plan
from ..intents.policy import questions
from ..intents.table import Risk
from ..intents.table.result import Result
from ..intents.table.step import Step, target
from ..sessions.row import Row


@dataclass(frozen=True)
class Turn:
    """How one utterance ended."""

    spoken: str = ""
    code: int = 0
    question: str = ""
    results: tuple[Result[Any], ...] = ()


def live_context(rows: Sequence[Row] | None = None, *, spoken: bool = False, doubtful: bool = False) -> Context:
    @cache
    def snapshot() -> Sequence[Row]:
        return live_rows() if rows is None else rows

    @cache
    def features() -> Sequence[str]:
        from ..sessions.worktrees import feature

        return feature.names()

    return Context(snapshot, features, spoken=spoken, doubtful=doubtful)


class Conversation:
    """It never waits on a question of its own: the question is shown, and the next utterance answers it."""

    def __init__(self, user: User, *, parser: Parser | None = None) -> None:
        self._user, self._parser, self._dialogue = user, parser, Dialogue()
        self._notices: set[str] = set()

    @property
    def pending(self) -> str:
        """The question that is open, if any."""
        return self._dialogue.pending

    @property
    def last(self) -> str | None:
        """The session that "it" means."""
        return self._dialogue.last

    def cancel(self) -> None:
        self._dialogue.cancel()

    def told(self, row: Row, *, shown: bool = True, asked: bool = False) -> None:
        """News reached the user. `shown`: with the whole dialog. `asked`: so that a bare yes or no answers it."""
        self._dialogue.told(row, shown, asked)

    def warm(self) -> None:
        """Load the models behind the user's back."""

        def load() -> None:
            with suppress(Exception):  # the first sentence meets the same fault, and reports it
                pipeline.warm(self._parser or pipeline.chosen_parser())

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
            if plan.question:
                self._user.show([Span("? ", "accent"), plan.question])
                return Turn(plan.question, question=plan.question)
            return self.carry_out(plan, results)
        except BrokenPipeError:
            raise
        except Exception as error:
            self.cancel()
            failure = explain(error)
            self._user.show(failed(str(failure)))
            return Turn(" ".join([*(r.spoken for r in results), str(failure)]), failure.code, results=tuple(results))

    def understand(self, text: str, context: Context) -> Plan:
        plan = self._dialogue.take(text, context, self._parser or pipeline.chosen_parser())
        if plan.notice and plan.notice not in self._notices:
            self._notices.add(plan.notice)
            self._user.show(Span(plan.notice, "dim"))
        return plan

    def carry_out(self, plan: Plan, results: list[Result[Any]]) -> Turn:
        """Run steps up to the first that fails, adding to `results` as it goes."""
        if plan.remark:
            self._user.show(Span(plan.remark, "dim"))
            return Turn(plan.remark, code=0 if plan.sure or plan.by != REPLY else 1)
        if plan.by != "exact" and not plan.agreed:
            changes = [draft for draft in plan.drafts if draft.verb.risk is not Risk.READ]
            self._user.show(*(Span(f"→ {questions.describe(draft)}", "dim") for draft in changes))
        started = 0
        try:
            for step in plan.due:
                started += 1
                results.append(self._run(_following(step, results), plan))
                if results[-1].code:
                    break
        finally:
            if left := plan.due[started:]:
                names = ", ".join(" ".join(filter(None, (step.verb, target(step)))) for step in left)
                self._user.show(Span(f"{count(len(left), 'step')} not run: {names}", "warn"))
        spoken = " ".join(result.spoken for result in results if result.spoken)
        return Turn(spoken, results[-1].code if results else 0, results=tuple(results))

    def _run(self, step: Step, plan: Plan) -> Result[Any]:
        self._user.agreed = plan.agreed
        try:
            result = dispatch.run(cast(User, _Answering(self._user, plan.flags)) if plan.flags else self._user, step)
        finally:
            self._user.agreed = False
        self._user.show(*([result.json()] if "--json" in plan.flags else result.screen))
        self._dialogue.about(result.about)
        self._dialogue.saw(result.dialogs)
        return result


def _following(step: Step, earlier: Sequence[Result[Any]]) -> Step:
    """The step with the name of the session that the one before it started."""
    name = earlier[-1].about if earlier else None
    if target(step) != NEW or not name:
        return step
    return step._replace(slots={slot: name if value == NEW else value for slot, value in step.slots.items()})


class _Answering:
    """A User for whom an exact command's `--yes` or `--trust` answers."""

    def __init__(self, user: User, flags: frozenset[str]) -> None:
        self._user, self._flags = user, flags

    def __getattr__(self, name: str) -> Any:
        return getattr(self._user, name)

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        if flag == OFFER and "--yes" in self._flags:
            return False
        return flag in self._flags or self._user.confirm(question, flag)


def live_rows() -> list[Row]:
    """The fleet as it is now, with the sessions of the other hosts."""
    from ..sessions.fleet import snapshot

    if not settings.get("HOSTS"):
        return snapshot.take()
    from ..intents.dispatch import all_hosts

    return all_hosts.rows()
