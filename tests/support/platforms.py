"""What the tests do differently on a Mac."""

import os
import sys
from pathlib import Path

import pytest

ON_MAC = sys.platform == "darwin"
_LOOPBACK_ONLY = "LOOPBACK_ONLY" in os.environ
TRUE_UID = int(os.environ.get("TRUE_UID", os.getuid()))  # in tests/sandbox on Linux, everybody seems to be root
LINUX_PROGRAMS = {"dbus-daemon", "espeak-ng", "flite", "git-crypt", "pulseaudio", "setpriv", "unshare"}


def linux_only():
    lines = (Path(__file__).parents[1] / "tools/linux-only.txt").read_text().splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


def require(program):
    if ON_MAC and str(program) in LINUX_PROGRAMS:
        pytest.skip(f"the tests have {program} on Linux alone")


def has_only_loopback():
    return _LOOPBACK_ONLY if ON_MAC else not Path("/proc/net/route").read_text().splitlines()[1:]
