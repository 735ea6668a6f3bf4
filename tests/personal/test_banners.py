import plistlib
import sys

import pytest

from tess.shell.admin import doctor

OLD = "Library/Preferences/com.apple.ncprefs.plist"
NEW = "Library/Group Containers/group.com.apple.usernoted/Library/Preferences/group.com.apple.usernoted.plist"
ON, OFF, NO_BANNER = 41951246, 8396814, 41951238


def settings(flags, app="com.apple.ScriptEditor2"):
    return plistlib.dumps({"apps": [{"path": "/odd"}, {"bundle-id": app, "flags": flags}]}, fmt=plistlib.FMT_BINARY)


@pytest.mark.parametrize(
    ("files", "state", "words"),
    [
        ({}, "warning", "once in Script Editor"),
        ({OLD: settings(ON, "com.apple.mail")}, "warning", "once in Script Editor"),
        ({OLD: settings(ON)}, "ok", ""),
        ({OLD: settings(NO_BANNER)}, "warning", "System Settings > Notifications"),
        ({OLD: settings(ON), NEW: settings(OFF)}, "warning", "System Settings > Notifications"),
        ({OLD: settings(OFF), NEW: settings(ON)}, "ok", ""),
        ({NEW: b"damaged"}, "warning", "cannot read"),
    ],
)
def test_doctor_knows_whether_a_mac_shows_notifications(world, monkeypatch, files, state, words):
    for path, content in files.items():
        world.write(path, content)
    monkeypatch.setattr(doctor, "CHECKS", [check for check in doctor.CHECKS if check.name == "notifications"])
    monkeypatch.setattr(sys, "platform", "darwin")
    [found] = doctor.examine(None, fix=False)
    assert (found.state, words in found.detail) == (state, True)
