"""The recipes that make or just would run. The files are read, as even `make -n` runs some of their lines."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .source import MAX_BYTES, Source, nearest, option, text_of, within

PROGRAMS = r"g?make|just"
MAX_ROUNDS = 8  # of includes, and of variables in variables
_INCLUDE = r"""(?m)^(?:-?include|sinclude|import\??) +(.*)"""
_VARIABLE = r"(?m)^(?:(?:export|override) +)*([\w.-]+) *(\+?)[:?!]*= *(.*)"
_DEFINITION = r"(?ms)^define +([\w.-]+)[^\n]*\n(.*?)^endef"
_MAKE_RULE = r"(?m)^([^\s#:=][^#:=\n]*)::?(?![:=])([^;#\n]*)(.*(?:\n(?:\t.*|#.*|if.*|else.*|endif.*|(?=\n)))*)"
_JUST_RULE = r"""(?m)^@?([\w-]+)((?:"[^"\n]*"|'[^'\n]*'|[^:\n"'])*):(?!=)(.*)((?:\n(?:[ \t].*|(?=\n)))*)"""


class _Rule(NamedTuple):
    target: str
    needs: list[str]
    body: str


def run_by(words: Sequence[str], folder: Path) -> Iterator[Source]:
    """`words` start with the program's name."""
    return (_of_just if words[0] == "just" else _of_make)(words[1:], folder)


def _of_make(words: Sequence[str], folder: Path) -> Iterator[Source]:
    named, moved = option(words, "-f", "--file", "--makefile"), option(words, "-C", "--directory")
    folder = within(folder, moved)
    files = [within(folder, name) for name in ([named] if named else ["GNUmakefile", "makefile", "Makefile"])]
    file = next(filter(os.path.isfile, files), None)
    if file is None or any(re.fullmatch(r"-n|--dry-run|--just-print|--version", word) for word in words):
        return
    text = _whole(file, folder).replace("\\\n", " ")
    values = {"MAKE": "make", "CURDIR": str(folder)} | _variables(text, words)

    def expanded(part: str) -> str:
        return _expanded(part, r"(?<!\$)\$[({](?:call +)?([\w.-]+)(,[^()]*)?[)}]", values).replace("$(shell ", "$(")

    rules = [
        _Rule(target, expanded(needs).split(), re.sub(r"(?m)^[;\s]*[@+-]*", "", expanded(body)).replace("$$", "$"))
        for targets, needs, body in re.findall(_MAKE_RULE, re.sub(_DEFINITION, "", text))
        for target in expanded(targets).split()
    ]
    first = [rule.target for rule in rules if not re.match(r"\.[A-Z]|.*%", rule.target)][:1]
    goals = [word for word in words if word not in (named, moved) and not re.fullmatch(r"-.*|.*=.*|\d+", word)]
    for rule in _reached(rules, goals or values.get(".DEFAULT_GOAL", "").split() or first, _fits_make):
        yield Source(rule.body.replace("$@", rule.target), folder, f"the make target {rule.target}")


def _of_just(words: Sequence[str], folder: Path) -> Iterator[Source]:
    named = option(words, "-f", "--justfile")
    file = within(folder, named) if named else nearest(folder, "justfile", "Justfile", ".justfile", "JUSTFILE")
    if file is None or any(re.fullmatch(r"-[lns]|--(?:list|dry-run|show|summary|dump|version)", w) for w in words):
        return
    text = _whole(file, file.parent)
    goals = [part for word in words if word != named and not re.match(r"-|.*=", word) for part in word.split("::")]
    values = {name: value.strip("\"'") for name, value in _variables(text, words).items()}
    rules = []
    for name, parameters, needs, body in re.findall(_JUST_RULE, text):
        given = " ".join(goals[goals.index(name) + 1 :]) if name in goals else ""
        own = {
            key: given or usual.strip("\"'") or "$argument"
            for key, usual in re.findall(r"(\w+)(?:=(\S+))?", parameters)
        }
        lines = re.sub(r"(?m)^\s*[@-]*", "", _expanded(body, r"\{\{ *([\w-]+) *()\}\}", values | own))
        rules.append(_Rule(name, re.findall(r"[\w-]+", needs), lines))
    rules += [_Rule(alias, [name], "") for alias, name in re.findall(r"(?m)^alias +(\S+) *:= *(\S+)", text)]
    for rule in _reached(rules, goals or [rule.target for rule in rules[:1]], str.__eq__):
        yield Source(rule.body, file.parent, f"the just recipe {rule.target}")
    for module in set(re.findall(r"(?m)^mod\?? +([\w-]+)", text)) & set(goals[:1]):
        for name in (f"{module}.just", f"{module}/mod.just", f"{module}/justfile"):
            yield from _of_just(["-f", name, *goals[1:]], file.parent)


def _whole(file: Path, folder: Path) -> str:
    """With the files that it includes."""

    def included(found: re.Match[str]) -> str:
        import glob

        names = (name for word in found[1].split() for name in glob.glob(word.strip("\"'"), root_dir=folder))
        fresh = {within(folder, name) for name in names} - seen
        seen.update(fresh)
        return "\n".join(map(text_of, sorted(fresh)))

    text, seen = text_of(file), {file}
    for _ in range(MAX_ROUNDS):
        text = re.sub(_INCLUDE, included, text)
    return text


def _variables(text: str, words: Sequence[str]) -> dict[str, str]:
    values = dict(re.findall(_DEFINITION, text))
    for name, adds, value in re.findall(_VARIABLE, text):
        values[name] = f"{values.get(name, '')} {value}" if adds else value
    return values | dict(word.split("=", 1) for word in words if "=" in word)


def _expanded(text: str, reference: str, values: dict[str, str]) -> str:
    """A reference's second group holds the arguments of a call."""
    room = MAX_BYTES

    def value(found: re.Match[str]) -> str:
        nonlocal room
        arguments = (found[2] or "").split(",")
        known = values.get(found[1], f"${found[1]}")
        room -= len(known)
        return re.sub(r"\$\(?(\d)\)?", lambda n: "".join(arguments[int(n[1]) :][:1]) or n[0], known) if room > 0 else ""

    for _ in range(MAX_ROUNDS):
        text, count = re.subn(reference, value, text)
        if not count:
            break
    return text


def _fits_make(target: str, goal: str) -> bool:
    before, percent, after = target.partition("%")
    return goal.startswith(before) and goal.endswith(after) if percent else target == goal


def _reached(rules: Sequence[_Rule], goals: Sequence[str], fits: Callable[[str, str], bool]) -> Iterator[_Rule]:
    todo, left = list(goals), list(rules)
    while todo:
        goal = todo.pop()
        for rule in [rule for rule in left if fits(rule.target, goal)]:
            left.remove(rule)
            todo += rule.needs
            yield rule
