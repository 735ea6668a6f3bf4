"""Which GitHub repository a git remote is, if any."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....base import program
from ....base.errors import TessError
from ..git.command import attempt
from . import command

GITHUB = "github.com"
_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^@/]+@)?(?P<host>\w[\w.-]*)(?(scheme)(?::\d+)?/|:/?)"
    r"(?P<owner>\w[\w.-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
)


class Repository(NamedTuple):
    host: str
    owner: str
    name: str

    def __str__(self) -> str:
        """As gh's --repo takes it."""
        return "/".join(self)

    @property
    def slug(self) -> str:
        return f"{self.owner}/{self.name}"

    def is_same(self, other: "Repository") -> bool:
        return str(self).lower() == str(other).lower()


def named(text: str) -> Repository:
    """From `OWNER/NAME`, `HOST/OWNER/NAME` or a URL."""
    if found := _URL.fullmatch(text):
        return Repository(found["host"].lower(), found["owner"], found["name"])
    parts = text.split("/")
    if len(parts) not in (2, 3) or not all(parts):
        raise TessError(f'"{text}" names no repository; give GH_REPO as OWNER/NAME')
    return Repository(*[os.environ.get("GH_HOST") or GITHUB, *parts][-3:])


def of_base(checkout: Path, remote: str) -> Repository | None:
    """Where pull requests go: GH_REPO, or else the base's remote."""
    return named(given) if (given := os.environ.get("GH_REPO")) else of_remote(checkout, remote)


def of_remote(checkout: Path, remote: str, push: bool = False) -> Repository | None:
    """`remote` is a name or a URL. One that `insteadOf` rewrites counts in either spelling."""
    rewritten = attempt(checkout, "remote", "get-url", *["--push"] * push, "--", remote).out
    for url in dict.fromkeys((rewritten, url_of(checkout, remote))):
        if (found := _URL.fullmatch(url)) and (host := _github_host(found["host"].lower(), found["scheme"] or "ssh")):
            return Repository(host, found["owner"], found["name"])
    return None


def url_of(checkout: Path, remote: str) -> str:
    return attempt(checkout, "config", f"remote.{remote}.url").out or remote


def _github_host(host: str, scheme: str) -> str:
    known = (GITHUB, os.environ.get("GH_HOST", "").lower())
    if host not in known and "ssh" in scheme:
        with suppress(TessError):  # an alias in ~/.ssh/config, as people with two accounts have
            alias = re.search(r"^hostname (\S+)", program.call("ssh", "-G", host), re.MULTILINE)
            host = alias[1] if alias else host
    if host.endswith(f".{GITHUB}"):
        return GITHUB
    if host in known or host.endswith(".ghe.com"):
        return host
    with suppress(TessError):
        if command.attempt("config", "get", "user", f"--host={host}").stdout.strip():
            return host  # an Enterprise Server that gh is signed in to
    return ""
