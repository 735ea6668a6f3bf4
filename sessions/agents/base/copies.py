"""A settings file that a session has only a copy of. What is changed in the copy goes back when the session stops."""

import json
from collections.abc import Mapping, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....base import files, paths
from ....base.errors import TessError

_NOTE = "copy.json"


def note(folder: Path, real: Path, copy: Path, fixed: Sequence[str] = ()) -> None:
    """`folder` is the session's. The keys in `fixed` hold what tess added for this session, and never go back."""
    said = {"real": str(real), "copy": str(copy), "given": files.read_text(copy), "fixed": fixed}
    files.write_text(folder / _NOTE, json.dumps(said), 0o600)


def carry_back(folder: Path) -> None:
    """The user's file keeps its comments, and stays as it is if either file cannot be read."""
    with suppress(OSError, ValueError, TypeError, TessError):
        said = json.loads(files.read_text(folder / _NOTE))
        real, text = Path(said["real"]), files.read_text(Path(said["copy"]))
        if text != said["given"]:
            given, left = (_values(real, each, said["fixed"]) for each in (said["given"], text))
            with files.locked(paths.state_dir() / "copies.lock"):
                theirs = _parsed(real, files.read_text(real) if real.exists() else "")
                if _merge(given, left, theirs):
                    files.write_text(real, _written(real, theirs), None if real.exists() else 0o600)
        (folder / _NOTE).unlink()


def _merge(given: Mapping[str, Any], left: Mapping[str, Any], theirs: MutableMapping[str, Any]) -> bool:
    """Whether `theirs` changed. Where both sides changed a value, the user's own stays."""
    changed = False
    for key in {**given, **left}:
        old, new, own = given.get(key), left.get(key), theirs.get(key)
        if new in (old, own):
            continue
        if isinstance(new, Mapping) and isinstance(own, MutableMapping):
            changed |= _merge(old if isinstance(old, Mapping) else {}, new, own)
        elif own == old:
            theirs.pop(key) if new is None else theirs.update({key: new})
            changed = True
    return changed


def _values(file: Path, text: str, without: Sequence[str]) -> dict[str, Any]:
    """As plain data, which takes on the layout of the file that it is put into."""
    import tomllib

    values = dict((tomllib.loads if file.suffix == ".toml" else json.loads)(text))
    return {key: value for key, value in values.items() if key not in without}


def _parsed(file: Path, text: str) -> MutableMapping[str, Any]:
    import tomlkit

    return tomlkit.parse(text) if file.suffix == ".toml" else dict(json.loads(text or "{}"))


def _written(file: Path, settings: Mapping[str, Any]) -> str:
    import tomlkit

    return tomlkit.dumps(settings) if file.suffix == ".toml" else json.dumps(settings, indent=2) + "\n"
