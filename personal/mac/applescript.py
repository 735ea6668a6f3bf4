"""The doorway to osascript. The script goes on standard input, because other users can read a command line."""

from ...base import program
from ...base.errors import TessError

NOT_PERMITTED = "-1743"
_IMESSAGE = (
    'tell application "Messages" to send (item 1 of argv) '
    "to participant (item 2 of argv) of (first account whose service type is iMessage)"
)


def run(statement: str, *values: str) -> None:
    """The statement finds the values in `argv`."""
    quoted = ", ".join('"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' for value in values)
    program.call("osascript", "-", stdin=f"set argv to {{{quoted}}}\n{statement}\n")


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
