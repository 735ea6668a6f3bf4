"""A tmux that fails for a moment must cost no message, and must not make the user send one again."""

from tess.base.errors import TessError
from tess.sessions.panes import delivery
from tess.sessions.store import records
from tess.sessions.system import tmux
from tests.support.agents import await_reply, spawn, times_heard


def test_a_message_that_tmux_failed_to_type_is_reported_as_queued_and_arrives_once(world, monkeypatch):
    spawn(world, "claude", "one")
    failures, paste = iter(range(1)), tmux.paste

    def flaky_paste(*args):
        if next(failures, None) is not None:
            raise TessError("tmux did not answer")
        paste(*args)

    monkeypatch.setattr(tmux, "paste", flaky_paste)
    record = records.get("one")
    receipt = delivery.tell(record, "SAY: got through")
    assert (receipt.outcome, receipt.reason) == ("queued", "tmux did not answer")
    await_reply(world, "one", "got through")
    assert times_heard(world, "SAY: got through") == 1
