"""Starting programs: tess itself, and small tools."""

import sys

from .errors import TessError
from .text import shorten


def module_command(module: str = "tess.shell") -> list[str]:
    """Isolated, so that neither the folder it runs in nor PYTHONPATH can shadow a module."""
    return [sys.executable, "-I", "-m", module]


def hook_command() -> list[str]:
    """`-m` would take half as long again to start."""
    return [sys.executable, "-I", "-c", "from tess.sessions.hook import main; main()"]


def call(*command: str, seconds: float = 20, stdin: str = "") -> str:
    """What a program printed. Raises TessError when it is missing, hangs or fails."""
    import subprocess

    from . import timeouts

    try:
        done = timeouts.run(command, seconds, stdin)
    except FileNotFoundError:
        raise TessError(f"{command[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise TessError(f"{command[0]} did not answer within {seconds:g} s") from None
    if done.returncode:
        raise TessError(f"{command[0]} failed: {shorten(done.stderr, 200)}")
    return done.stdout
