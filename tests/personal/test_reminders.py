"""The Reminders app, on a database in its layout. No Mac is involved."""

import sqlite3
from contextlib import closing

import pytest

from tess.base.errors import TessError
from tess.intents.verbs.personal import notes
from tests.support.user import ScriptedUser

STORES = "Library/Group Containers/group.com.apple.reminders/Container_v1/Stores"
ACCOUNT = """
    CREATE TABLE ZREMCDBASELIST (Z_PK INTEGER PRIMARY KEY, ZNAME, ZMARKEDFORDELETION);
    CREATE TABLE ZREMCDREMINDER (
        Z_PK INTEGER PRIMARY KEY, ZTITLE, ZLIST, ZCOMPLETED, ZMARKEDFORDELETION, ZDUEDATE, ZTIMEZONE);
    INSERT INTO ZREMCDBASELIST VALUES (1, 'Home', 0), (2, 'Gone', 1);
    INSERT INTO ZREMCDREMINDER VALUES (1, 'Milk', 1, 0, 0, NULL, NULL), (2, 'Rent', 1, 0, 0, 86400, NULL),
        (3, 'Done', 1, 1, 0, NULL, NULL), (4, 'Deleted', 1, 0, 1, NULL, NULL), (5, 'Of a deleted list', 2, 0, 0, 1, 1)
"""


@pytest.fixture(autouse=True)
def mac(monkeypatch):
    monkeypatch.setattr(notes, "sys", type("Mac", (), {"platform": "darwin"}))


def test_the_open_reminders_of_every_account_come_before_those_in_notes(world):
    world.write(f"{STORES}/Data-local.sqlite", b"")
    with closing(sqlite3.connect(world.write(f"{STORES}/Data-1.sqlite", b""))) as db:
        db.executescript(ACCOUNT)
    world.write("Documents/tess-vault/Plan.md", "- [ ] call back")
    assert [tuple(vars(one).values()) for one in notes.reminders(ScriptedUser()).data] == [
        ("Rent", "Home", "2001-01-02"),
        ("Milk", "Home", ""),
        ("call back", "Plan", ""),
    ]


def test_an_app_that_cannot_be_read_is_said_and_hides_no_note(world):
    with pytest.raises(TessError, match="open Reminders once"):
        notes.reminders(ScriptedUser())
    world.write("Documents/tess-vault/Plan.md", "- [ ] call back")
    assert notes.reminders(ScriptedUser()).spoken == "1 reminder: call back. The Reminders app could not be read."
