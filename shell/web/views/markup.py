"""Lines, Markdown, code and terminal output as lists of text. The page makes a text node of each, and parses none."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from ....base.display import Line, spans
from ....base.text import printable

Spans = list[tuple[str, str]]
"""Each is a style and its text."""
Node = str | list[Any]
"""Text, or a tag, a link's address or a list's first number, and then the children."""
MAX_MESSAGE = 100_000
MAX_COLOURED_WIDTH = 1000  # lexers can take very long over a minified line
_STYLES = {
    token.Comment: "c",
    token.String.Doc: "c",
    token.Keyword: "k",
    token.Operator.Word: "k",
    token.Name.Tag: "k",
    token.String: "s",
    token.Number: "n",
    token.Keyword.Constant: "n",
    token.Name.Builtin: "n",
    token.Name.Attribute: "n",
    token.Name.Function: "f",
    token.Name.Class: "f",
    token.Name.Decorator: "f",
    token.Generic.Heading: "f",
    token.Generic.Subheading: "f",
    token.Generic.Inserted: "good",
    token.Generic.Deleted: "bad",
}
_READER = MarkdownIt("js-default", {"maxNesting": 20})  # tables and strikethrough; HTML stays text


def line(shown: Line) -> Spans:
    return [(span.style, printable(span.text)) for span in spans(shown) if span.text]


def markdown(text: str) -> list[Node]:
    cut = f"\n\n*Only the first {MAX_MESSAGE:,} characters are shown.*" if text[MAX_MESSAGE:] else ""
    return _nodes(SyntaxTreeNode(_READER.parse(printable(text[:MAX_MESSAGE]) + cut)).children)


def lexer_for(name: str) -> Lexer | None:
    """By a file's name."""
    with suppress(ClassNotFound):
        return lexers.get_lexer_for_filename(name, stripnl=False)
    return None


def coloured(lines: list[str], lexer: Lexer | None) -> list[Spans]:
    """As many lines as it is given, with the same text."""
    plain = [[("", text)] for text in lines]
    if lexer is None or not lines or max(map(len, lines)) > MAX_COLOURED_WIDTH:
        return plain
    found: list[Spans] = [[]]
    for kind, piece in lexer.get_tokens("\n".join(lines) + "\n"):
        style = _style(kind)
        for at, part in enumerate(piece.split("\n")):
            found += [[]] if at else []
            if found[-1] and found[-1][-1][0] == style:
                found[-1][-1] = (style, found[-1][-1][1] + part)
            elif part:
                found[-1].append((style, part))
    whole = ["".join(text for _, text in each) for each in found[:-1]] == lines
    return found[:-1] if whole else plain


@cache
def _style(kind: token._TokenType) -> str:
    return _STYLES.get(kind) or (_style(kind.parent) if kind.parent else "")


def _nodes(nodes: Iterable[SyntaxTreeNode]) -> list[Node]:
    return [made for node in nodes for made in _made_of(node)]


def _made_of(node: SyntaxTreeNode) -> Iterator[Node]:
    if node.type in ("fence", "code_block"):
        yield ["pre", "", *_code(node.content, node.info)]
    elif node.type == "code_inline":
        yield ["code", "", node.content]
    elif node.type in ("softbreak", "hardbreak"):
        yield ["br", ""]
    elif node.type in ("link", "image"):  # an image would be loaded from outside, so it is a link too
        address, label = str(node.attrs.get("href") or node.attrs.get("src")), _nodes(node.children) or ["image"]
        yield from [["a", address, *label]] if re.match("(?i)https?://", address) else label
    elif node.type == "inline" or node.hidden:
        yield from _nodes(node.children)
    elif node.tag:
        yield [node.tag, str(node.attrs.get("start", "")), *_nodes(node.children)]
    else:
        yield printable(node.content)  # an entity may stand for a direction override


def _code(text: str, info: str) -> Iterator[Node]:
    lexer = None
    with suppress(ClassNotFound):
        lexer = lexers.get_lexer_by_name(info.strip().partition(" ")[0], stripnl=False)
    for each in coloured(text.removesuffix("\n").split("\n"), lexer):
        yield from (["span", style, part] for style, part in each)
        yield "\n"
