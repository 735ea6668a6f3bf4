"""Exact answers about the agents: what they are, ask, cost and were told, and how long they have been at it."""

import time
from typing import Any

from ...base.display import Line
from ...base.text import age, count, dollars, listed, sentence, shorten
from ...models.common_words import telling
from ...sessions import agents
from ...sessions.guards import budgets
from ...sessions.history import readers, reports
from ...sessions.panes import withdrawal
from ...sessions.row import Row
from ...sessions.state import Need, State
from ...sessions.store import queue
from ...sessions.turns import log
from ..language.aloud import gist
from ..names import resolve
from ..render.rows import asking, state_word, summary, whole_dialogs
from ..table.result import Result
from . import shipping
from .asked import Asked, ago, of_each, record_of, told

MOST_PROMPTS, MOST_COMMANDS = 5, 10
CANNOT_JUDGE = "tess cannot judge whether that is safe."


def request(asked: Asked) -> Result[Any]:
    waiting = [row for row in asked.rows if row.state is State.BLOCKED or row.ended == "asked"]
    if not waiting:
        lines = [_not_waiting(row) for row in asked.rows if asked.named]
        return told(lines or ["No agent in tess's panes is waiting for an answer."])
    screen: list[Line] = []
    said = []
    for row in waiting:
        screen += [row.name, *(asking(row) or [f"    {shorten(row.detail, 600)}"])]
        options = [f"Option {number}: {label}." for number, label in enumerate(row.options, 1)]
        said += [summary([row]), *(options if row.dialog_kind == "question" else ())]
    about = None if waiting[1:] else waiting[0].name
    return Result(waiting, screen, " ".join(said), about=about, dialogs=whole_dialogs(waiting))


def _not_waiting(row: Row) -> str:
    """An offer to do more needs no answer, but it was asked."""
    last = reports.last_messages(record_of(row)) if row.ended == "finished" and not row.host else []
    if offer := gist.question("".join(last)):
        return f'{row.name} has finished, and ended with: "{shorten(offer, 400)}"'
    return f"{row.name} is not asking anything; it {state_of(row)}."


def safety(asked: Asked) -> Result[Any]:
    found = request(asked)
    return found._replace(screen=[CANNOT_JUDGE, *found.screen], spoken=f"{CANNOT_JUDGE} {found.spoken}")


def state_of(row: Row) -> str:
    return "has died" if state_word(row) == State.DIED else f"is {state_word(row)}"


def why(asked: Asked) -> Result[Any]:
    """What tess saw of it. For the rest, the agent's own last words."""
    if all(row.state is State.BLOCKED for row in asked.rows):
        return request(asked)
    if all(row.needs is Need.TESTS for row in asked.rows):
        return shipping.failures(asked)
    lines = []
    for row in asked.rows:
        detail = row.doing or (row.detail if row.detail != state_word(row) else "")
        detail = detail or {"finished": "its turn is over", "interrupted": "it was interrupted"}.get(row.ended, "")
        lines.append(sentence(f"{row.name} {state_of(row)}{f': {detail}' * bool(detail)}", 300))
        last = reports.last_messages(record_of(row)) if not asked.rows[1:] else []
        lines += [f'It last said: "{shorten(gist.of(text), 600)}"' for text in last]
    return told(lines)


@of_each
def elapsed(row: Row) -> str:
    record, now = record_of(row), time.time()
    turn = log.latest(record)
    if row.state is State.WORKING:
        state = f"has been working on this turn for {age(now - turn.began)}" if turn else "is working"
    elif row.state is State.DIED:
        state = "is not running"
    else:
        state = f"has been {row.state} for {age(now - row.since)}" if row.since else f"is {row.state}"
    took = row.ended and turn and row.since > turn.began and f" Its last turn took {age(row.since - turn.began)}."
    return f"{row.name} was started {ago(record.created)}, and {state}.{took or ''}"


def eta(asked: Asked) -> Result[Any] | None:
    found, busy = elapsed(asked), any(row.state is not State.IDLE for row in asked.rows)
    return found and told([*["tess cannot tell how long an agent will take."] * busy, *found.data])


@of_each
def task(row: Row) -> str:
    return f'{row.name}\'s task is: "{shorten(row.task, 400)}"' if row.task else f"{row.name} was started with no task."


def owner(asked: Asked) -> Result[Any] | None:
    """Work that no open session has may be in the history."""
    found = resolve.resolve(asked.subject, asked.fleet) if asked.subject else resolve.Resolution()
    rows = [row for row in asked.fleet if row.name in (found.names or found.candidates)]
    lines = [f'{row.name} {state_of(row)}, with the task "{shorten(row.task, 200)}".' for row in rows]
    doubt = [] if found.sure and found.names else [f'No session is plainly on "{asked.subject}". The nearest:']
    return told([*doubt, *lines])._replace(about=None if rows[1:] else rows[0].name) if rows else None


@of_each
def agent(row: Row) -> str:
    record = record_of(row)
    if row.agent == "terminal":
        return f"{row.name} is a terminal, with no agent."
    model = record.reported.seen_model or record.options.model
    effort = record.reported.seen_effort or record.options.effort
    which = f"the model {model}" if model else "its default model, which it has not named"
    return f"{row.name} is {row.agent}, with {which}{f', at {effort} effort' * bool(effort)}."


@of_each
def guards(row: Row) -> str:
    set_up = record_of(row).guards
    kept_from_deploying = set_up.deploy_deny and "deploy" in agents.get(row.agent).abilities
    facts = (
        "is read-only" if set_up.readonly else "is not read-only",
        "runs with --auto" if set_up.auto else "runs without --auto",
        "is kept from deploying" if kept_from_deploying else "is not kept from deploying",
        "has no budget of its own" if set_up.budget is None else f"has a budget of {dollars(set_up.budget)}",
    )
    return f"{row.name} {listed(facts)}."


@of_each
def cost(row: Row) -> str:
    record = record_of(row)
    entries = [entry for entry in budgets.ledger() if entry.session == record.id]
    tokens, left = sum(entry.unpriced_tokens for entry in entries), None if record.closed else budgets.left(record)
    unpriced = f", and {tokens:,} tokens that have no price" * bool(tokens)
    spent = f"has cost {dollars(sum(entry.usd for entry in entries))}{unpriced}" if entries else "has reported no cost"
    return f"{row.name} {spent}.{'' if left is None else f' It may spend {dollars(left)} more.'}"


def limit(asked: Asked) -> Result[Any]:
    lines = []
    for row in (row for row in asked.rows if row.needs is Need.LIMIT):
        when = row.resets_at and time.strftime("It resets on %A at %H:%M.", time.localtime(row.resets_at))
        lines.append(f"{row.name} is at its usage limit. {when or 'Its agent has not said when that resets.'}")
    none = f"{asked.rows[0].name} is not" if len(asked.rows) == 1 else "None of the sessions is"
    return told(lines or [f"{none} at a usage limit. tess cannot tell how much of one is left."])


@of_each
def install(row: Row) -> str:
    return f"{row.name}: {row.install}." if row.install else f"No install of {row.name}'s is running or has failed."


def prompts(asked: Asked) -> Result[Any]:
    lines, earlier = [], []
    for row in asked.rows:
        record = record_of(row)
        turns = [turn for turn in log.standing(record) if turn.prompt and not turn.aside]
        sent = [(turn.began, turn.prompt) for turn in turns] or [(record.created, row.task)] * bool(row.task)
        # An agent may read a message in mid-turn, and then it begins none.
        known = {shorten(text, 100) for _, text in sent}
        delivered = [each for each in withdrawal.sent(record) if each.stage == "delivered"]
        sent += [(each.staged, each.text) for each in delivered if shorten(each.text, 100) not in known]
        sent.sort(reverse=True)
        last = [f'{row.name} was last told, {ago(when)}: "{shorten(text, 400)}"' for when, text in sent[:1]]
        lines += last or [f"tess has no record of {row.name} being told anything."]
        lines += [f'It has yet to read: "{shorten(each.text, 200)}"' for each in queue.unread(record)]
        earlier += [f"  {ago(when)}: {shorten(text, 200)}" for when, text in sent[1:MOST_PROMPTS]]
    return told(lines, ["Before that:", *earlier] if earlier and not asked.rows[1:] else [])


def ran(asked: Asked) -> Result[Any]:
    """A transcript holds a call whether or not it was allowed, so nothing here says that it ran."""
    lines, listing = [], []
    stems = [word.removesuffix("s") for word in telling(asked.subject)]
    for row in asked.rows:
        every = readers.commands(row.agent, record_of(row).reported.conversation)
        fitting = [command for command in every or () if all(stem in command.lower() for stem in stems)]
        shown = (fitting or every or [])[-MOST_COMMANDS:]
        if every is None:
            lines.append(f"tess has no transcript of {row.name}, so it cannot tell what it ran.")
            continue
        like = f' like "{asked.subject}"' * bool(stems)
        last = f' The last was "{shorten(fitting[-1], 120)}".' if fitting else ""
        calls = count(len(fitting), "shell command") if fitting else "no shell command"
        lines.append(f"{row.name} has called for {calls}{like}.{last}")
        if not asked.rows[1:] and (fitting[1:] or (shown and not fitting)):
            listing = ["Its latest, with any that were denied:", *(f"  {shorten(each, 200)}" for each in shown)]
    return told(lines, listing)
