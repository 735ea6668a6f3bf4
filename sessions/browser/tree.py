"""A page as a tree of roles, names, states and references."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from playwright.async_api import Error, Page

from ...base.errors import TessError
from ...base.text import shorten
from . import elements

MAX_NODES, MAX_CHARACTERS, MAX_TEXT = 2000, 60_000, 1000
HIDDEN, SHORTEST_HIDDEN = "(hidden)", 3  # a card's code
_FIELDS = ("textbox", "searchbox", "spinbutton", "combobox")
_NO_STATE = ("role", "name", "text", "children", "ref", "baseURI", "cursor")

Node = dict[str, Any]


async def of(page: Page, ref: str = "") -> tuple[str, bool]:
    """Also whether it was cut short. With a reference, only that part."""
    elements.locate(page, ref or "e1")
    top = await page.aria_snapshot_json(mode="ai")  # all of it, or the references outside that part would end
    fields = [node for _, node in _walk(top) if node["role"] in _FIELDS]
    if ref and not (top := [node for _, node in _walk(top) if node.get("ref") == ref]):
        raise TessError(f"the page has no element {ref} now; call browser_inspect without one")
    nodes = list(islice(_walk(top), MAX_NODES + 1))
    await _hide_secrets(page, fields, [node for _, node in nodes])
    text = "\n".join("  " * depth + _line(node) for depth, node in nodes[:MAX_NODES])
    return text[:MAX_CHARACTERS], len(nodes) > MAX_NODES or len(text) > MAX_CHARACTERS


def _walk(nodes: list[Node | str], depth: int = 0) -> Iterator[tuple[int, Node]]:
    for each in nodes:
        node: Node = {"role": "text", "text": each} if isinstance(each, str) else each
        yield depth, node
        yield from _walk(node.get("children", []), depth + 1)


async def _hide_secrets(page: Page, fields: list[Node], shown: list[Node]) -> None:
    """A field's value is also a part of the name of whatever it helps to label, wherever that is."""
    names, showing = "\n".join(node.get("name", "") for node in shown), set(map(id, shown))
    fields = [field for field in fields if id(field) in showing or field.get("text", "\0") in names]
    values = await asyncio.gather(*(_take_secret(page, field) for field in fields))
    for value in sorted((value for value in values if len(value) >= SHORTEST_HIDDEN), key=len, reverse=True):
        for node in shown:
            node["name"] = node.get("name", "").replace(value, HIDDEN)


async def _take_secret(page: Page, field: Node) -> str:
    """Its value, if that is one. A field that cannot be asked keeps its value to itself too."""
    with suppress(TessError, Error):
        if not (await elements.facts(await elements.find(page, field.get("ref", "")))).is_secret:
            return ""
        field["secret"] = True
    value = str(field.get("text", ""))
    field["text"] = value and HIDDEN
    return value


def _line(node: Node) -> str:
    states = [key if value is True else f"{key}={value}" for key, value in node.items() if key not in _NO_STATE]
    parts = [node["role"], *([f'"{shorten(node["name"], MAX_TEXT)}"'] if node.get("name") else [])]
    parts += [f"[{shorten(state, 200)}]" for state in states] + ([f"[ref={node['ref']}]"] if "ref" in node else [])
    return " ".join(parts) + (f": {shorten(str(node['text']), MAX_TEXT)}" if node.get("text") else "")
