"""The doorway to osascript. Values travel as arguments, never inside the script."""

from ...base import program
from ...base.errors import TessError

NOT_PERMITTED = "-1743"
_IMESSAGE = (
    'tell application "Messages" to send (item 1 of argv) '
    "to participant (item 2 of argv) of (first account whose service type is iMessage)"
)


def run(statement: str, *values: str) -> None:
    program.call("osascript", "-e", "on run argv", "-e", statement, "-e", "end run", "--", *values)


def imessage(handle: str, text: str) -> None:
    try:
        run(_IMESSAGE, text, handle)
    except TessError as error:
        if NOT_PERMITTED not in str(error):
            raise
        raise TessError(
            "macOS keeps tess from Messages; allow it for your terminal in "
            "System Settings > Privacy & Security > Automation"
        ) from None
