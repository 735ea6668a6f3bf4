"""OpenCode's hooks and cost."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..base.confinement import Confinement
from ..base.hooks import Hook, Hooks, Tool, Verdict
from ..base.meter import Meter

_READERS = "read grep glob list lsp webfetch websearch codesearch task skill todowrite todoread invalid"
_TOOLS: dict[str, Tool] = {"bash": "shell", "question": "question"}
_TOOLS |= dict.fromkeys(_READERS.split(), "read")


class OpenCodeHooks(Hooks):
    hooked = halts = greets = asks_unannounced = True

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        hook = Hook(**payload)
        server, _, tool = hook.tool_name.partition("_")
        name = f"mcp__{server}__{tool}" if tool else hook.tool_name
        return hook._replace(tool=_TOOLS.get(hook.tool_name, "other"), tool_name=name)

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        return verdict._asdict()


class OpenCodeConfinement(Confinement):
    way = "shell"

    def notes(self) -> Sequence[str]:
        return [f"{os.environ.get('XDG_DATA_HOME') or os.path.expanduser('~/.local/share')}/opencode/plans/*"]


class OpenCodeMeter(Meter):
    priced = True
