"""The doorway to the user's Chromium or Chrome, which Playwright drives."""

import importlib.util
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ...base import files, paths, settings
from ...base.errors import TessError
from ...base.text import shorten

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Playwright

START_SECONDS = 45
_PROGRAMS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser")
_APPS = ("Google Chrome", "Chromium")
# Without this, a link such as mailto: starts another program of the user's.
_PREFERENCES = {
    "policy": {
        "url_blocklist": ["*"],
        "url_allowlist": [f"{scheme}://*" for scheme in ("http", "https", "about", "blob", "data")],
    },
    "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
}


def require_playwright() -> None:
    if not importlib.util.find_spec("playwright"):
        install = f"uv pip install --python {shlex.quote(sys.executable)}"
        install = f"{shlex.quote(sys.executable)} -m pip install" if importlib.util.find_spec("pip") else install
        raise TessError(f"a browser for agents needs Playwright; install it with: {install} playwright")


def find() -> str:
    """Its program. Raises if that or Playwright is missing."""
    require_playwright()
    if chosen := settings.get("CHROMIUM"):
        if found := shutil.which(paths.expanded(chosen)):
            return str(found)
        raise TessError(f"TESS_CHROMIUM is {chosen}, which is no program; name that of Chromium or Chrome")
    apps = [f"{top}/Applications/{app}.app/Contents/MacOS/{app}" for top in ("", Path.home()) for app in _APPS]
    if found := next(filter(None, map(shutil.which, [*_PROGRAMS, *apps])), None):
        return found
    raise TessError("a browser for agents needs Chromium or Chrome; install one, or name it in TESS_CHROMIUM")


@asynccontextmanager
async def launch(folder: Path, proxy_port: int) -> AsyncIterator["BrowserContext"]:
    """With no window, a new profile in `folder`, and no way to the network but a SOCKS proxy on this machine."""
    program = find()
    from playwright.async_api import Error

    is_snap = "chromium" in os.path.basename(program) and _of_snap().is_dir()
    home = _of_snap() if is_snap else files.private(folder)
    with tempfile.TemporaryDirectory(prefix=_prefix(folder), dir=home, ignore_cleanup_errors=True) as profile:
        files.write_text(Path(profile, "Default/Preferences"), json.dumps(_PREFERENCES))
        async with _driver() as playwright:
            try:
                context = await playwright.chromium.launch_persistent_context(
                    profile,
                    executable_path=program,
                    args=[
                        f"--proxy-server=socks5://127.0.0.1:{proxy_port}",
                        "--proxy-bypass-list=<-loopback>",
                        "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                        "--disable-quic",
                    ],
                    # It keeps a socket in TMPDIR, and a session's can be too long a path for one.
                    env={name: value for name, value in os.environ.items() if name != "TMPDIR"},
                    chromium_sandbox=os.getuid() != 0,  # it has none for root
                    downloads_path=Path(profile, "downloads"),
                    timeout=START_SECONDS * 1000,
                )
            except Error as error:
                raise TessError(f"{program} did not start: {shorten(error.message, 300)}") from None
            try:
                yield context
            finally:
                await context.close()


def remove_profiles(folder: Path) -> None:
    """Those that a killed browser left."""
    for home in (folder, _of_snap()):
        for profile in home.glob(f"{_prefix(folder)}*"):
            shutil.rmtree(profile, ignore_errors=True)


@asynccontextmanager
async def _driver() -> AsyncIterator["Playwright"]:
    from playwright.async_api import async_playwright

    try:
        playwright = await async_playwright().start()
    except Exception:  # a bare one, when its Node.js lacks a library, say
        why = f"{shlex.quote(sys.executable)} -m playwright --version"
        raise TessError(f"Playwright did not start; run {why} to see why") from None
    try:
        yield playwright
    finally:
        await playwright.stop()


def _prefix(folder: Path) -> str:
    return f"tess-browser-{folder.name}-"


def _of_snap() -> Path:
    """A snap can open no hidden folder."""
    return Path.home() / "snap/chromium/common"
