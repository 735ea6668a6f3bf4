"""The todo list."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Span, columns, done
from ....base.errors import TessError
from ....base.text import count, shorten, some
from ....base.user import User
from ....sessions.reserved import SESSION_VARIABLE
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

if TYPE_CHECKING:
    from ....personal.todos import Todo

Items = Result[list[dict[str, Any]]]
Ids = Annotated[list[str], Arg("the ids, or words of one item", label="ID...")]
Project = Annotated[str, Arg("the project that it belongs to", short="-p")]
MOST_SPOKEN = 3


@verb(
    "todo_list",
    "show the open todos (also: tess todo)",
    Risk.READ,
    "fleet",
    reach=Reach.ALL,
    aliases=("todo", "todos"),
    examples=("what's on my list", "show my todos", "what do I have to do", "read me the todo list", "any open todos"),
)
def todo_list(user: User, *, project: Project = "") -> Items:
    from ....personal import todos

    return _listing(todos.open_items(), project, "open todo")


@verb(
    "todo_all",
    "show every todo, those that are done too",
    Risk.READ,
    "fleet",
    examples=(
        "show the finished todos",
        "show the todos that are done",
        "which todos have I completed",
        "what have I ticked off",
        "list my todos including the done ones",
    ),
    traits=Trait.FOR_AGENTS,
)
def todo_all(user: User, *, project: Project = "") -> Items:
    from ....personal import todos

    return _listing(todos.everything(), project, "todo")


@verb(
    "todo_add",
    "add a todo, which each new agent then sees (also: tess todo TEXT)",
    Risk.CHANGE,
    "fleet",
    reach=Reach.ALL,
    examples=(
        "add a todo to {text}",
        "remind me to {text}",
        "put {text} on my list",
        "add {text} to the todo list",
        "new todo {text}",
    ),
    traits=Trait.FOR_AGENTS,
)
def todo_add(
    user: User, text: Annotated[str, Arg("the thing to do", "text")], *, project: Project = ""
) -> Result[dict[str, Any]]:
    from ....personal import todos

    todo = todos.add(text, project)
    spoken = f"Added to your list: {_spoken([todo])}."
    return Result(
        _data(todo),
        [done(f"todo add {todo.id}", shorten(todo.text, 100))],
        spoken,
    )


@verb(
    "todo_done",
    "tick todos off",
    Risk.CHANGE,
    "fleet",
    reach=Reach.ALL,
    examples=(
        "tick off {ids}",
        "tick {ids} off the list",
        "check off {ids}",
        "cross {ids} off my list",
        "mark todo {ids} as done",
        "mark the {ids} todo as done",
        "the {ids} todo is done",
    ),
    traits=Trait.FOR_AGENTS,
)
def todo_done(user: User, ids: Ids) -> Items:
    from ....personal import todos

    return _changed("done", "Ticked off", todos.mark(ids, done=True))


@verb(
    "todo_reopen",
    "make finished todos open again",
    Risk.CHANGE,
    "fleet",
    examples=(
        "reopen todo {ids}",
        "reopen the {ids} todo",
        "untick {ids}",
        "uncheck {ids}",
        "mark todo {ids} as not done",
    ),
)
def todo_reopen(user: User, ids: Ids) -> Items:
    from ....personal import todos

    return _changed("reopen", "Reopened", todos.mark(ids, done=False))


@verb(
    "todo_rm",
    "delete todos",
    Risk.HIGH,
    "fleet",
    examples=(
        "delete todo {ids}",
        "remove todo {ids}",
        "delete the {ids} todo",
        "take {ids} off my list",
        "remove {ids} from the todo list",
    ),
)
def todo_rm(user: User, ids: Ids) -> Items:
    from ....personal import todos

    return _changed("rm", "Deleted", todos.remove(ids))


@verb(
    "todo_clear",
    "delete the todos that are done",
    Risk.HIGH,
    "fleet",
    examples=(
        "clear the finished todos",
        "clear out the done todos",
        "delete the completed todos",
        "remove the ticked items from my list",
        "tidy up the todo list",
    ),
)
def todo_clear(user: User) -> Items:
    from ....personal import todos

    cleared = todos.clear()
    return _changed("clear", "Cleared", cleared) if cleared else Result([], ["no todo is done"], "No todo is done.")


@verb(
    "todo_edit",
    "open the todo list in your editor",
    Risk.CHANGE,
    "fleet",
    traits=Trait.NEEDS_TERMINAL,
    examples=(
        "edit my todos",
        "edit the todo list",
        "open the todo list in my editor",
        "let me edit the todos",
        "open the todo file",
    ),
)
def todo_edit(user: User) -> Items:
    from ....personal import todos

    if not user.interactive:
        raise TessError(f"there is no terminal for an editor; the list is in {todos.file()}")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    todos.edit(lambda copy: user.hand_over(["sh", "-c", f'{editor} "$1"', "sh", str(copy)]))
    return todo_list(user)


@verb(
    "todo_path",
    "print where the todo list is",
    Risk.READ,
    "fleet",
    reach=Reach.USER,
    examples=("where is my todo list stored",),
    traits=Trait.FOR_AGENTS,
)
def todo_path(user: User) -> Result[str]:
    from ....personal import todos

    return Result(str(todos.file()), [str(todos.file())], "The path is on the screen.")


@verb(
    "todo_hook",
    "print the open todos for an agent's SessionStart hook (also: tess todo --hook)",
    Risk.READ,
    "fleet",
    reach=Reach.COMMAND_LINE,
    traits=Trait.OPEN,
)
def todo_hook(user: User) -> Result[str]:
    """Silent in tess's own sessions, which are given the todos already."""
    from ....personal import todos
    from ....sessions.system.git import layout

    here = layout.around(Path.cwd())
    text = "" if SESSION_VARIABLE in os.environ else todos.briefing(here.project.name if here else "")
    return Result(text, [text] if text else [], "")


def _data(todo: "Todo") -> dict[str, Any]:
    return {key: value for key, value in todo._asdict().items() if key != "line"}


def _listing(todos: "Sequence[Todo]", project: str, noun: str) -> Items:
    todos = [todo for todo in todos if project.lstrip("#").lower() in ("", todo.project.lower())]
    if not todos:
        return Result([], [f"no {noun}s; add one with tess todo add TEXT"], f"There are no {noun}s.")
    rows = (
        (
            Span("[x]" if todo.done else "[ ]", "good" if todo.done else "dim"),
            Span(todo.id, "accent"),
            Span("  ".join(filter(None, (todo.date, todo.project and f"#{shorten(todo.project, 30)}"))), "dim"),
            Span(todo.text, "dim" if todo.done else "plain"),
        )
        for todo in todos
    )
    return Result(list(map(_data, todos)), columns(rows), f"{count(len(todos), noun)}: {_spoken(todos)}.")


def _changed(command: str, past: str, todos: "Sequence[Todo]") -> Items:
    lines = [done(f"todo {command} {todo.id}", todo.text) for todo in todos]
    return Result(list(map(_data, todos)), lines, f"{past} {_spoken(todos)}.")


def _spoken(todos: "Sequence[Todo]") -> str:
    return some((shorten(todo.text, 60).rstrip(".") for todo in todos), MOST_SPOKEN)
