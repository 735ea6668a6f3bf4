"""A chat prompt, and cutting it to a model's window, which ollama would otherwise do in silence."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

TEMPLATE_TOKENS = 8  # what a chat template adds to each message
_CUT = "\n[…]\n"
_TOKEN = rb" ?[A-Z]?[a-z]{1,4}|\s{1,4}|."  # finer than a real tokenizer, so it counts too many


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


def tokens(text: str) -> int:
    return len(re.findall(_TOKEN, text.encode("utf-8", "replace")))


def trimmed(messages: Sequence[Message], limit: int) -> list[Message]:
    """The messages in about `limit` tokens: the oldest turns go first, then the middle of the longest message."""
    kept = [Message(role, _ends(content, limit * 8)) for role, content in messages]
    sizes = [tokens(message.content) + TEMPLATE_TOKENS for message in kept]
    oldest = 1 if kept and kept[0].role == "system" else 0
    while len(kept) > oldest + 1 and (sum(sizes) > limit or kept[oldest].role == "assistant"):
        del kept[oldest], sizes[oldest]
    while sum(sizes) > limit:
        at = sizes.index(max(sizes))
        role, content = kept[at]
        share = max(0.5, 0.95 - (sum(sizes) - limit) / sizes[at])
        kept[at] = Message(role, _ends(content, int(len(content) * share)))
        sizes[at] = tokens(kept[at].content) + TEMPLATE_TOKENS
    return kept


def _ends(text: str, length: int) -> str:
    half = max(length - len(_CUT), 0) // 2
    return text if len(text) <= length else text[:half] + _CUT + text[len(text) - half :]
