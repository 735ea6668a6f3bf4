"""Starting programs: tess itself, and small tools."""

import sys
from collections.abc import Mapping

from .errors import TessError
from .text import shorten


def module_command(module: str = "tess.shell") -> list[str]:
    """Isolated, so that neither the folder it runs in nor PYTHONPATH can shadow a module."""
    return [sys.executable, "-I", "-m", module]


def detach(module: str, *arguments: str, env: Mapping[str, str] | None = None) -> None:
    """Start a module that outlives this process. The shell between leaves at once, so that no zombie is gathered."""
    import subprocess

    command, quiet = ["sh", "-c", '"$@" &', "sh", *module_command(module), *arguments], subprocess.DEVNULL
    subprocess.run(command, cwd="/", env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def call(*command: str, seconds: float = 20) -> str:
    """What a program printed. Raises TessError when it is missing, hangs or fails."""
    import subprocess

    from . import timeouts

    try:
        done = timeouts.run(command, seconds)
    except FileNotFoundError:
        raise TessError(f"{command[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise TessError(f"{command[0]} did not answer within {seconds:g} s") from None
    if done.returncode:
        raise TessError(f"{command[0]} failed: {shorten(done.stderr, 200)}")
    return done.stdout
