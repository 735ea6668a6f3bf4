"""A fleet that exists only on paper, and a dialogue about it that runs nothing."""

from dataclasses import replace

from tess.intents import table
from tess.intents.dialogue import pipeline
from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.clause import NONE, Clause
from tess.intents.plan.context import Context
from tess.intents.table.result import Result
from tess.sessions.row import Row
from tess.sessions.state import State

table.load("tess.shell.verbs")

FLEET = (
    Row("auth-audit", "claude", State.BLOCKED, "wants to run npm audit fix", "audit the login code", dialog="d1"),
    Row("billing-api", "codex", State.IDLE, task="add invoices to the API"),
    Row("billing-ui", "claude", State.WORKING, task="restyle the invoice page"),
    Row("redis-fix", "claude", State.IDLE, task="cut p99 on the cache path"),
)


def brief(steps):
    return [(step.verb, dict(step.slots)) for step in steps]


class Talk:
    def __init__(self, parser="embedded"):
        self.now, self.rows, self.parser = 1000.0, list(FLEET), parser
        self.dialogue = Dialogue(lambda: self.now)

    def say(self, text, **marks):
        """The plan. `self.ran` holds the steps that would have run."""
        plan = self.dialogue.take(text, Context(lambda: self.rows, **marks), self.parser)
        self.ran = brief(plan.due) if plan.outcome == "run" else []
        self.text, self.due = text, plan.due
        return plan

    def show(self, *lines, about=None):
        """The step that `say` made due has printed these lines. Gives the question that is then put again, if any."""
        for step in self.due[-1:]:
            self.dialogue.showed(step, Result(None, lines, "", about=about), self.text, Context(lambda: self.rows))
        return self.dialogue.resume()

    def runs(self, text, **marks):
        self.say(text, **marks)
        return self.ran

    def change(self, name, **fields):
        self.rows = [replace(row, **fields) if row.name == name else row for row in self.rows]
        return next(row for row in self.rows if row.name == name)


class Scripted(Talk):
    """Its clauses are given by hand, so the weights play no part."""

    def __init__(self, monkeypatch):
        super().__init__()
        self._monkeypatch = monkeypatch

    def hear(self, text, *clauses, **marks):
        heard = [replace(clause, said=clause.said or text) for clause in clauses or [Clause(NONE)]]
        self._monkeypatch.setattr(pipeline, "read", lambda *_: heard)
        return self.say(text, **marks)
