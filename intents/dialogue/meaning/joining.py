"""Two drafts in a row that are really one step."""

from collections.abc import Sequence

from ...plan.plan import Draft

STOPS = ("interrupt", "kill")


def joined(drafts: Sequence[Draft]) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        same = kept and (draft.session, draft.step.host) == (kept[-1].session, kept[-1].step.host)
        found = (join(kept[-1], draft) for join in (_redirection, _ending, _continuation, _echo) if same)
        if both := next(filter(None, found), None):
            kept[-1] = both
        else:
            kept.append(draft)
    return kept


def _redirection(stop: Draft, told: Draft) -> Draft | None:
    """To stop an agent and then tell it something is to interrupt it: a killed one could not read the message."""
    bare = stop.step.verb in STOPS and not stop.gap and stop.step.slots.keys() == {"session"}
    if not (bare and told.step.verb == "tell" and "text" in told.step.slots):
        return None
    return Draft(told.step._replace(verb="interrupt"), told.sure and stop.sure and stop.step.verb == "interrupt")


def _ending(stop: Draft, then: Draft) -> Draft | None:
    """A teardown stops the agent itself."""
    return then if (stop.step.verb, then.step.verb) == ("kill", "done") and stop.session and not stop.gap else None


def _continuation(first: Draft, second: Draft) -> Draft | None:
    """The same verb, with further options."""
    earlier, later = first.step.slots, second.step.slots
    same = first.step.verb == second.step.verb and bool(second.session) and not (first.gap or second.gap)
    agree = all(earlier[name] == later[name] for name in earlier.keys() & later.keys())
    if not (same and agree) or (earlier.keys() ^ later.keys()) & {"text", "dry_run"}:
        return None
    return Draft(first.step._replace(slots={**earlier, **later}), first.sure and second.sure)


def _echo(first: Draft, second: Draft) -> Draft | None:
    """ "Merge it and tear it down" may be heard both as `--done` and as `done`."""
    bare = second.step.slots.keys() == {"session"}
    return first if bare and first.step.slots.get(second.step.verb) is True else None
