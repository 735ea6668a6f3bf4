"""Exact answers about a day, or another period: what was started, shipped and torn down, and what is left to do."""

from datetime import date
from typing import Any

from ...base.text import count, listed, shorten
from ...personal import todos
from ...sessions.fleet import orders
from ...sessions.history.search import hours
from ...sessions.pull_requests import pushes
from ...sessions.row import Row
from ...sessions.state import Need, State
from ...sessions.store import records
from ..render.rows import state_word
from ..table.result import Result
from . import changes
from .asked import Asked, ago, record_of, told

MOST_ORDERS = 3
_STEPS = {
    Need.SIGN_IN: "{0} is signed out; attach to it and sign in.",
    Need.CUT_OFF: "{0} was cut off in mid-turn; tell it to carry on.",
    Need.CONFLICT: '{0} conflicts with its base; say "sync {0}".',
    Need.TESTS: '{0}\'s tests fail; say "send {0} the test failures".',
    Need.CHECKS: '{0}\'s checks failed; say "send {0} the failed checks".',
    Need.REVIEW: '{0} has review comments; say "send {0} the review comments".',
}


def started(asked: Asked) -> Result[Any]:
    names = _started(asked)
    which = f": {listed(names)}" if names else ""
    return told([f"tess has a record of {count(len(names), 'session')} started {asked.period.words}{which}."])


def shipped(asked: Asked) -> Result[Any]:
    if asked.named:
        return told(map(last_shipped, asked.rows))
    found, when = _shipped(asked), asked.period.words
    none = f"No pull request was shipped {when}. tess keeps no record of local merges."
    return told([f"Shipped {when}: {listed(found)}." if found else none])


def last_shipped(row: Row) -> str:
    record = record_of(row)
    own = [each for each in pushes.between(record.created, float("inf")) if each.branch == record.branch]
    if own:
        return f"{row.name} was shipped {ago(own[-1].at)}, as {own[-1].pull.words}."
    return f"{row.name} has {row.pr.words}." if row.pr else f"tess has shipped no pull request of {row.name}."


def closed(asked: Asked) -> Result[Any]:
    if asked.named:
        return told(torn_down(row) or f"{row.name} has not been torn down." for row in asked.rows)
    if names := _torn_down(asked):
        return told([f"Torn down {asked.period.words}: {listed(names)}."])
    last = [f"The last was {each.name}, {ago(each.closed)}." for each in _closed()[:1] if not asked.period.said]
    return told([f"Nothing was torn down {asked.period.words}.", *last])


def torn_down(row: Row) -> str:
    """Nothing for a session that is open."""
    when = record_of(row).closed
    return f'{row.name} was torn down {ago(when)}; say "reopen {row.name}" to bring it back.' if when else ""


def deeds(asked: Asked) -> Result[Any]:
    nothing = f"tess has no record of starting, shipping or tearing down anything {asked.period.words}."
    lines = _events(asked) or [nothing]
    done = [order for order in orders.everything() if order.state in ("done", "failed")] if _sees_all() else []
    if latest := sorted(done, key=lambda order: order.id)[-MOST_ORDERS:]:
        lines += ["Its latest standing orders, of any day:", *(f"  {shorten(each.sentence, 300)}" for each in latest)]
    return told([*lines, "Other steps, such as messages, approvals and test runs, are not listed."])


def standup(asked: Asked) -> Result[Any] | None:
    """Of a time in which tess did nothing, the history may know more."""
    events = _events(asked)
    if not events and (not asked.fleet or asked.period.until <= midnight()):
        return None
    none = [f"Nothing was started, shipped or torn down {asked.period.words}."] * asked.period.of_hours
    return told([*(events or none), *map(_standing, asked.fleet)])


def leftover(asked: Asked) -> Result[Any]:
    """The open sessions from before today. If there are none, the user has been away for less than a night."""
    if asked.period.of_hours and asked.period.since >= midnight() and (since := standup(asked)):
        return since
    old = [row for row in asked.fleet if record_of(row).created < midnight()]
    if old:
        heading = f"Still open from before today: {listed(row.name for row in old)}."
    else:
        heading = "No session is open from before today." if asked.fleet else "No session is open."
    return told([heading, *map(_standing, old or asked.fleet), *_waiting()])


def midnight() -> float:
    return hours.midnight(date.today()).timestamp()


def _standing(row: Row) -> str:
    state = "not running" if state_word(row) == State.DIED else state_word(row)
    state += f": it {shorten(row.detail, 120)}" if row.state is State.BLOCKED else ""
    stands = changes.standing_of(row)
    unsaved = [each for tree in changes.trees(row) for each in changes.unsaved_in(tree)]
    facts = (state, *unsaved, stands.tests and f"tests {stands.tests}", stands.pr.words if stands.pr else "")
    task = f" ({shorten(row.task, 100)})" if row.task else ""
    return f"{row.name}{task} is now {'; '.join(filter(None, facts))}."


def _waiting() -> list[str]:
    if not _sees_all():
        return []
    numbers = {
        "open todo": sum(not todo.done for todo in todos.everything()),
        "standing order": sum(order.state == "waiting" for order in orders.everything()),
    }
    some = [count(number, noun) for noun, number in numbers.items() if number]
    return [f"You have {listed(some)}."] if some else []


def next_steps(asked: Asked) -> Result[Any]:
    """The fleet lists first what most needs the user."""
    steps = [(row, step) for row in asked.rows if (step := _step(row))]
    if not steps:
        states = [f"{row.name} is {state_word(row)}" for row in asked.rows]
        return told([f"Nothing needs you: {listed(states) or 'no session is open'}.", *_waiting()])
    return told(step for _, step in steps)._replace(about=None if steps[1:] else steps[0][0].name)


def _step(row: Row) -> str:
    name = row.name
    if row.needs in (Need.APPROVAL, Need.ANSWER):
        return f"{name} waits for your {row.needs}: {shorten(row.detail, 160)}"
    if row.state is State.WORKING or row.needs is Need.LIMIT or row.shipping:
        return ""
    stands = changes.standing_of(row)
    if stands.merged:
        return f'{name} is merged; say "tear down {name}".'
    if state_word(row) == State.DIED:
        return f'{name} has died; say "reopen {name}".'
    if need := row.needs or stands.need:
        return _STEPS[need].format(name)
    if stands.pr and stands.pr.is_open and not any(map(changes.unsaved_in, changes.trees(row))):
        waits = stands.pr.checks == "pending" or stands.pr.review == "required"
        return "" if waits else f'{name} has {stands.pr.words}; ask "can {name} be merged?"'
    if changes.paths_of(row):
        return f'{name} has changes to review; say "diff {name}", then "ship {name}".'
    return f'{name} has finished, and changed nothing; ask "what did {name} say?"' * (row.ended == "finished")


def _events(asked: Asked) -> list[str]:
    events = {"Started": _started(asked), "Shipped": _shipped(asked), "Torn down": _torn_down(asked)}
    return [f"{what} {asked.period.words}: {listed(names)}." for what, names in events.items() if names]


def _started(asked: Asked) -> list[str]:
    known = sorted([*records.open_sessions(), *_closed()], key=lambda record: record.created)
    return [record.name for record in known if asked.period.holds(record.created)]


def _shipped(asked: Asked) -> list[str]:
    found = pushes.between(asked.period.since, asked.period.until) if _sees_all() else []
    return [f"{each.branch} ({each.pull.words})" for each in found]


def _torn_down(asked: Asked) -> list[str]:
    return [record.name for record in _closed() if asked.period.holds(record.closed)]


def _closed() -> list[records.Record]:
    return records.closed_sessions() if _sees_all() else []


def _sees_all() -> bool:
    """A client sees only its own sessions."""
    return records.visible.get() is None
