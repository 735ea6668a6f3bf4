"""Finding a denied command in a shell line itself."""

import re
from collections.abc import Iterator, Sequence

from .. import shell_words
from ..shell_words import Simple

MAX_NESTING = 8
# Their arguments are only text, unless something else on the line may run it.
_ONLY_TEXT = (
    r"(?:echo|printf|cat|[ef]?grep|rg|man|which|git (?:commit|log|grep|tag)|gh (?:pr|issue) (?:create|comment))\b"
)
_RUNS_TEXT = r"(?:ba|z|da|k|fi)?sh|eval|source|\.|xargs|ssh|python[\d.]*|node|perl|ruby"


def find(line: str, denied: Sequence[str], depth: int = 0) -> str:
    """The denied command that a shell line would run, if any. Where it is unclear, the answer errs towards one."""
    if not (likely := suspects(line, denied)):
        return ""
    commands = shell_words.split(line)
    if commands is None or depth > MAX_NESTING:
        return likely[0]
    feeds = any(_runs_text(simple) for simple in commands)
    for simple in map(Simple.bare, commands):
        if simple.words[:1] == ["$"] and simple.substitutions:  # it runs what another command prints
            return likely[0]
        if found := _find_in(simple, likely, not feeds and is_only_text(simple), depth):
            return found
    return ""


def find_in(simple: Simple, denied: Sequence[str]) -> str:
    """The same for one command of a file. Its own words must hold the denied ones, or two far apart would do."""
    text = " ".join([*simple.words, *simple.inputs, *simple.substitutions])
    return _find_in(simple, suspects(text, denied), is_only_text(simple), 0)


def suspects(text: str, denied: Sequence[str]) -> list[str]:
    """The denied commands whose words are all somewhere in the text."""
    bare = re.sub(r"""\\\n|["'\\]""", "", text)
    return [command for command in denied if all(name_of(word) in bare for word in command.split())]


def _find_in(simple: Simple, denied: Sequence[str], inert: bool, depth: int) -> str:
    if not inert and (found := next((command for command in denied if _runs(simple, command)), "")):
        return found
    inner = (*simple.substitutions, *([] if inert else texts_of(simple)))
    return next(filter(None, (find(line, denied, depth + 1) for line in inner)), "")


def is_only_text(simple: Simple) -> bool:
    return bool(re.match(_ONLY_TEXT, " ".join(simple.bare().words)))


def texts_of(simple: Simple) -> list[str]:
    """The arguments and here-documents that could be lines themselves."""
    return [text for text in (*simple.words, *simple.inputs) if len(text.split()) > 1]


def name_of(word: str) -> str:
    """Without a folder, a version or a value."""
    return re.sub(r"^.*/(?=[^/]+$)|(?<=.)[@=].*", "", word)


def _runs_text(simple: Simple) -> bool:
    if is_only_text(simple):
        return False
    return any(re.fullmatch(_RUNS_TEXT, word.rpartition("/")[2]) for word in simple.words[:3] if word != ".")


def _runs(simple: Simple, command: str) -> bool:
    """The command's words are there in order, whatever stands between."""
    given = iter([*simple.words, *(["$"] if "xargs" in simple.words else [])])
    words = list(map(name_of, command.split()))
    found = [_next_for(word, given, is_program=not at) for at, word in enumerate(words)]
    return None not in found and (any(name in words for name in found) or "$" in simple.words[0])


def _next_for(word: str, given: Iterator[str], is_program: bool) -> str | None:
    """A variable may stand for the word, unless another subcommand has its place, as in `gh pr view $NUMBER`."""
    taken = False
    for at, name in enumerate(map(name_of, given)):
        if name == word or ("$" in name and not taken):
            return name
        taken |= not (at or is_program) and name[:1].isalpha()
    return None
