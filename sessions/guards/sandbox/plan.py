"""What one launch may write, and what holds it to that. The hook and each shell command read this, so it is light."""

import json
import os
from typing import Literal, NamedTuple

# open: it may write there, or seem to if it is read-only. kept: what even a read-only session writes there stays.
Access = Literal["open", "kept", "shut", "hidden"]
INSIDE_VARIABLE = "TESS_SANDBOX"


class Plan(NamedTuple):
    folder: str  # holds the plan, the door and the scripts that lead into the sandbox
    launch: str
    readonly: bool
    places: list[tuple[str, Access]]  # real paths, the shallowest first. All else is shut
    checkouts: list[str]  # those of others
    program: str = ""  # bubblewrap or sandbox-exec; empty where neither works
    overlays: bool = False
    shell: str = ""
    set_up: str = ""  # a pattern for the agent's own scripts, which run outside
    gh: str = ""

    @property
    def scratch(self) -> str:
        return f"{self.folder}/tmp"

    @property
    def door(self) -> str:
        return f"{self.folder}/door"

    @property
    def entrance(self) -> str:
        """A shell that sources this runs its command inside."""
        return f"{self.folder}/enter"

    @property
    def wrapper(self) -> str:
        """Stands for the shell, under its name."""
        return f"{self.folder}/{os.path.basename(self.shell)}"

    def access(self, real: str) -> Access:
        return next((access for place, access in reversed(self.places) if lies_in(real, place)), "shut")


def lies_in(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def load(folder: str) -> Plan | None:
    try:
        with open(f"{folder}/plan.json", "rb") as source:
            return Plan(**json.load(source))
    except FileNotFoundError:
        return None
