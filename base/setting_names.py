"""Settings that tess does not know, which are most likely misspelt."""

import os
import re
from pathlib import Path

from . import settings
from .text import nearest

_IN_SOURCE = rf'{settings.PREFIX}([A-Z_]+)|(?:settings\.\w+|_configured)\(\s*"([A-Z_]+)"'
_FAMILIES = ("TESS_PORT_", "TESS_TEST_TOOLS")  # one for each repository; the test suite's


def known() -> set[str]:
    """Read from tess's own source, so that a new setting needs no line here."""
    import importlib.util

    found = set()
    for package in ("shell", "intents", "sessions", "personal", "models", "base"):
        spec = importlib.util.find_spec(f"tess.{package}")
        for file in Path(spec.origin).parent.rglob("*.py") if spec and spec.origin else ():
            found |= {settings.PREFIX + "".join(groups) for groups in re.findall(_IN_SOURCE, file.read_text("utf-8"))}
    return found


def problems() -> list[str]:
    """A name that the user's config, commands or hooks make use of is the user's own."""
    names, folder = known(), settings.config_dir()
    scripts = filter(Path.is_file, (folder / "config", *folder.glob("commands/*"), *folder.glob("hooks/*")))
    text = "".join(file.read_text("utf-8", "replace") for file in scripts)
    found = []
    for name in dict.fromkeys([*settings.assignments(folder / "config"), *os.environ]):
        if name in names or name.startswith(_FAMILIES) or re.search(rf"""(?i)[${{"']{re.escape(name)}\b""", text):
            continue
        has_prefix = name.upper().startswith(settings.PREFIX)
        if has_prefix or name not in os.environ:
            rest = name.upper().removeprefix(settings.PREFIX)
            meant = nearest(rest, [each.removeprefix(settings.PREFIX) for each in names])
            hint = f" (did you mean {settings.PREFIX}{meant}?)" if meant else ""
            found += [f"{name} is no setting of tess{hint}"] if has_prefix or meant else []
    return found
