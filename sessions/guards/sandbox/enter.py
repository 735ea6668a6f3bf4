"""Stands for an agent's shell, and runs it in the sandbox. It takes the plan's folder, then the shell's arguments."""

import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence

from ...reserved import DOOR_VARIABLE
from . import plan as plans
from . import programs
from .plan import INSIDE_VARIABLE, Plan

# Git's own housekeeping would stumble over what is shut. So does `push -u`, after which a bare push has no upstream.
_GIT_SETTINGS = "'gc.auto=0' 'maintenance.auto=false' 'push.autoSetupRemote=true'"


def inside(
    plan: Plan, arguments: Sequence[str], folder: str, env: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run the shell with these arguments."""
    added = {INSIDE_VARIABLE: plan.launch, DOOR_VARIABLE: plan.door, "SHELL": plan.shell}
    if plan.readonly:
        added |= {"TMPDIR": plan.scratch, "PATH": f"{plan.folder}/bin{os.pathsep}{env.get('PATH', os.defpath)}"}
    settings = f"{env.get('GIT_CONFIG_PARAMETERS', '')} {_GIT_SETTINGS}".strip()
    outer = {name: value for name, value in env.items() if name not in ("TMUX", "TMUX_PANE")}
    argv = [*programs.command(plan, folder), plan.shell, *arguments]
    return argv, outer | added | {"GIT_CONFIG_PARAMETERS": settings}


def main(folder: str, *arguments: str) -> None:
    plan = plans.load(folder)
    if plan is None:
        sys.exit("tess no longer knows this agent's session")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    sets_up = plan.set_up and arguments and re.match(plan.set_up, arguments[-1])
    if sets_up or os.environ.get(INSIDE_VARIABLE) == plan.launch:
        os.execv(plan.shell, [plan.shell, *arguments])
    argv, env = inside(plan, arguments, os.getcwd(), os.environ)
    os.execve(argv[0], argv, env)


if __name__ == "__main__":
    main(*sys.argv[1:])
