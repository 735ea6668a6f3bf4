"""Verbs that only note that they were called, for tests of what may reach a verb."""

from tess.intents import table
from tess.intents.table.result import Result
from tess.intents.table.slots import slots_of
from tess.intents.table.step import Step

table.load("tess.shell.verbs")


def record(monkeypatch, names, note, result=lambda step: Result(None, [], "")):
    """Each keeps its declaration. `note` gets every step that is no dry run."""
    for name in names:
        real = table.verbs()[name]

        class Recorded(table.Verb):
            slots = slots_of(real.handler)

        def handler(user, real=real, **slots):
            if not real.rehearses(slots):
                note(Step(real.name, slots))
            return result(Step(real.name, slots))

        monkeypatch.setitem(table._table, name, Recorded(*real._replace(handler=handler)))
