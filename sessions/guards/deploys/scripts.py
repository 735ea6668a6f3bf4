"""The script files that a command would run, less the parts that its arguments do not reach."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ....base import paths, per_command
from ..shell_words import Simple
from .denied import SYSTEM_FOLDERS
from .source import Source, nearest, text_of, within

_SHELLS = r"(?:ba|z|da|k|fi)?sh|source|\."
_INTERPRETERS = r"python[\d.]*|node|tsx|ts-node|zx|bun|deno|ruby|perl"
_WRAPPERS = (
    r"\w+=.*|-.*|\d+[smh]?|\{|env|sudo|exec|command|nohup|nice|timeout|xargs|npx|bunx|cross-env|dotenv|uv|poetry|"
    r"npm|pnpm|yarn|run"
)
_OWN_FOLDER = r"""\$\(cd [^\n]*dirname[^\n]*pwd(?: -P)? *\)|\$\(dirname [^()\n]*\)|\$\{(?:0|BASH_SOURCE\S*?)%/\*\}"""
_CASE = r"""(?ms)^(?:main *\(\) *\{\n(?:(?!^\}).)*?^[ \t]*)?case +"?\$\{?(\w+)[^\n]* in *\n(.*?)^[ \t]*esac"""
_ARM = r"""(?ms)^[ \t]*([\w"'|*: -]+)\).*?;;"""
_FUNCTION = r"(?ms)^(?:function +([\w:-]+)(?: *\(\))?|([\w:-]+) *\(\))\s*\{(?:[^\n]*\}$|.*?^\})"
# In another language, only the strings that are handed to a process are read.
_CALL = r"(?s)(?:\b(?:exec\w*|spawn\w*|system|popen|Popen|run|call|check_\w+)\(|\$(?=`))(.{0,400}?)(?:\)|`;?\n|\Z)"


def run_by(simple: Simple, folder: Path, caller: str) -> Iterator[Source]:
    """`caller` is the text that holds the command. It may call the functions of a file that it sources."""
    words = _unwrapped(simple.words)
    program = words[0].rpartition("/")[2] if words else ""
    if re.fullmatch(f"{_SHELLS}|{_INTERPRETERS}", program):
        if any(re.fullmatch(r"-\w*[cm]|-n", word) for word in words[1:2]):
            return
        words = _unwrapped([word for word in words[1:] if word != "pipefail"]) or simple.inputs[:1]
        file = within(folder, words[0]) if words else None
    else:
        file = _located(words[0], folder) if words else None
    if file is None or not (text := text_of(file)):
        return
    first = text.partition("\n")[0]
    if re.fullmatch(_INTERPRETERS, program) or (first.startswith("#!") and not re.search(r"sh\b", first)):
        calls = (re.sub(r"""["'`,\[\]{}()]""", " ", call) for call in re.findall(_CALL, text))
        yield Source("\n".join(shlex.join(call.split()) for call in calls), folder, file.name)
        return
    text = re.sub(_OWN_FOLDER, lambda _: str(file.parent), re.sub(r"(?m)^[ \t]*#.*", "", text))
    text = _reached(text, words[1:], caller if program in ("source", ".") else "")
    text = re.sub(r'"?\$(?:[@*]|\{@\})"?', lambda found: shlex.join(words[1:]) or found[0], text)
    yield Source(text, folder, file.name)


def _unwrapped(words: list[str]) -> list[str]:
    return next((words[at:] for at, word in enumerate(words) if not re.fullmatch(_WRAPPERS, word)), [])


@per_command.cache
def _located(program: str, folder: Path) -> Path | None:
    """Also where an rc file or a package manager would find it. The system's own programs are not read."""
    if "/" in program:
        return within(folder, program)
    on_path = [Path(entry) for entry in os.get_exec_path() if entry not in SYSTEM_FOLDERS]
    folders = [Path.home() / "bin", *on_path, Path.home() / ".local/bin"]
    files = (entry / program for entry in folders if not entry.is_relative_to(paths.state_dir()))
    return nearest(folder, f"node_modules/.bin/{program}") or next(filter(os.path.isfile, files), None)


def _reached(text: str, arguments: Sequence[str], caller: str) -> str:
    """Without the arms of a `case` on its first argument that do not fit, and the functions that nothing calls."""

    def fitting(arm: re.Match[str]) -> str:
        fits = any(fnmatchcase(word, label.strip("\"' ")) for label in arm[1].split("|") for word in arguments)
        return arm[0] if fits or "case " in arm[0] else ""

    def chosen(case: re.Match[str]) -> str:
        on_first = case[1] == "1" or re.search(rf"""\b{case[1]}="?\$\{{?1\b""", text)
        return case[0].replace(case[2], re.sub(_ARM, fitting, case[2])) if on_first else case[0]

    if arguments and not any("$" in word for word in arguments):
        text = re.sub(_CASE, chosen, text)
    functions = {found[1] or found[2]: found[0] for found in re.finditer(_FUNCTION, text)}
    text = re.sub(_FUNCTION, "", text)
    while called := [name for name in functions if _is_called(name, f"{caller}\n{text}", arguments)]:
        text = "\n".join([text, *map(functions.pop, called)])
    return text


def _is_called(function: str, text: str, arguments: Sequence[str]) -> bool:
    spoken_of = re.sub(r"""\b(?:echo|printf) (?:"(?:[^"`$]|\$(?!\())*"|'[^']*'|[^;&|`(\n"'])*""", "", text)
    return any(word and word in function for word in arguments) or bool(
        re.search(rf"(?<![\w-]){re.escape(function)}(?![\w-])", spoken_of)
    )
