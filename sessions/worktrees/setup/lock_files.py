"""A project's install commands, found from its lock files."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ....base import settings
from ...system.git.command import attempt, fields


class Manager(NamedTuple):
    language: str
    """Of several lock files of one language in a folder, only one counts."""
    lock: str
    command: str
    """It installs what the lock file says, and leaves that file alone."""
    packages: str = ""
    """The folder that it fills, if that is in the project."""


class Step(NamedTuple):
    folder: str
    """From the top of the checkout, which is `.`."""
    command: str
    lock: str = ""
    packages: str = ""

    def __str__(self) -> str:
        return self.command if self.folder == "." else f"{self.command} in {self.folder}"

    def is_done_in(self, checkout: Path) -> bool:
        return bool(self.packages) and os.path.isdir(checkout / self.folder / self.packages)


MANAGERS = (
    Manager("node", "pnpm-lock.yaml", "pnpm install --frozen-lockfile", "node_modules"),
    Manager("node", "bun.lock", "bun install --frozen-lockfile", "node_modules"),
    Manager("node", "bun.lockb", "bun install --frozen-lockfile", "node_modules"),
    Manager("node", "yarn.lock", "yarn install --frozen-lockfile", "node_modules"),
    Manager("node", "npm-shrinkwrap.json", "npm ci", "node_modules"),
    Manager("node", "package-lock.json", "npm ci", "node_modules"),
    Manager("node", "deno.lock", "deno install --frozen", "node_modules"),
    Manager("python", "uv.lock", "uv sync --frozen", ".venv"),
    Manager("python", "poetry.lock", "poetry install --no-interaction", ".venv"),
    Manager("python", "pdm.lock", "pdm sync", ".venv"),
    Manager("python", "Pipfile.lock", "pipenv sync --dev", ".venv"),
    Manager("conda", "pixi.lock", "pixi install --frozen", ".pixi"),
    Manager("rust", "Cargo.lock", "cargo fetch --locked"),
    Manager("go", "go.sum", "go mod download"),
    Manager("ruby", "Gemfile.lock", "BUNDLE_FROZEN=true bundle install", "vendor/bundle"),
    Manager("php", "composer.lock", "composer install --no-interaction", "vendor"),
    Manager("elixir", "mix.lock", "mix deps.get", "deps"),
    Manager("dart", "pubspec.lock", "dart pub get --enforce-lockfile", ".dart_tool"),
    Manager("swift", "Package.resolved", "swift package resolve"),
    Manager("cocoa", "Podfile.lock", "pod install --deployment", "Pods"),
    Manager("dotnet", "packages.lock.json", "dotnet restore --locked-mode"),
)
_LOCKS = {manager.lock for manager in MANAGERS}
_NO_PROJECTS = re.compile(
    r"(docs?|examples?|samples?|templates?|tests?|fixtures|testdata|fuzz|vendor|third.party|\..*)"
)


def steps(checkout: Path, main: Path, start: str = ".") -> list[Step]:
    """What installs a checkout's dependencies. TESS_INSTALL_CMD replaces it all, and `off` is nothing.

    Lock files also lie in examples and fixtures. One counts at the top, on the way to the folder `start`, wherever
    the main checkout has it installed and, if the top has none, one folder down.
    """
    if own := settings.get("INSTALL_CMD"):
        return [] if own.lower() == "off" else [Step(".", own)]
    tracked = fields(attempt(checkout, "ls-files", "-z").out)
    locks = [PurePosixPath(path) for path in tracked if path.rpartition("/")[2] in _LOCKS]
    folders = sorted({lock.parent for lock in locks}, key=lambda folder: folder.parts)
    found = []
    for folder in folders:
        part = len(folder.parts) == 1 and bool(folders[0].parts) and not _NO_PROJECTS.fullmatch(folder.name)
        wanted = part or PurePosixPath(start).is_relative_to(folder)
        here = _steps_in(checkout, str(folder), [lock.name for lock in locks if lock.parent == folder])
        found += [step for step in here if wanted or step.is_done_in(main)]
    return found


def program(step: Step) -> str:
    return next((word for word in step.command.split() if "=" not in word), "")


def _steps_in(checkout: Path, folder: str, names: Collection[str]) -> list[Step]:
    place = checkout / folder
    declared = re.search(r'"packageManager"\s*:\s*"(\w+)', _text(place / "package.json"))
    chosen: dict[str, Manager] = {}
    for manager in MANAGERS:
        preferred = manager.language not in chosen or (declared and manager.command.startswith(f"{declared[1]} "))
        if preferred and manager.lock in names and os.path.isfile(place / manager.lock):
            chosen[manager.language] = manager
    return [Step(folder, _command(place, manager), manager.lock, manager.packages) for manager in chosen.values()]


def _command(place: Path, manager: Manager) -> str:
    if manager.lock == "yarn.lock" and "__metadata:" in _text(place / manager.lock):
        return "yarn install --immutable"
    if manager.lock == "pubspec.lock" and "sdk: flutter" in _text(place / "pubspec.yaml"):
        return manager.command.replace("dart", "flutter")
    return manager.command


def _text(file: Path) -> str:
    return file.read_text("latin-1") if os.path.isfile(file) else ""
