"""`tess listen --input FILE`: a recording in place of the microphone."""

from contextlib import closing
from pathlib import Path

from ...base.errors import TessError
from ...base.user import User
from .. import ask
from ..conversation import Conversation, Turn, live_rows
from .console import echo
from .input.transcribe import Transcriber


def take(user: User, file: Path, *, needs_wake_word: bool) -> tuple[str, Turn]:
    """The words of the whole recording, and what came of them."""
    conversation = Conversation(user)
    with closing(Transcriber()) as transcriber:
        conversation.warm()
        rows = live_rows()
        heard = transcriber.recording(file, rows, lambda text: conversation.preview(text, spoken=True, rows=rows))
    if not heard.text or (needs_wake_word and not heard.woken):
        raise TessError(f"nothing {'for tess ' if needs_wake_word else ''}was heard in {file}")
    user.show(echo(heard))
    return heard.text, ask.ask(user, heard.text, None, spoken=True, doubtful=heard.doubtful)
