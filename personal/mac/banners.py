"""Whether macOS shows osascript's notifications. They count as Script Editor's, and need its permission."""

import plistlib

from ...base.errors import TessError
from . import library

_SENDER = "com.apple.ScriptEditor2"
_ALLOWED, _ON_SCREEN = 1 << 25, 1 << 3 | 1 << 4  # the switch, and the two styles. Apple does not document them
_SETTINGS = (
    "Group Containers/group.com.apple.usernoted/Library/Preferences/group.com.apple.usernoted.plist",
    "Preferences/com.apple.ncprefs.plist",  # where the first exists, this one is out of date
)
_ASK = 'run display notification "hi" once in Script Editor, and allow it'


def check() -> None:
    """Raises unless the settings say that they show."""
    try:
        apps = plistlib.loads(library.first_of(*_SETTINGS).read_bytes())["apps"]
        flags = next((int(app["flags"]) for app in apps if app.get("bundle-id") == _SENDER), None)
    except FileNotFoundError:
        flags = None
    except (OSError, ValueError, LookupError):
        raise TessError(f"tess cannot read whether macOS allows its notifications; if none shows, {_ASK}") from None
    if flags is None:
        raise TessError(f"nothing will show there until macOS has asked you; {_ASK}")
    if not (flags & _ALLOWED and flags & _ON_SCREEN):
        raise TessError("nothing will show there; allow Script Editor's banners in System Settings > Notifications")
