import pytest

from tess.base.errors import TessError
from tess.sessions.store import queue
from tess.sessions.store.records import Record


def test_a_keyboard_that_is_never_given_back_is_an_error_and_no_hang(world, monkeypatch):
    monkeypatch.setattr(queue, "KEYBOARD_SECONDS", 0.1)
    record = Record("id", "one", "claude")
    with queue.keyboard(record), pytest.raises(TessError, match="another tess"), queue.keyboard(record):
        pass
    with queue.keyboard(record):
        pass
