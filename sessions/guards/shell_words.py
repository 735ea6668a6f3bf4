"""A shell line taken apart as far as a guard needs. Unlike shlex, it tells a quoted `>` or `;` from a real one."""

import re
from typing import NamedTuple

_TOKEN = r"""(?sx)
    (?P<space>[ \t]+|\\\n|\#[^\n]*)
  | (?P<here><<-?[ \t]*(?P<quote>['"\\]?)(?P<mark>\w+)['"]?)
  | (?P<copy>\d*[<>]&(?:\d+|-)(?=[\s;&|)]|\Z))
  | (?P<redirect>(?:\d*|&)(?:<<<|<>|>>|>[|&]?|<)(?!\())
  | (?P<end>[;&|()\n])
"""
_BARE = r"""[^\s;&|()<>'"\\$`]+"""
MAX_DEPTH = 20
_KEYWORDS = ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "time")


class Simple(NamedTuple):
    """One command, without its quotes."""

    words: list[str]
    inputs: list[str]  # files and here-documents
    outputs: list[str]
    substitutions: list[str]  # the lines in $(...), `...` and <(...)
    expands: list[str]  # the names of its variables; `{` for braces, and `$` for any other expansion
    unknown: list[int]  # which of the words hold a substitution or an expansion

    def bare(self) -> "Simple":
        """Without the shell's own words in front, such as `then`."""
        count = next((at for at, word in enumerate(self.words) if word not in _KEYWORDS), len(self.words))
        return self._replace(words=self.words[count:], unknown=[at - count for at in self.unknown])


def split(line: str) -> list[Simple] | None:
    """The commands of a line, or None when it cannot be read."""
    try:
        return _Reader(line).commands(0)
    except ValueError:
        return None


class _Reader:
    def __init__(self, line: str) -> None:
        self.line, self.at = line, 0

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self.line, self.at)
        self.at = found.end() if found else self.at
        return found

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise ValueError(pattern)

    def commands(self, depth: int) -> list[Simple]:
        """Up to the end of the line or, below the top, to the bracket that closes a substitution."""
        found, brackets = [Simple([], [], [], [], [], [])], 0
        documents: list[tuple[re.Match[str], Simple]] = []
        while self.at < len(self.line) and depth < MAX_DEPTH:
            simple, token = found[-1], self.take(_TOKEN)
            if token is None:
                known = len(simple.expands) + len(simple.substitutions)
                simple.words.append(self.word(simple, depth))
                if len(simple.expands) + len(simple.substitutions) > known:
                    simple.unknown.append(len(simple.words) - 1)
            elif token["here"]:
                documents.append((token, simple))
            elif token["redirect"]:
                self.take(r"[ \t]*")
                (simple.outputs if ">" in token[0] else simple.inputs).append(self.word(simple, depth))
            elif token["end"]:
                brackets += {"(": 1, ")": -1}.get(token[0], 0)
                if depth and brackets < 0:
                    return found
                while token[0] == "\n" and documents:
                    self.document(*documents.pop(0), depth)
                found.append(Simple([], [], [], [], [], []))
        if depth:
            raise ValueError("unclosed bracket")
        return [simple for simple in found if any(simple)]

    def document(self, opening: re.Match[str], simple: Simple, depth: int) -> None:
        body = self.need(rf"(?ms)(.*?)(?:^\t*{opening['mark']}$\n?|\Z)")[1]
        simple.inputs.append(body if opening["quote"] else _Reader(body).quoted(simple, depth, ""))

    def word(self, simple: Simple, depth: int) -> str:
        parts, began = [], self.at
        while True:
            if bare := self.take(_BARE):
                parts.append(bare[0])
                simple.expands.extend(re.findall(r"(?<![@^])\{(?!\}\Z)|(?<=[@^])\{(?![\w-]*\})", bare[0]))
            elif literal := self.take(r"'([^']*)'|\\\n()|(?s:\\(.))"):
                parts.append(literal[literal.lastindex or 0])
            elif self.take('"'):
                parts.append(self.quoted(simple, depth, '"'))
                self.need('"')
            elif (expansion := self.expansion(simple, depth, r"[$<>]\(")) is not None:
                parts.append(expansion)
            elif self.at == began:
                raise ValueError("no word")
            else:
                return "".join(parts)

    def quoted(self, simple: Simple, depth: int, closer: str) -> str:
        parts = []
        while True:
            if plain := self.take(rf"""\\([$`"\\])|\\\n()|([^{closer}\\$`]+|\\|\$(?![\w({{@*#?!$-]))"""):
                parts.append(plain[plain.lastindex or 0])
            elif (expansion := self.expansion(simple, depth, r"\$\(")) is not None:
                parts.append(expansion)
            else:
                return "".join(parts)

    def expansion(self, simple: Simple, depth: int, opener: str) -> str | None:
        if opened := self.take(opener):
            self.commands(depth + 1)
            simple.substitutions.append(self.line[opened.end() : self.at - 1])
        elif ticked := self.take(r"`([^`]*)(?<!\\)`"):
            simple.substitutions.append(ticked[1].replace("\\$", "$"))
        elif named := self.take(r"\$(?:(\w+(?![\w\[])|\?)|\{(\w+)\})"):
            simple.expands.append(named[1] or named[2])
            return f"${named[1] or named[2]}"
        elif self.take(r"\$"):
            simple.expands.append("$")
        else:
            return None
        return "$"
