"""Whether a tool call of a session with --auto would write outside its places."""

import os
from collections.abc import Iterable, Sequence

from . import reading, shell_words
from .sandbox.plan import Plan, lies_in


def by_tool(plan: Plan, files: Iterable[str], folder: str, notes: Sequence[str]) -> str:
    """The first of a tool's files that it may not write. `notes` are patterns for the agent's own plans and memory."""
    from fnmatch import fnmatchcase

    for real in (real for file in files for real in _meanings(file, folder)):
        its_notes = any(fnmatchcase(real, os.path.realpath(pattern)) for pattern in notes)
        if not its_notes and (plan.access(real) not in ("open", "kept") or ".git" in real.lower().split("/")):
            return real
    return ""


def by_shell(plan: Plan, line: str, folder: str) -> str:
    """Where no sandbox holds the shell: another's checkout that the line names in a command that may write."""
    for simple in map(shell_words.Simple.bare, shell_words.split(line) or ()):
        named = list(simple.outputs)
        if simple.words[:1] in (["cd"], ["pushd"]):
            folder = os.path.join(folder, os.path.expanduser(simple.words[-1]))
        elif not reading.reads(simple._replace(outputs=[]), set()):
            copies = simple.words[:1] in (["cp"], ["rsync"], ["ln"])
            named += [".", *(word.rpartition("=")[2] for word in simple.words[-1 if copies else 1 :])]
        for real in (real for name in named for real in _meanings(name.replace("$HOME", "~"), folder)):
            if plan.access(real) == "shut" and any(lies_in(real, checkout) for checkout in plan.checkouts):
                return real
        inner = [*simple.substitutions, *(simple.words[-1:] if "-c" in simple.words[1:3] else ())]
        if found := next(filter(None, (by_shell(plan, text, folder) for text in inner if text != line)), ""):
            return found
    return ""


def _meanings(file: str, folder: str) -> set[str]:
    """Tools differ in whether they expand `~`, trim a name, and take `..` before or after a link."""
    names = {file, os.path.expanduser(file.strip())} if "\0" not in file else {"/"}
    paths = {os.path.join(folder, name) for name in names}
    return {os.path.realpath(form) for path in paths for form in (path, os.path.normpath(path))}
