"""A process's environment and arguments. Both are empty where the system does not show them.

macOS hides the environment of its own programs, such as zsh and sleep, and psutil there can raise SystemError.
"""

import os
import sys
from contextlib import suppress
from itertools import dropwhile, takewhile
from operator import not_

import psutil

_CTL_KERN, _KERN_PROCARGS2, _ARG_MAX = 1, 49, 1 << 20


def environment(process: psutil.Process) -> dict[str, str]:
    """As it was started."""
    with suppress(psutil.Error, OSError, SystemError):
        if found := process.environ():
            return found
    return parse_start_block(_start_block(process.pid)) if sys.platform == "darwin" else {}


def arguments(process: psutil.Process) -> list[str]:
    with suppress(psutil.Error, OSError, SystemError):
        return process.cmdline()
    return []


def parse_start_block(block: bytes) -> dict[str, str]:
    """The environment in macOS's block: a count, the program's file, that many arguments, and then the variables.

    A program that sets its title, as Node's do, fills the rest of its arguments with zeros. psutil stops at those.
    """
    count, strings = int.from_bytes(block[:4], sys.byteorder), os.fsdecode(block[4:]).split("\0")
    after_arguments = list(dropwhile(not_, strings[1:]))[count:]
    pairs = (text.partition("=") for text in takewhile(bool, dropwhile(not_, after_arguments)))
    return {name: value for name, equals, value in pairs if equals}


def _start_block(pid: int) -> bytes:
    import ctypes

    name = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, pid)
    block, size = ctypes.create_string_buffer(_ARG_MAX), ctypes.c_size_t(_ARG_MAX)
    failed = ctypes.CDLL(None).sysctl(name, len(name), block, ctypes.byref(size), None, ctypes.c_size_t(0))
    return b"" if failed else ctypes.string_at(block, size.value)
