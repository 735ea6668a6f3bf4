"""What a session did, from its tool calls: the files that it changed, its commits and its pull requests."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

LONGEST = 200  # characters
FOLDERS_KEPT = 2
_EDITS = re.compile(r"edit|write|replace|patch", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_PUBLISHES = re.compile(r"\b(?:git(?: -[Cc] \S+)* (commit)|gh pr create)\b")
# The first line of a quoted argument or of the here-document in it, or else a bare word.
_FIRST_LINE = (
    r"""[ =]?(?:(["'])(?:\$\(cat <<-? ?['"]?\w+['"]?\s+)?((?:\\.|(?!\1)[^\n\\]){1,200})|(?<=[ =])(\w[\w.-]*))"""
)
_OTHER_FLAGS = r"(?:\\\n|[^;&|\n]){0,200}?"
_SUBJECT = re.compile(rf"{_OTHER_FLAGS} (?:-[a-z]*m|--message){_FIRST_LINE}")
_TITLE = re.compile(rf"{_OTHER_FLAGS} (?:-t|--title){_FIRST_LINE}")
_COMMITTED = re.compile(r"\[[^]\n]{1,200} ([0-9a-f]{7,40})\] (.+)")
_OPENED = re.compile(r"https://\S{1,200}/pull/(\d+)\s*$", re.MULTILINE)


class Call(NamedTuple):
    """A tool's call, its result, or both."""

    id: str
    name: str = ""
    arguments: Any = None
    """An object, or the text of a patch."""
    output: Any = None


def of(call: Call, awaited: list[str]) -> Iterator[str]:
    """One line for each deed. Output is read only of the calls in `awaited`, which commit or open a pull request."""
    if call.name:
        arguments, command = _arguments(call), command_of(call)
        if _EDITS.search(call.name):
            paths = [path for key in _PATH_KEYS for path in _texts(arguments.get(key))]
            yield from map(_changed, paths or _PATCHED.findall("\n".join(_texts(arguments))))
        yield from map(_changed, _PATCHED.findall(command))
        for found in _PUBLISHES.finditer(command):
            if call.id not in awaited:
                awaited.append(call.id)
            if named := (_SUBJECT if found[1] else _TITLE).match(command, found.end()):
                yield f"{'Commit' if found[1] else 'Pull request'}: {(named[2] or named[3]).strip()}"[:LONGEST]
    if call.output is not None and call.id in awaited:
        awaited.remove(call.id)
        output = "\n".join(_texts([decoded(text) for text in _texts(call.output)]))
        for commit, subject in _COMMITTED.findall(output):
            yield f"Commit {commit[:7]}: {subject.strip()}"[:LONGEST]
        yield from map(pull_request, _OPENED.findall(output))


def command_of(call: Call) -> str:
    """Nothing for a call that is not to a shell."""
    return " ".join(_texts(_arguments(call).get("command") or _arguments(call).get("cmd")))


def _arguments(call: Call) -> dict[str, Any]:
    return call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}


def pull_request(number: object) -> str:
    return f"Pull request #{number} (PR {number})"


def decoded(value: object) -> object:
    """What a text stands for, if it is a JSON object or string. Otherwise the value itself."""
    if isinstance(value, str) and value.startswith(("{", '"')):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def _changed(path: str) -> str:
    return f"Changed {'/'.join(path.strip().split('/')[-FOLDERS_KEPT - 1 :])}"[:LONGEST]


def _texts(value: Any) -> Iterator[str]:
    """Every string in a value of any shape."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
