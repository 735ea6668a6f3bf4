"""The scripts of a package.json that npm, pnpm, yarn, bun or a task runner would run."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .source import Source, nearest, option, text_of, within

PROGRAMS = r"npm|pnpm|yarn|bun|node|turbo|lerna|nx|npm-run-all|run-[sp]|concurrently"
_SEVERAL = r"turbo|lerna|nx|npm-run-all|run-[sp]|concurrently"  # every word may be a script, or a pattern for some
_ALL_MEMBERS = r"turbo|lerna|nx|workspaces|-r|--recursive|-ws|--workspaces"
_WITH_A_VALUE = r"--prefix|-C|--cwd|--dir|-w|--workspace|--filter|-F|--loglevel|--reporter|--include|workspace"
_NOT_THE_SCRIPT = r"run|run-script|run-many|recursive|workspaces|foreach|-.*"
_INSTALL = ("install", "prepublish", "prepare")
_LIFECYCLES = {
    **dict.fromkeys(("install", "i", "ci", "add", ""), _INSTALL),
    "t": ("test",),
    "restart": ("restart", "stop", "start"),
    "pack": ("pack", "prepare"),
    "publish": ("publish", "prepublishOnly", "pack", "prepare"),
}


def run_by(words: Sequence[str], folder: Path) -> Iterator[Source]:
    """`words` start with the program's name."""
    program, own = words[0], words[1 : words.index("--") if "--" in words else None]
    file = nearest(within(folder, option(own, "--prefix", "-C", "--cwd", "--dir")), "package.json")
    if file is None or (program == "node" and "--run" not in own):
        return
    # For pnpm, -w takes no value.
    values = {
        at + 1 for at, word in enumerate(own) if re.fullmatch(_WITH_A_VALUE, word) and (program, word) != ("pnpm", "-w")
    }
    named = [
        at for at, word in enumerate(own) if at not in values and not re.fullmatch(f"{_NOT_THE_SCRIPT}|workspace", word)
    ]
    if re.fullmatch(_SEVERAL, program):
        wanted = [re.sub(r"^(?:npm|pnpm|yarn|bun):|^-*targets?=|^.*#", "", word).partition(" ")[0] for word in own]
        passed: Sequence[str] = ()
    elif named or program == "yarn":
        script = own[named[0]] if named else ""
        wanted = [script] if "run" in own else [script, *_LIFECYCLES.get(script, ())]
        passed = [word for word in words[named[0] + 2 :] if word != "--"] if named else ()
    else:
        return
    for package in _packages(file, words):
        yield from _scripts(package, wanted, passed)


def _scripts(file: Path, wanted: Sequence[str], passed: Sequence[str]) -> Iterator[Source]:
    scripts = _read(file).get("scripts")
    for name, text in scripts.items() if isinstance(scripts, dict) else ():
        itself = any(fnmatchcase(name, pattern) for pattern in wanted)
        if itself or any(fnmatchcase(re.sub("^pre|^post", "", name), pattern) for pattern in wanted):
            yield Source(f"{text} {shlex.join(passed) * itself}", file.parent, f"the package script {name}")


def _packages(file: Path, words: Sequence[str]) -> list[Path]:
    """The package itself, or those members of its workspace that the words choose."""
    chosen = option(words, "--workspace", "--filter", "-F", "workspace") or option(words, "-w") * (words[0] == "npm")
    if not chosen and not any(re.fullmatch(_ALL_MEMBERS, word) for word in words):
        return [file, *([root / "package.json"] if "-w" in words and (root := _root(file.parent)) else [])]
    members = _members(_root(file.parent) or file.parent)
    pattern = f"*{chosen.strip('./')}"
    matching = [
        member
        for member in members
        if chosen and any(fnmatchcase(str(name), pattern) for name in (member.parent, _read(member).get("name")))
    ]
    return matching or [file, *members]


def _root(folder: Path) -> Path | None:
    return next(filter(_patterns, (folder, *folder.parents)), None)


def _members(root: Path) -> list[Path]:
    # `**` would walk through node_modules.
    patterns = (pattern.strip("/").replace("**", depth) for pattern in _patterns(root) for depth in ("*", "*/*"))
    return sorted({file for pattern in patterns for file in root.glob(f"./{pattern}/package.json")})


def _patterns(folder: Path) -> list[str]:
    listed = _read(folder / "package.json").get("workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    of_pnpm = re.findall(r"""(?m)^\s*- +["']?([^"'\s]+)""", text_of(folder / "pnpm-workspace.yaml"))
    return [*of_pnpm, *map(str, listed if isinstance(listed, list) else ())]


def _read(file: Path) -> dict[str, Any]:
    try:
        found = json.loads(text_of(file))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
