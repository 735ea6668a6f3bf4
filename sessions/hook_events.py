"""What tess does when an agent's hook calls. The agent may wait while this loads, so it imports little."""

import json
import os
import sys
import time

from . import agents, store
from .agents.base.agent import Agent
from .agents.base.hooks import Hook, Verdict
from .guards import budgets, greeting, tally
from .panes import activity
from .reserved import LAUNCH_VARIABLE, SESSION_VARIABLE
from .store import lineage, queue, records
from .store.hook_steps import is_first
from .store.records import Record
from .system import service, warm
from .turns import recording

_ENDS = ("stop", "failed", "interrupted")


def main(call: str, payload: str, session: str = "", launch: str = "") -> int:
    """`call` is new for each call of the hook. Run twice with the same, it gives its verdict again and counts once."""
    record = records.by_id(session or os.environ.get(SESSION_VARIABLE, ""))
    if record is None or record.launch.mark != (launch or os.environ.get(LAUNCH_VARIABLE)):
        sys.stderr.write("tess no longer knows this agent's session\n" if session else "")
        return 1 if session else 0
    agent = agents.get(record.agent)
    hook = agent.hooks.read_hook(json.loads(payload))._replace(run=call)
    if hook.event == "tool" and not agent.hooks.halts and lineage.payers(record):
        warm.need_own_process()  # over its budget, this may hold the call for long and then end the whole session
    if hook.pauses and queue.unread(record):
        warm.need_own_process()  # it sends a message, whose own hook must not wait behind it
    if hook.event == "prompt" and greeting.KNOCK in hook.text:
        _note(record, hook._replace(event="stop", text=""))
        sys.stdout.write(json.dumps(agent.hooks.reply(hook, Verdict(greeting.ANSWER))))
    elif hook.event == "asking":
        with queue.keyboard(record, for_hook=True):
            _note(record, hook)
    elif hook.event:
        verdict = _judge(agent, record := _note(record, hook), hook)
        if not verdict.refusal:
            activity.note(record, hook)
            recording.note(record, hook)
        if reply := agent.hooks.reply(hook, verdict):
            sys.stdout.write(json.dumps(reply))
    if hook.event in ("asking", "stop", "failed"):  # a message or a notification may be due, with the user away
        service.revive()
    return 0


def _note(record: Record, hook: Hook) -> Record:
    """Keep what the hook says of the session."""
    with store.transaction():
        now = records.fresh(record).reported
        if not hook.delegated:
            now = now._replace(seen_model=hook.model or now.seen_model, seen_effort=hook.effort or now.seen_effort)
        if hook.event in ("start", "prompt") and hook.conversation:
            now = now._replace(conversation=hook.conversation, transcript=hook.transcript)
        if hook.delegated and hook.event in ("tool", "ran", "request") and now.event in _ENDS:
            now = now._replace(event_at=time.time())  # a sub-agent that works on does not change how the turn ended
        elif hook.event != "cost":
            now = now._replace(event=hook.event, event_at=time.time())
        if hook.event == "prompt" and not now.in_turn:
            activity.forget(record)
        if hook.event in ("prompt", *_ENDS):
            now = now._replace(in_turn=hook.event == "prompt", resets_at=0)
        if hook.event == "prompt":
            now = now._replace(cut_off=False, aside=activity.is_aside(hook.text))
        elif hook.event == "stop":
            now = now._replace(question=activity.question_in(hook.text or hook.ending))
        if hook.event == "asking":
            now = now._replace(asking=records.storable(hook.text), dialogs=now.dialogs + is_first(hook.run, "dialog"))
        elif hook.event == "failed":
            now = now._replace(trouble=records.storable(hook.text) or "its last turn failed")
        elif hook.event == "stop" and hook.text and is_first(hook.run, "reply"):
            records.add_reply(record, hook.text)
        record = records.update_reported(record, **now._asdict())
        tally.count(record, hook)
    return record


def _judge(agent: Agent, record: Record, hook: Hook) -> Verdict:
    if hook.event == "start":
        return Verdict(context=record.options.preamble)
    if hook.event == "prompt":
        return _on_prompt(agent, record, hook)
    if hook.event == "tool":
        return _on_tool(agent, record, hook)
    if hook.event == "request":
        return _on_request(record, hook)
    if hook.pauses and queue.unread(record):
        from .panes import delivery

        delivery.send_between_tools(record)
    if hook.event in ("stop", "cost") and (over := budgets.over_budget(record)):
        records.update_reported(record, trouble=over)
    return Verdict()


def _on_prompt(agent: Agent, record: Record, hook: Hook) -> Verdict:
    over = _over_budget(record, hook)
    if not over:
        budgets.watch(record)
    with store.transaction():
        named = queue.named_in(record, hook.text)
        dropped = next((message for message in named if message.is_dropped), None)
        refusal = over or (f"tess reported this as not sent; to send it, remove {dropped.token}" if dropped else "")
        turns = records.fresh(record).reported.turns + (not refusal and is_first(hook.run, "turn"))
        records.update_reported(record, trouble=over, turns=turns, in_turn=not refusal)
        sent = [message for message in named if message.stage in ("typed", "taken")]
        for message in sent:
            queue.move(record, message, "refused" if refusal else "taken", refusal)
        for message in named:
            if message.stage == "waiting":  # the user sent its token along with words of their own
                queue.put_back(message)
    return Verdict(refusal, context="".join(agent.keyboard.restored(message.text) for message in sent))


def _on_request(record: Record, hook: Hook) -> Verdict:
    if over := _over_budget(record, hook):
        records.update_reported(record, trouble=over)
    return Verdict(over, halt=True)


def _over_budget(record: Record, hook: Hook) -> str:
    if hook.unpriced and lineage.payers(record):
        return f"its budget cannot be kept, as {record.agent} knows no price for {record.reported.seen_model}"
    return budgets.over_budget(record)


def _on_tool(agent: Agent, record: Record, hook: Hook) -> Verdict:
    from .guards import rules

    if agent.hooks.asks_unannounced:
        with queue.keyboard(record, for_hook=True):
            pass
    if agent.meter.priced and lineage.payers(record):
        tally.catch_up(record, hook.call_id)
    if over := budgets.over_budget(record):
        records.update_reported(record, trouble=over)
        if not agent.hooks.halts:
            from .launch import overspending

            over = over if overspending.halt(record, hook) else ""
    if over:
        return Verdict(over, halt=True)
    return rules.judge(agent, record, hook)
