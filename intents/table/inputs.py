"""Reading and checking the values that several verbs take."""

from ...base.errors import TessError, UsageError
from ...base.user import User
from . import command_line


def agent_named(word: str) -> dict[str, str] | None:
    from ...sessions import agents

    return {"agent": word.lower()} if set(word.lower().split(",")) <= set(agents.names()) else None


def check_name(name: str) -> None:
    if command_line.is_always_ours(name) or agent_named(name):
        raise UsageError(f'"{name}" is a command of tess; choose another name')


def read_file(user: User, file: str) -> str:
    from ...base.files import read_text
    from ...base.paths import expanded
    from ...sessions.panes.typist import MAX_MESSAGE_CHARACTERS

    otherwise = "put long text in a file that it names"
    task = user.piped() if file == "-" else read_text(expanded(file), MAX_MESSAGE_CHARACTERS, otherwise)
    if not task.strip():
        raise TessError(f"{'standard input' if file == '-' else file} is empty; put some text in it")
    return task
