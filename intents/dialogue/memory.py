"""What a conversation remembers of what was said and shown. Most of it fades."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...base.display import unstyled
from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..language import replies
from ..plan.context import Context
from ..plan.plan import NEW, Outcome, Plan
from ..plan.recent import Recent
from ..table.result import Result
from ..table.step import Step

REPLY_SECONDS = 60  # for this long, a question may be answered
TOPIC_SECONDS = 180  # for this long after the user spoke of a session, news does not simply take over "it"
RECENT_SECONDS = 300
SPANS = {"awaited": REPLY_SECONDS, "just_listed": REPLY_SECONDS, "listed": float("inf")}


class Memory:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.last: str | None = None
        """The session that was last spoken of, by the user or in news."""
        self.shown: dict[str, str] = {}
        self._clock = clock
        self._notes: dict[str, tuple[Any, float]] = {}
        """Each field of `Recent`, and when it was set."""
        self._named: list[str] = []
        """The sessions of the utterance at hand."""

    def context(self, bare: Context) -> Context:
        recent = Recent(**{name: self._get(name) for name in self._notes if self._get(name)})
        topic = self._get("addressed", TOPIC_SECONDS)
        topic = topic if topic != self.last else None
        return replace(bare, last=self.last, topic=topic, shown=dict(self.shown), recent=recent)

    def planned(self, text: str, plan: Plan) -> None:
        """An utterance was understood as this."""
        self._named = []
        self._set(awaited=None, just_listed=None, refused=text.strip() if plan.refused else "")
        for draft in plan.drafts:
            self.about(draft.session)
            if draft.gap and draft.gap.candidates[1:]:
                self._list(sorted(draft.gap.candidates))
        if plan.outcome is Outcome.RUN:
            self._set(command=plan.steps)
        elif plan.drafts or plan.refused:
            self._set(command=())  # "again" must not reach past a command that did not run
        for step in plan.steps if plan.outcome is Outcome.RUN else ():
            if step.verb == "tell":
                self._set(message=step)
        if plan.suggested or (self._named and (self._get("suggested") in plan.steps or not plan.only_reads)):
            self.suggest(plan.suggested)

    def asked(self, step: Step) -> None:
        """A question of the user's is answered by this step."""
        self._set(command=(step,))

    def about(self, session: str | None) -> None:
        if not session:
            return
        self.last = None if session in (ALL, NEW) else session
        if (earlier := self._get("addressed")) and earlier != self.last:
            self._set(before=earlier)
        self._set(addressed=self.last)
        if self.last and self.last not in self._named:
            self._named.append(self.last)
        if self._named[1:]:
            self._set(group=tuple(self._named))
        elif not self.last or self.last not in (self._get("group") or ()):
            self._set(group=(), shortlist=())

    def showed(self, result: Result[Any], text: str, bare: Context) -> None:
        """The sessions that a result lists become "them". Of a whole list, "who is idle?" picks out the idle ones."""
        from ..names import referents

        lines = (re.findall(r"[\w@-]+(?:\.[\w-]+)*", unstyled(line)) for line in result.screen)
        words = dict.fromkeys(word for line in lines for word in line)
        by_name = {row.name: row for row in bare.rows} if bare.may_name(words) else {}
        named = [by_name[word] for word in words if word in by_name]
        if len(meant := referents.asked_after(text, named)) == 1:
            self.about(meant[0].name)
        elif meant and not (self._get("group") and replies.holds(words_of(text), "pointing_at_several")):
            self._list([row.name for row in meant])
            self._set(addressed=None, before=None)

    def listed_todos(self, ids: Sequence[str]) -> None:
        self._set(todos=tuple(ids))

    def saw(self, dialogs: Sequence[tuple[str, str]], *, listed: bool) -> None:
        self.shown.update(dialogs)
        if listed and dialogs:
            self._set(listed=dict(dialogs), just_listed=dict(dialogs))

    def told(self, row: Row, shown: bool, asked: bool) -> None:
        self.last = row.name
        self._set(awaited=row if asked and row.ended in ("asked", "finished") else None)
        if row.state is State.BLOCKED:
            self.suggest(None)  # "go ahead" is now for the dialog
        if row.state is State.BLOCKED and shown:
            self.shown[row.name] = row.dialog
        if row.state is State.BLOCKED and shown and row.dialog_kind == "question":
            self._set(listed={**(self._get("listed") or {}), row.name: row.dialog}, just_listed={row.name: row.dialog})

    def suggest(self, step: Step | None) -> None:
        self._set(suggested=step)

    def _list(self, names: Sequence[str]) -> None:
        self._set(group=tuple(names), shortlist=tuple(names))

    def _set(self, **values: object) -> None:
        self._notes |= {name: (value, self._clock()) for name, value in values.items()}

    def _get(self, name: str, seconds: float = 0) -> Any:
        value, when = self._notes.get(name, (None, 0))
        return value if 0 <= self._clock() - when < (seconds or SPANS.get(name, RECENT_SECONDS)) else None
