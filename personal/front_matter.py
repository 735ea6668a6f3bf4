"""The YAML block at the top of a note."""

import re
from typing import Any, NamedTuple

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


class Parts(NamedTuple):
    title: str
    description: str
    tags: frozenset[str]
    """In lower case, those in the text too. `person/client` also counts as `person`."""
    body: str


def split(text: str) -> Parts:
    block = _BLOCK.match(text)
    body, fields = (text[block.end() :], _fields(block[1])) if block else (text, {})
    written = fields.get("tags") or fields.get("tag") or ""
    tags = re.findall(r"[\w/-]+", " ".join(map(_line, written)) if isinstance(written, list) else _line(written))
    roots = frozenset(tag.partition("/")[0].lower() for tag in (*tags, *_INLINE_TAG.findall(body)))
    return Parts(_line(fields.get("title")), _line(fields.get("description")), roots, body)


def _fields(block: str) -> dict[str, Any]:
    """Each key alone, so that `title: Re: Acme`, which is no YAML, costs no other key."""
    import yaml

    fields = {}
    for key, value in re.findall(r"(?mi)^(title|description|tags?)[ \t]*:(.*(?:\n(?:[ \t-].*)?$)*)", block):
        bare_hash = "#" in value and not value.lstrip().startswith('"')  # a tag, which YAML takes for a comment
        try:
            read = value if bare_hash else yaml.load(f"key: {value}".expandtabs(), yaml.CBaseLoader)["key"]
        except (yaml.YAMLError, ValueError):
            read = value
        fields[key.lower()] = read
    return fields


def _line(value: object) -> str:
    line = " ".join(value.split()) if isinstance(value, str) else ""
    return line[1:-1] if line[1:] and line[0] == line[-1] and line[0] in "'\"" else line
