"""Calling a pure function in the service, where its models are loaded already. The result is the same either way."""

import base64
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, TypeVar, TypeVarTuple, cast

from . import warm

Arguments = TypeVarTuple("Arguments")
Value = TypeVar("Value")
_one_shot = ContextVar("one_shot", default=False)


@contextmanager
def one_shot() -> Iterator[None]:
    """Calls go to the service only in this block. A process that stays does better to load its own models."""
    before = _one_shot.set(True)
    try:
        yield
    finally:
        _one_shot.reset(before)


def call(function: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
    """`function` must be listed in `PURE` in shell/service/warm.py, and take and return only data."""
    name = f"{function.__module__}:{function.__name__}"
    if _one_shot.get() and not warm.serving and (answer := warm.run(warm.COMMANDS, name, [packed(arguments)])):
        with suppress(pickle.UnpicklingError):
            return cast(Value, unpacked(answer))
    return function(*arguments)


def packed(data: object) -> str:
    return base64.b64encode(pickle.dumps(data)).decode()


def unpacked(text: str) -> Any:
    return _DataOnly(io.BytesIO(base64.b64decode(text))).load()


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules.get(module), name, None) if module.startswith("tess.") else None
        if isinstance(found, type) and (is_dataclass(found) or issubclass(found, Enum | tuple)):
            return found
        raise pickle.UnpicklingError("only tess's own kinds of data cross the socket")
