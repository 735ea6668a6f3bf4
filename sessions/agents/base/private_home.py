"""Adding hooks to an agent that takes none for one launch, without touching the user's files.

The agent gets a home of its own. Everything in it is a link into the user's, except the few files that tess writes.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from ....base import files

REPLACED_VARIABLE = "TESS_REPLACED"


def own_environment() -> dict[str, str]:
    """This process's environment as the user had it, before tess changed some of it for an agent."""
    env = dict(os.environ)
    env |= json.loads(env.pop(REPLACED_VARIABLE, "{}"))
    return {name: value for name, value in env.items() if value is not None}


def replacing(env: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """An environment with changes that `own_environment` can undo."""
    return {**env, **changes, REPLACED_VARIABLE: json.dumps({name: env.get(name) for name in changes})}


def make(real: Path, mirror: Path, written: Mapping[str, str], kept: str) -> None:
    """`kept` lists what the agent may create and must outlast the mirror. A folder there ends in a slash."""
    import shutil

    for name in kept.split():
        (real / name if name.endswith("/") else (real / name).parent).mkdir(0o700, parents=True, exist_ok=True)
    shutil.rmtree(mirror, ignore_errors=True)
    own = {part for name in written for part in (Path(name), *Path(name).parents)}
    folders = sorted(own - set(map(Path, written)))
    for folder in folders:
        (mirror / folder).mkdir(0o700, parents=True)
    present = {folder / name for folder in folders if (real / folder).is_dir() for name in os.listdir(real / folder)}
    for entry in (present | set(map(Path, kept.split()))) - own:
        (mirror / entry).symlink_to(real / entry)
    for name, text in written.items():
        files.write_text(mirror / name, text, 0o600)
