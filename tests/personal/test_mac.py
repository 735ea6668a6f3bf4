"""The macOS verbs, on databases in the apps' layout that stay open as the apps keep them. No Mac is involved."""

import json
import os
import sqlite3
import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.intents import dispatch, table
from tess.intents.table.step import Step
from tess.personal.mac import library
from tess.sessions.fleet import notifications
from tests.support.user import ScriptedUser, text_of

NOW = time.time() - library.EPOCH
OSASCRIPT = """#!{python}
import json, sqlite3, sys
assert sys.argv[1:] == ["-"]
values, statement = sys.stdin.read().rstrip().rsplit(chr(10), 1)
sys.argv = json.loads("[" + values.removeprefix("set argv to ")[1:-1] + "]", strict=False)
json.dump([statement, *sys.argv], open("{home}/osascript.json", "w"))
if sys.argv[-2] == "forbidden":
    sys.exit("execution error: Not authorized to send Apple events to Messages. (-1743)")
with sqlite3.connect("{home}/Library/Messages/chat.db") as db:
    error = 22 if sys.argv[-2] == "undeliverable" else 0
    db.execute("INSERT INTO message (guid, handle_id, is_from_me, error, is_sent) VALUES (random(), 1, 1, ?, ?)",
               (error, not error))
"""


def archived(text):
    raw = text.encode()
    size = bytes([len(raw)]) if len(raw) < 128 else b"\x81" + len(raw).to_bytes(2, "little")
    head = b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSObject\x00\x85"
    return head + b"\x92\x84\x84\x84\x08NSString\x01\x94\x84\x01+" + size + raw + b"\x86\x86"


def insert(db, into, *rows):
    db.executemany(f"INSERT INTO {into} VALUES ({', '.join('?' * len(rows[0]))})", rows)


@pytest.fixture
def apps(world, monkeypatch):
    opened = []
    for section in Path(__file__).with_name("mac_schemas.sql").read_text().split("-- file: ")[1:]:
        name, schema = section.split("\n", 1)
        opened.append(sqlite3.connect(world.write(f"Library/{name}", b""), isolation_level=None))
        opened[-1].executescript(f"PRAGMA journal_mode = WAL; {schema}")
    chats, calls, calendar, book = opened
    cards = [("Dentist", "Downtown", None, None), ("Dentist", "Uptown", None, None), (None, None, None, "Café Rouge")]
    insert(book, "ZABCDRECORD", *((number, *card) for number, card in enumerate(cards, 1)))
    insert(book, "ZABCDPHONENUMBER", (1, 1, "(202) 555-0101"), (2, 2, "202-555-0102"), (3, 3, "+1 202 555 0103"))
    insert(book, "ZABCDEMAILADDRESS", (1, 3, "Table@example.com"))
    insert(chats, "handle (id, service)", ("+12025550101", "iMessage"), ("table@example.com", "iMessage"))
    insert(chats, "chat (guid, style, display_name)", ("a", 45, ""), ("b", 45, ""), ("c", 43, "Lunch club"))
    insert(chats, "chat_handle_join", (1, 1), (2, 2), (3, 1), (3, 2))
    said = [(1, 1, 0, "See you at 3", None), (1, 1, 1, None, archived("Très bien " * 20)), (2, 2, 0, "\ufffc", None)]
    said += [(3, 2, 0, "", archived("Soup today")), (3, 1, 0, None, b"junk")]
    for number, (chat, *rest) in enumerate(said, 1):
        columns = "message (guid, date, handle_id, is_from_me, text, attributedBody)"
        insert(chats, columns, (number, int((NOW + number) * 1e9), *rest))
        insert(chats, "chat_message_join (chat_id, message_id)", (chat, number))
    insert(chats, "message_attachment_join", (3, 1))
    columns = "ZCALLRECORD (ZDATE, ZADDRESS, ZORIGINATED, ZANSWERED, ZDURATION)"
    insert(calls, columns, (NOW, b"+12025550102", 0, 0, 0), (NOW - 9, "2025550199", 1, 0, 61.2))
    insert(calendar, "Calendar (title)", ("Work",))
    insert(calendar, "CalendarItem (summary, all_day)", ("Stand-up", 0), ("Holiday", 1))
    for event, days, hour in ((1, 0, 9), (1, 1, 9), (2, 1, 0), (1, 7, 9)):
        start = datetime.combine(date.today() + timedelta(days), datetime.min.time()).replace(hour=hour)
        insert(
            calendar,
            "OccurrenceCache (event_id, calendar_id, occurrence_date)",
            (event, 1, start.timestamp() - library.EPOCH),
        )
    world.write("bin/osascript", OSASCRIPT.format(python=sys.executable, home=world.home), 0o755)
    monkeypatch.setenv("PATH", f"{world.home}/bin:{os.environ['PATH']}")
    monkeypatch.setattr(library, "sys", type("Mac", (), {"platform": "darwin"}))
    chats.execute("BEGIN")
    chats.execute("SELECT * FROM message").fetchall()
    yield
    for db in opened:
        db.close()


def run(verb, user=None, **slots):
    return dispatch.command(user or ScriptedUser(), Step(verb, slots))


@pytest.mark.parametrize("words", [["messages"], ["chat", "x"], ["calls"], ["calendar"], ["send", "x", "hi", "--yes"]])
def test_elsewhere_each_command_says_that_it_needs_macos(world, words):
    assert world.tess(*words, code=1).stderr == f"tess: {words[0]} needs macOS\n"


def test_no_mcp_client_gets_a_personal_verb():
    assert not [verb for verb in table.verbs(table.Reach.MCP).values() if verb.heading in ("mac", "notes")]


def test_messages_have_names_and_archived_words(apps):
    assert [(m.chat, m.sender, m.text) for m in run("messages").data] == [
        ("Dentist Downtown", "Dentist Downtown", "See you at 3"),
        ("Dentist Downtown", "me", ("Très bien " * 20).strip()),
        ("Café Rouge", "Café Rouge", "[attachment]"),
        ("Lunch club", "Café Rouge", "Soup today"),
        ("Lunch club", "Dentist Downtown", "[a message that tess cannot read]"),
    ]
    assert [m.text for m in run("messages", who="cafe").data] == ["[attachment]"]
    assert "Café Rouge: Soup today" in text_of(run("chat", who="lunch club").screen)
    assert len(run("chat", ScriptedUser(0), who="dentist").data) == 2
    assert run("chat", who="dentist uptown").data == []


def test_calls_and_the_calendar(apps):
    calls = json.loads(run("calls").json())
    assert [(c["who"], c["direction"], c["seconds"]) for c in calls] == [
        ("Dentist Uptown", "missed", 0),
        ("2025550199", "outgoing", 61),
    ]
    assert [event.title for event in run("calendar").data] == ["Stand-up", "Holiday", "Stand-up"]
    assert run("calendar", days="tomorrow").spoken == "2 events: Holiday and Stand-up at 09:00."
    with pytest.raises(TessError, match='not "soon"'):
        run("calendar", days="soon")


def test_the_calendar_is_found_where_macos_14_has_it_but_not_preferred_there(world, apps):
    new = library.path("Group Containers/group.com.apple.calendar")
    world.write("Library/Calendars/Calendar.sqlitedb", "left behind by an upgrade")
    expected = run("calendar").data
    for file in new.iterdir():
        file.rename(library.path("Calendars") / file.name)
    assert run("calendar").data == expected != []


def test_a_missing_permission_names_the_setting(apps, monkeypatch):
    with pytest.raises(TessError, match="Privacy & Security > Automation"):
        run("send", ScriptedUser(True), name="dentist downtown", text="forbidden")

    def refuse(*_):
        raise PermissionError

    with monkeypatch.context() as privacy, pytest.raises(TessError, match="Full Disk Access"):
        privacy.setattr(Path, "open", refuse)
        run("calls")


def test_send_asks_whom_shows_all_and_passes_the_text_as_data(world, apps):
    text, log = '-e "& do shell script \\"', world.home / "osascript.json"
    with pytest.raises(TessError):
        run("send", ScriptedUser(None), name="dentist", text=text)
    assert run("send", ScriptedUser(0, False), name="dentist", text=text).code == 1
    assert not log.exists()

    user = ScriptedUser(0, True)
    assert run("send", user, name="dentist", text=text).data.sent
    assert user.shown == f"to    Dentist Downtown (2025550101)\ntext  {text}\n"
    *script, sent, handle = json.loads(log.read_text())
    assert (sent, handle) == (text, "2025550101")
    assert "shell script" not in " ".join(script)

    with pytest.raises(TessError, match="could not send"):
        run("send", ScriptedUser(True), name="+1 202 555 0101", text="undeliverable")


def test_the_calendar_can_be_asked_for_in_words(world):
    line = json.dumps({"text": "what's on my calendar tomorrow?", "sessions": []})
    assert json.loads(world.tess("parse", stdin=line).stdout)["steps"] == [{"verb": "calendar", "days": "tomorrow"}]


def test_notifications_go_to_a_contact_by_name(world, apps, monkeypatch):
    monkeypatch.setattr(notifications, "sys", library.sys)
    monkeypatch.setenv("TESS_NOTIFY_CONTACT", "cafe rouge")
    notifications.phone()("fix is blocked")
    assert json.loads((world.home / "osascript.json").read_text())[1:] == ["fix is blocked", "+12025550103"]
    for unclear in ("Dentist", "Plumber"):
        monkeypatch.setenv("TESS_NOTIFY_CONTACT", unclear)
        with pytest.raises(TessError, match=unclear):
            notifications.phone()
