"""A script in front of each deploy program on the PATH. It catches a deploy that no hook could read."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from ...base import files, paths
from ..store.records import Record
from .deploys import denied

# It runs the next program of its name, so that a version manager or an rc file still chooses which.
_STAND_IN = """\
#!/bin/sh
case $(printf '<%s>' "$@") in
{cases}esac
IFS=:; set -f
for folder in $PATH; do
  case $folder in {state}/*) continue;; esac
  [ -f "$folder"/{name} ] && [ -x "$folder"/{name} ] && exec "$folder"/{name} "$@"
done
echo {name}: not found >&2; exit 127
"""
# Bash and zsh read this before each command and script, and so after an rc file or a package manager changed the PATH.
_IN_FRONT_AGAIN = """\
for tess_name in {names}; do
  case $(command -v "$tess_name") in ""|{state}/*) ;; *) PATH={folder}/$tess_name.d:$PATH;; esac
done
unset tess_name
"""
# An interactive or a login zsh has more files to read, so it is left with the user's own folder.
_ZSHENV = """\
ZDOTDIR={theirs}
[ ! -f "$ZDOTDIR/.zshenv" ] || . "$ZDOTDIR/.zshenv"
[[ -o interactive || -o login ]] || ZDOTDIR={folder}
"""


def environment(record: Record, env: Mapping[str, str]) -> dict[str, str]:
    """Write the stand-ins, and return the variables that put them first."""
    folder, state = record.folder / "bin", shlex.quote(str(paths.state_dir()))
    shutil.rmtree(folder, ignore_errors=True)
    refusals = _refusals(record)
    if not refusals:
        return {}
    for name, cases in refusals.items():
        script = _STAND_IN.format(cases=cases, state=state, name=shlex.quote(name))
        # One that is not installed stays off the PATH, or it would seem to be.
        for place in (folder / f"{name}.d", *([folder] if shutil.which(name, path=env["PATH"]) else [])):
            (files.private(place) / name).write_text(script)
            (place / name).chmod(0o700)
    again = _IN_FRONT_AGAIN.format(names=shlex.join(refusals), state=state, folder=shlex.quote(str(folder)))
    theirs = f". {shlex.quote(env['BASH_ENV'])}\n" if Path(env.get("BASH_ENV", "")).is_file() else ""
    (folder / "bash-env").write_text(theirs + again)
    zsh = _ZSHENV.format(theirs=shlex.quote(env.get("ZDOTDIR") or str(Path.home())), folder=shlex.quote(str(folder)))
    (folder / ".zshenv").write_text(zsh + again)
    # Without a SHLVL, a bash that an agent starts takes itself for a remote shell, and reads .bashrc instead.
    files_first = {"BASH_ENV": str(folder / "bash-env"), "ZDOTDIR": str(folder), "SHLVL": "1"}
    return {"PATH": f"{folder}{os.pathsep}{env['PATH']}", **files_first}


def _refusals(record: Record) -> dict[str, str]:
    """The arms of a `case`, for each program."""
    found: dict[str, str] = {}
    for command in record.guards.deploy_deny.splitlines():
        program, *words = command.split()
        pattern = "*".join(["", *(shlex.quote(f"<{word}>") for word in words), ""])
        if "/" not in program:
            refusal = f"{pattern}) echo {shlex.quote(denied.refusal(command))} >&2; exit 126;;\n"
            found[program] = found.get(program, "") + refusal
    return found
