"""The ways that news reaches a user who is not looking at tess. Each raises TessError when it fails."""

import html
import os
import shutil
import sys
from collections.abc import Callable

from ...base import program, settings
from ...base.errors import TessError
from ...personal.mac import applescript, banners
from ..store import records
from ..system import tmux

Channel = Callable[[str, str], None]
"""Takes the news, and a headline that quotes nothing, for where other users could read it."""
TITLE = "tess"
DESKTOP_SECONDS = 20
_NOTIFIER = "org.freedesktop.Notifications"
_BANNER = f'display notification (item 1 of argv) with title "{TITLE}"'


def channel(name: str) -> Channel:
    if name == "desktop":
        return desktop
    send = in_tmux if name == "tmux" else phone()
    return lambda text, _: send(text)


def desktop(text: str, headline: str = "news") -> None:
    if sys.platform == "darwin":
        applescript.run(_BANNER, text)
        return
    try:
        _over_dbus(html.escape(text, quote=False))  # the desktop reads markup
    except (KeyError, OSError, ValueError, RuntimeError):  # no session bus, as under WSL, or an address of none
        body = html.escape(headline, quote=False).replace("\\", "\\\\")  # notify-send reads backslash escapes
        program.call("notify-send", f"--app-name={TITLE}", "--", TITLE, body)


def check_desktop() -> None:
    """Raises if it is plain, with nothing sent, that the desktop cannot be reached."""
    if sys.platform == "darwin":
        banners.check()
        return
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    has_bus = "DBUS_SESSION_BUS_ADDRESS" in os.environ or (runtime and os.path.exists(f"{runtime}/bus"))
    if not (has_bus or shutil.which("notify-send")):
        raise TessError("nothing will show there, as there is no session bus and notify-send is not installed")


def _over_dbus(body: str) -> None:
    """As notify-send does, but not through a command line, which other users can read."""
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    bus = "SESSION"
    if "DBUS_SESSION_BUS_ADDRESS" not in os.environ:
        bus = f"unix:path={os.environ['XDG_RUNTIME_DIR']}/bus"
    server = DBusAddress("/org/freedesktop/Notifications", _NOTIFIER, _NOTIFIER)
    call = new_method_call(server, "Notify", "susssasa{sv}i", (TITLE, 0, "", TITLE, body, [], {}, -1))
    with open_dbus_connection(bus) as connection:
        try:
            reply = connection.send_and_get_reply(call, timeout=DESKTOP_SECONDS)
        except TimeoutError:
            raise TessError(f"the desktop did not answer within {DESKTOP_SECONDS} s") from None
    if reply.header.message_type is MessageType.error:
        raise TessError("the desktop has no program that shows notifications")


def in_tmux(text: str) -> None:
    tmux.announce({"", *(record.launch.socket for record in records.open_sessions())}, f"{TITLE}: {text}")


def phone() -> Callable[[str], None]:
    """The channel to TESS_NOTIFY_CONTACT. Nothing is sent yet, and no error repeats a URL, which holds a secret."""
    contact = settings.get("NOTIFY_CONTACT").strip()
    if contact and "://" not in contact and sys.platform == "darwin":
        from ...personal.mac import contacts

        handle = contacts.handle_of(contact)
        return lambda text: applescript.imessage(handle, text)
    import apprise

    targets = apprise.Apprise()
    if "://" not in contact or not targets.add(contact):
        raise TessError(
            "--phone needs TESS_NOTIFY_CONTACT set to an apprise URL such as ntfy://TOPIC, "
            "or on macOS to a contact, a number or an address for iMessage"
        )

    def send(text: str) -> None:
        if not targets.notify(text, TITLE, body_format=apprise.NotifyFormat.TEXT):
            raise TessError("the service in TESS_NOTIFY_CONTACT did not take the message")

    return send
