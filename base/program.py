"""How tess starts itself from a hook, a pane or a background job."""

import sys


def module_command(module: str = "tess.shell") -> list[str]:
    """Isolated, so that neither the folder it runs in nor PYTHONPATH can shadow a module."""
    return [sys.executable, "-I", "-m", module]
