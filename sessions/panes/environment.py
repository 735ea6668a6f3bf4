"""The environment that a new agent gets."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from ...base import files, paths
from .. import agents
from ..agents.base import private_home
from ..guards import rules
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
    env = inherited() | {"PWD": record.dir, SESSION_VARIABLE: record.id, LAUNCH_VARIABLE: record.launch.mark}
    if record.guards.deploy_deny:
        env["PATH"] = f"{_stand_ins(record, env['PATH'])}{os.pathsep}{env['PATH']}"
    return env


def _stand_ins(record: Record, path: str) -> Path:
    """A script in front of each deploy program. It catches what no hook sees, such as a deploy inside a script."""
    folder = record.folder / "bin"
    shutil.rmtree(folder, ignore_errors=True)
    refusals: dict[str, str] = {}
    for command in record.guards.deploy_deny.splitlines():
        program, *words = command.split()
        pattern = "*".join(["", *(shlex.quote(f"<{word}>") for word in words), ""])
        refusal = f"{pattern}) echo {shlex.quote(rules.deploy_refusal(command))} >&2; exit 126;;\n"
        refusals[program] = refusals.get(program, "") + refusal
    for program, cases in refusals.items():
        if "/" not in program and (real := shutil.which(program, path=path)):
            script = f'#!/bin/sh\ncase $(printf \'<%s>\' "$@") in\n{cases}esac\nexec {shlex.quote(real)} "$@"\n'
            files.write_text(folder / program, script, 0o700)
    return folder
