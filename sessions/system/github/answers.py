"""Finding one's way in what GitHub answers, almost any part of which can be null."""

from .command import Json


def at(node: Json, *keys: str) -> Json:
    for key in keys:
        node = node.get(key) or {}
    return node


def nodes(node: Json, connection: str) -> list[Json]:
    return list(filter(None, at(node, connection).get("nodes") or ()))
