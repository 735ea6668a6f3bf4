"""Whether an installed agent is the version that tess was tested with."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

from ...base import files, paths, timeouts
from .base.agent import Agent

ASK_SECONDS = 10
_VERSION = r"\d+\.\d+\.\d+"


def concern(agent: Agent, *, exactly: bool = False) -> str:
    """Nothing, if all is well. A later patch of the tested version counts only with `exactly`."""
    if not agent.tested or not (found := installed(agent)):
        return ""
    has, tested = ([*map(int, version.split("."))] for version in (found, agent.tested))
    if has < tested:
        return f"{agent.name} {found} is older than the {agent.tested} that tess was tested with; update it"
    if has[:2] > tested[:2] or (exactly and has != tested):
        return f"{agent.name} {found} is newer than the {agent.tested} that tess was tested with"
    return ""


def installed(agent: Agent) -> str:
    """Nothing, if it does not say. Each installed file is asked once, as some take seconds to answer."""
    if not (program := shutil.which(agent.program)):
        return ""
    if version := _of_package(Path(program).resolve(), agent.program):
        return version
    status, file = os.stat(program), paths.state_dir() / "versions" / agent.name
    identity = [os.path.realpath(program), status.st_ctime_ns]
    with suppress(OSError, ValueError):
        *asked, version = json.loads(file.read_bytes())
        if asked == identity:
            return str(version)
    try:
        version = "".join(re.findall(_VERSION, timeouts.run([program, "--version"], ASK_SECONDS).stdout)[:1])
    except (OSError, TimeoutExpired):  # not remembered, since the machine may only be busy
        return ""
    with suppress(OSError):
        files.write_text(paths.private(file.parent) / file.name, json.dumps([*identity, version]), 0o600)
    return version


def _of_package(file: Path, command: str) -> str:
    """The version of the npm package that names this file as its command, if one does."""
    for folder in file.parents if "node_modules" in file.parts else ():
        with suppress(OSError, ValueError, LookupError, TypeError):
            package = json.loads((folder / "package.json").read_bytes())
            if (folder / package["bin"][command]).resolve() == file:
                return "".join(re.findall(_VERSION, package["version"])[:1])
    return ""
