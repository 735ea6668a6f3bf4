"""A fleet that exists only on paper, and a dialogue about it that runs nothing."""

from dataclasses import replace

from tess.intents import table
from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.context import Context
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
        return plan

    def runs(self, text, **marks):
        self.say(text, **marks)
        return self.ran

    def change(self, name, **fields):
        self.rows = [replace(row, **fields) if row.name == name else row for row in self.rows]
        return next(row for row in self.rows if row.name == name)
