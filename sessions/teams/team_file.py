"""Reading a team file. It is read as YAML's nodes, which keep each value's line and spelling: `1.10` stays a name."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ...base.errors import TessError, unknown
from ...base.text import listed, shorten

MAX_CHARACTERS = 500_000
MAX_AGENTS = 300
MAX_MERGES = 1000  # of `<<` keys in one entry, which can otherwise multiply without end
_SECTIONS = ("defaults", "agents")
_TEXTS = ("name", "feature", "prompt", "tool", "role", "model", "effort", "tag", "base")
_SWITCHES = ("readonly", "auto", "can_deploy", "browser")
_KEYS = (*_TEXTS, *_SWITCHES, "count", "budget", "repo")
_ALSO = {"feat": "feature", "template": "role", "agent": "tool", "repos": "repo", "read_only": "readonly"}
_NULL = "tag:yaml.org,2002:null"


class Fault(TessError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")


class Entry(NamedTuple):
    """The defaults, or one item of `agents`."""

    line: int
    values: dict[str, Any]
    lines: dict[str, int]


def read(text: str) -> tuple[Entry, list[Entry]]:
    """The defaults and the agents."""
    root = _composed(text)
    sections: dict[str, yaml.Node] = {}
    for key, line, node in _pairs(root, "the file") if root else ():
        if key not in _SECTIONS:
            raise Fault(line, unknown("key", key, _SECTIONS, "write defaults or agents"))
        sections[key] = node
    agents, defaults = sections.get("agents"), sections.get("defaults")
    if not isinstance(agents, yaml.SequenceNode) or not agents.value:
        raise Fault(_line(agents) if agents else 1, "a team needs agents: and under it a list, each item after a dash")
    if len(agents.value) > MAX_AGENTS:
        raise Fault(_line(agents), f"a team has at most {MAX_AGENTS} agents; split the file")
    shared = _entry(defaults, "defaults") if defaults and defaults.tag != _NULL else Entry(1, {}, {})
    return shared, [_entry(node, "an agent") for node in agents.value]


def _composed(text: str) -> yaml.Node | None:
    # Text copied from a chat or a page comes in a fence, or with no-break spaces for its indents and after its keys.
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", text) if text.lstrip().startswith("```") else text
    text = re.sub(r"(?m)^[-\xa0 ]+|(?<=:)\xa0", lambda found: found[0].replace("\xa0", " "), text)
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        # An open quote or bracket is noticed far from where it began.
        mark = error.context_mark if "scanning" in (error.context or "") and error.context_mark else error.problem_mark
        step = "indent with spaces" if "'\\t'" in str(error.problem) else "check the indents, quotes and brackets"
        raise Fault(mark.line + 1 if mark else 1, f"not YAML ({shorten(str(error.problem), 100)}); {step}") from None
    except yaml.reader.ReaderError as error:
        raise Fault(text.count("\n", 0, error.position) + 1, "a character is not text; save it as UTF-8") from None
    except (RecursionError, ValueError, OverflowError):
        raise Fault(1, "not YAML that tess can read; check its brackets and escapes") from None
    return root


def _pairs(node: yaml.Node, what: str) -> Iterator[tuple[str, int, yaml.Node]]:
    """A mapping's own pairs, then those that it takes in with `<<` and does not have itself."""
    sources, seen = [node], set[str]()
    for source in sources:
        if not isinstance(source, yaml.MappingNode) or len(sources) > MAX_MERGES:
            raise Fault(_line(source), f"{what} takes keys and values, each written as key: value")
        own: set[str] = set()
        for label, value in source.value:
            key = _scalar(label, "a key").strip().lower().replace("-", "_")
            if (key := _ALSO.get(key, key)) in own:
                raise Fault(_line(label), f"{shorten(key, 40)} is given twice; keep one")
            if key == "<<":
                sources += value.value if isinstance(value, yaml.SequenceNode) else [value]
            elif key not in seen:
                yield key, _line(label), value
            own.add(key)
        seen |= own


def _entry(node: yaml.Node, what: str) -> Entry:
    entry = Entry(_line(node), {}, {})
    for key, line, value in _pairs(node, what):
        if key not in _KEYS:
            step = "put a prompt with commas in quotes" if value.tag == _NULL else f"write {listed(_KEYS, 'or')}"
            raise Fault(line, unknown("key", key, [*_KEYS, *_ALSO], step))
        if value.tag != _NULL:
            entry.values[key], entry.lines[key] = _value(key, value), line
    return entry


def _value(key: str, node: yaml.Node) -> object:
    if key == "repo":
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [name for item in items for name in _scalar(item, key).replace(",", " ").split()]
    word = _scalar(node, key).strip()
    if key in _TEXTS:
        return word
    if key in _SWITCHES:
        if (switch := {"1": True, "0": False, **yaml.SafeLoader.bool_values}.get(word.lower())) is None:
            raise Fault(_line(node), f'{key} takes true or false, not "{shorten(word, 40)}"')
        return switch
    try:
        number = float(word.removeprefix("$"))
    except ValueError:
        number = math.nan
    if key == "budget" and 0 <= number < math.inf:
        return number
    if key == "count" and number in range(1, MAX_AGENTS + 1):
        return int(number)
    wanted = "dollars, such as 2.50" if key == "budget" else f"a whole number from 1 to {MAX_AGENTS}"
    raise Fault(_line(node), f'{key} takes {wanted}, not "{shorten(word, 40)}"')


def _scalar(node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise Fault(_line(node), f"{what} takes one value; put text with brackets or a colon in quotes")
    return str(node.value)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
