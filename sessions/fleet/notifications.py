"""The ways that news reaches a user who is not looking at tess. Each raises TessError when it fails."""

import html
import sys
from collections.abc import Callable

from ...base import program, settings
from ...base.errors import TessError
from ...personal.mac import applescript
from ..store import records
from ..system import tmux

Channel = Callable[[str], None]
TITLE = "tess"
_BANNER = f'display notification (item 1 of argv) with title "{TITLE}"'


def channel(name: str) -> Channel:
    return {"desktop": desktop, "tmux": in_tmux}.get(name) or phone()


def desktop(text: str) -> None:
    if sys.platform == "darwin":
        applescript.run(_BANNER, text)
    else:
        # notify-send reads backslash escapes, and the desktop then reads markup.
        body = html.escape(text, quote=False).replace("\\", "\\\\")
        program.call("notify-send", f"--app-name={TITLE}", "--", TITLE, body)


def in_tmux(text: str) -> None:
    tmux.announce({"", *(record.launch.socket for record in records.open_sessions())}, f"{TITLE}: {text}")


def phone() -> Channel:
    """The channel to TESS_NOTIFY_CONTACT. Nothing is sent yet, and no error repeats a URL, which holds a secret."""
    contact = settings.get("NOTIFY_CONTACT").strip()
    if contact and "://" not in contact and sys.platform == "darwin":
        return lambda text: applescript.imessage(contact, text)
    import apprise

    targets = apprise.Apprise()
    if "://" not in contact or not targets.add(contact):
        raise TessError(
            "--phone needs TESS_NOTIFY_CONTACT set to an apprise URL such as ntfy://TOPIC, "
            "or on macOS to a number or address for iMessage"
        )

    def send(text: str) -> None:
        if not targets.notify(text, TITLE, body_format=apprise.NotifyFormat.TEXT):
            raise TessError("the service in TESS_NOTIFY_CONTACT did not take the message")

    return send
