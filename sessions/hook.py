"""What an agent's hooks run: `python -m tess.sessions.hook [SESSION LAUNCH]`, with the payload on standard input.

An agent waits for this before each tool call, so it imports little.
"""

import json
import os
import sys
import time

from . import agents, store
from .agents.base import Agent, Hook, Verdict
from .guards import budgets
from .store import queue, records
from .store.records import Record

SESSION_VARIABLE, LAUNCH_VARIABLE = "TESS_SESSION", "TESS_LAUNCH"


def main(session: str = "", launch: str = "") -> None:
    payload = json.loads(sys.stdin.buffer.read().decode(errors="replace"))
    record = records.by_id(session or os.environ.get(SESSION_VARIABLE, ""))
    if record is None or record.launch != (launch or os.environ.get(LAUNCH_VARIABLE)):
        sys.exit("tess no longer knows this agent's session" if session else 0)
    agent = agents.get(record.agent)
    hook = agent.read_hook(payload)
    if hook.event == "asking":
        with queue.keyboard(record):
            _note(record, hook)
    elif hook.event:
        verdict = _judge(agent, _note(record, hook), hook)
        if reply := agent.reply(hook, verdict):
            sys.stdout.write(json.dumps(reply))


def _note(record: Record, hook: Hook) -> Record:
    """Keep what the hook says of the session."""
    said = {"seen_model": hook.model, "seen_effort": hook.effort}
    values: dict[str, object] = {column: value for column, value in said.items() if value}
    with store.transaction():
        record = records.fresh(record)
        if hook.event in ("start", "prompt") and hook.conversation:
            values |= {"conversation": hook.conversation, "transcript": hook.transcript}
        if hook.event != "cost":
            values |= {"event": hook.event, "event_at": time.time()}
        if hook.event == "asking":
            values |= {"asking": records.storable(hook.text), "dialogs": record.dialogs + 1}
        elif hook.event == "failed":
            values["trouble"] = records.storable(hook.text) or "its last turn failed"
        elif hook.event == "stop" and hook.text:
            records.add_reply(record, hook.text)
        record = records.update(record, **values) if values else record
        budgets.count(record, hook)
    return record


def _judge(agent: Agent, record: Record, hook: Hook) -> Verdict:
    if hook.event == "start":
        return Verdict(context=record.preamble)
    if hook.event == "prompt":
        return _on_prompt(agent, record, hook)
    if hook.event == "tool":
        return _on_tool(agent, record, hook)
    if hook.event == "request":
        return _on_request(record, hook)
    if hook.event in ("stop", "cost") and (over := budgets.over_budget(record)):
        records.update(record, trouble=over)
    return Verdict()


def _on_prompt(agent: Agent, record: Record, hook: Hook) -> Verdict:
    over = _over_budget(record, hook)
    with store.transaction():
        records.update(record, trouble=over, turns=records.fresh(record).turns + (not over))
        sent = [message for message in queue.unread(record) if message.token in hook.text]
        for message in sent:
            queue.move(record, message, "refused" if over else "taken", over)
    return Verdict(over, context="".join(agent.restored(message.text) for message in sent))


def _on_request(record: Record, hook: Hook) -> Verdict:
    if over := _over_budget(record, hook):
        records.update(record, trouble=over)
    return Verdict(over, halt=True)


def _over_budget(record: Record, hook: Hook) -> str:
    if record.budget is not None and hook.unpriced:
        return f"its budget cannot be kept, as {record.agent} knows no price for {record.seen_model}"
    return budgets.over_budget(record)


def _on_tool(agent: Agent, record: Record, hook: Hook) -> Verdict:
    from .guards import rules

    if agent.asks_unannounced:
        with queue.keyboard(record):
            pass
    if record.budget is not None and agent.priced:
        budgets.await_report(record)
    if over := budgets.over_budget(record):
        records.update(record, trouble=over)
        if not agent.halts:
            from .system import tmux

            tmux.press(record.socket, record.pane, *agent.interrupt)
        return Verdict(over, halt=True)
    return Verdict(rules.refusal(record, hook), allow=bool(record.auto) and hook.tool != "question")


if __name__ == "__main__":
    main(*sys.argv[1:])
