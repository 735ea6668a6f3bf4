"""The environment that a new agent gets."""

import json
import os
import re
from pathlib import Path

from ...base import paths
from .. import agents
from ..agents.base import private_home
from ..reserved import LAUNCH_VARIABLE, SESSION_VARIABLE
from ..store import records
from ..store.records import Record

_OF_THIS_SHELL = ("PWD", "OLDPWD", "SHLVL", "_", "COLUMNS", "LINES", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_OF_A_FEATURE = ("PORT", r"TESS_PORT\w*", "TESS_FEATURE")


def inherited() -> dict[str, str]:
    """This process's environment, without what marks it as part of an agent or a session."""
    markers = agents.markers()
    outer = records.by_id(os.environ.get(SESSION_VARIABLE, ""))
    given = json.loads(outer.options.extras).get("env", {}) if outer else {}
    markers += _OF_A_FEATURE if outer and outer.feature else ()
    unwanted = re.compile(
        "|".join([*markers, *map(re.escape, given), SESSION_VARIABLE, LAUNCH_VARIABLE, *_OF_THIS_SHELL])
    )
    env = {name: value for name, value in private_home.own_environment().items() if not unwanted.fullmatch(name)}
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    return env | {"PATH": os.pathsep.join(f for f in folders if not Path(f).is_relative_to(paths.state_dir()))}


def of(record: Record) -> dict[str, str]:
    return inherited() | {"PWD": record.dir, SESSION_VARIABLE: record.id, LAUNCH_VARIABLE: record.launch.mark}
