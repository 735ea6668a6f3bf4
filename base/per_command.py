"""What is remembered for one command only. A warm process runs many, each in its caller's environment."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
_to_clear: list[Callable[[], None]] = []


def cache(function: F) -> F:
    """For a result that hangs on more than the arguments: on the environment, the folder, or a file."""
    cached = lru_cache(maxsize=1024)(function)
    _to_clear.append(cached.cache_clear)
    return cast(F, cached)


def forget() -> None:
    for clear in _to_clear:
        clear()
