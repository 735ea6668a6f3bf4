"""Where a session with --auto may write. A read-only one gets the same places, as copies that are thrown away."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ....base import paths, settings
from ...store.records import Record
from ...system.git import layout
from ...system.git.layout import Checkout
from .plan import Access

# What each tool fills in the home folder. Its first folder is made if the tool is installed, as it could not be inside.
_CACHES = {
    "sh": ".cache Library/Caches .gnupg",
    "npm": ".npm .node-gyp",
    "pnpm": ".local/share/pnpm/store Library/pnpm/store .local/state/pnpm",
    "yarn": ".yarn",
    "bun": ".bun/install/cache",
    "uv": ".local/share/uv/python",
    "pipenv": ".local/share/virtualenvs",
    "hatch": ".local/share/hatch/env",
    "conda": ".conda/pkgs",
    "mise": ".local/state/mise",
    "docker": ".docker/buildx",
    "cargo": ".cargo .rustup",
    "go": "go/pkg .config/go/telemetry",
    "mvn": ".m2",
    "java": ".gradle .m2 .ivy2 .sbt .android .konan",
    "bundle": ".bundle/cache .gem .local/share/gem",
    "composer": ".composer/cache",
    "dotnet": ".nuget .dotnet .local/share/NuGet",
    "mix": ".hex .mix",
    "dart": ".pub-cache .dart-tool",
    "stack": ".stack .cabal",
    "ccache": ".ccache",
    "xcodebuild": "Library/Developer/Xcode/DerivedData Library/org.swift.swiftpm .swiftpm .cocoapods",
}
_CACHE_VARIABLES = (
    "TMPDIR XDG_CACHE_HOME npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR "
    "UV_CACHE_DIR POETRY_CACHE_DIR CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME GOCACHE GOMODCACHE GRADLE_USER_HOME "
    "CCACHE_DIR SCCACHE_DIR GNUPGHOME"
)
_TEMPORARY = ("/tmp", "/var/tmp", "/private/var/folders")
# Git locks packed-refs beside the rest whenever it drops a ref, as at the end of a rebase. So the folder that worktrees
# share is open, and all in it but these is shut.
_OF_ALL_WORKTREES = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache", "packed-refs", "shallow")


def own_checkouts(record: Record) -> list[Checkout]:
    folder = Path(record.dir)
    if record.feature:
        return layout.worktrees_of(folder)
    return [found] if (found := layout.around(folder)) else []


def others(record: Record, repositories: Iterable[Path] = ()) -> list[str]:
    """The checkouts that are not this session's."""
    own = own_checkouts(record)
    known = [*own, *filter(None, map(layout.at, repositories))]
    tops = [top for one in known for top in (one.project, *(tree.top for tree in layout.linked_checkouts(one.common)))]
    return sorted(set(map(os.path.realpath, [paths.worktree_root(), *tops])) - set(_workplaces(record, own)))


def of(record: Record, checkouts: Iterable[str]) -> list[tuple[str, Access]]:
    """A later line counts for more, and a deeper place for more than the one around it."""
    own, home = own_checkouts(record), Path.home()
    found: dict[str, Access] = {}

    def mark(access: Access, places: Iterable[str | Path]) -> None:
        found.update(dict.fromkeys(map(os.path.realpath, filter(os.path.exists, places)), access))

    mark("open", [*_TEMPORARY, *_caches(home)])
    if not record.guards.readonly:  # gpg-agent, podman and just make their sockets and scripts there
        mark("open", filter(os.path.isabs, [os.environ.get("XDG_RUNTIME_DIR", "")]))
    mark("shut", [home, *checkouts, paths.config_dir(), record.folder])
    mark("open", [*_workplaces(record, own), *_asked_for(), *(checkout.common for checkout in own)])
    for checkout in own if not record.guards.readonly else ():
        mark("shut", _not_its_own(checkout))
        mark("open", [checkout.git_dir, *_bare_remotes(checkout)])
    tmux = Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}")
    mark("hidden", [paths.state_dir(), paths.cache_dir(), tmux])
    return sorted(found.items())


def _workplaces(record: Record, own: list[Checkout]) -> list[str]:
    """A home folder that is itself a repository does not become the workplace of every folder in it."""
    tops = [one.top for one in own if one.top != Path.home()]
    return [os.path.realpath(path) for path in (Path(record.dir), *tops)]


def _asked_for() -> list[Path]:
    return [paths.expanded(part.strip()) for part in settings.get("AUTO_WRITABLE").split(os.pathsep) if part.strip()]


def _caches(home: Path) -> Iterator[str | Path]:
    for tool, folders in _CACHES.items():
        if shutil.which(tool):
            with suppress(OSError):
                (home / folders.split()[0]).mkdir(parents=True, exist_ok=True)
        yield from (home / folder for folder in folders.split())
    yield from filter(os.path.isabs, (os.environ.get(name, "") for name in _CACHE_VARIABLES.split()))


def _bare_remotes(checkout: Checkout) -> list[Path]:
    """Those on this machine, which take a push as a server would."""
    config = os.fsdecode((checkout.common / "config").read_bytes())
    found = (layout.at(Path(url)) for url in re.findall(r"(?mi)^\s*(?:push)?url *= *(?:file://)?(/.*)", config))
    return [one.top for one in found if one and one.project == one.common and not layout.linked_checkouts(one.top)]


def _not_its_own(checkout: Checkout) -> Iterator[Path]:
    """The repository's settings and hooks, and the index, the HEAD and the branch of every other checkout."""
    common = checkout.common
    if checkout.linked:
        passing = (".lock", ".new", ".pid")
        yield from (e for e in common.iterdir() if e.name not in _OF_ALL_WORKTREES and not e.name.endswith(passing))
        yield from (common / "logs/HEAD", checkout.top / ".git", checkout.git_dir / "commondir")
    else:
        yield from (common / name for name in ("config", "hooks", "worktrees"))
    for git_dir in {common, *(tree.git_dir for tree in layout.linked_checkouts(common))} - {checkout.git_dir}:
        with suppress(OSError):
            if (head := os.fsdecode((git_dir / "HEAD").read_bytes()).strip()).startswith("ref: "):
                # Git gives up on moving a branch whose log it cannot add to. The ref's own file comes and goes.
                yield common / "logs" / head.removeprefix("ref: ")
