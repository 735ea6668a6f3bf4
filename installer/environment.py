"""`python3 environment.py FOLDER` makes FOLDER a virtual environment whose Python has wheels of all that tess needs.

One that fits already is left alone. If this machine has no such Python, uv fetches one into `python` beside FOLDER.
This file itself runs on whatever the system has, from Python 3.7 on, and needs neither root nor pip.
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

OLDEST, FETCHED = 11, 13  # of Python 3
OLDEST_MACOS = 13
UV = "uv==0.14.0"
PIP_WHEEL = "pip-24.0-py3-none-any.whl"  # the last that runs on Python 3.7
PIP_SHA256 = "ba0d021a166865d2265246961bec0152ff124de910c5cc39f1156ce3fa7c69dc"
# A Python that was built by hand may lack any of these modules.
_PROBE = """
import ctypes, platform, sqlite3, ssl, sys, sysconfig, venv, zlib
assert sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE words USING fts5(text)")
print(sys.version_info[1], platform.machine())
"""


def versions(machine, macos=0):
    """The Python 3 versions that have all the wheels. onnxruntime left Intel Macs and macOS 13 before 3.14."""
    left_behind = macos and (machine == "x86_64" or macos < 14)
    return range(OLDEST, 14 if left_behind else 15)


def this_machine():
    """Its processor, which a Python under Rosetta would misreport, and its macOS version or 0."""
    if sys.platform != "darwin":
        return platform.machine(), 0
    apple = output("/usr/sbin/sysctl", "-n", "hw.optional.arm64") == "1"
    version = output("/usr/bin/env", "SYSTEM_VERSION_COMPAT=0", "/usr/bin/sw_vers", "-productVersion")
    return "arm64" if apple else "x86_64", int(version.split(".")[0])


def output(*command):
    """What a program printed; nothing if it failed."""
    try:
        return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout.decode().strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def run(*command, **variables):
    subprocess.run(command, stdout=sys.stderr, env=dict(os.environ, **variables), check=True, timeout=1800)


def candidates(fetched):
    names = ["python3", *(f"python3.{minor}" for minor in (13, 12, 11, 14))]
    yield from filter(Path.exists, (Path(folder, name) for name in names for folder in os.get_exec_path()))
    yield from sorted(fetched.glob("*/bin/python3"), reverse=True)
    yield from sorted(Path.home().glob(".pyenv/versions/3.*/bin/python3"), reverse=True)


def make(python, folder):
    """Debian's Python cannot put pip into an environment until root has installed python3-venv."""
    if output(python, "-I", "-c", "import ensurepip; print(1)"):
        run(python, "-I", "-m", "venv", "--clear", folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, PIP_WHEEL)
        wheel.write_bytes(download_pip())
        run(python, "-I", "-m", "venv", "--clear", "--without-pip", folder)
        run(folder / "bin/python", "-I", wheel / "pip", "install", "--quiet", "--ignore-installed", "pip")


def download_pip():
    index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    link = re.search(f'href="([^"#]*{re.escape(PIP_WHEEL)})', urlopen(index, timeout=60).read().decode())
    wheel = urlopen(urljoin(index, link[1]), timeout=60).read() if link else b""
    if hashlib.sha256(wheel).hexdigest() != PIP_SHA256:
        raise OSError(f"the package index has no true {PIP_WHEEL}")
    return wheel


def fetch(folder, machine, macos):
    sys.stderr.write(f"No Python here has wheels of all that tess needs; fetching 3.{FETCHED} into {folder}\n")
    wanted = f"cpython-3.{FETCHED}" + (f"-macos-{machine.replace('arm64', 'aarch64')}-none" if macos else "")
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.executable, Path(scratch))
        run(f"{scratch}/bin/python", "-m", "pip", "install", "--quiet", "--ignore-requires-python", UV)
        run(f"{scratch}/bin/uv", "python", "install", "--no-bin", wanted, UV_PYTHON_INSTALL_DIR=str(folder))


def main(folder):
    os.environ["PIP_DISABLE_PIP_VERSION_CHECK"] = "1"
    machine, macos = this_machine()
    if 0 < macos < OLDEST_MACOS:
        sys.exit(f"tess needs macOS {OLDEST_MACOS} or later, and this is {macos}")
    fitting, fetched = versions(machine, macos), folder.parent / "python"

    def fits(python):
        return output(python, "-I", "-c", _PROBE) in [f"{minor} {machine}" for minor in fitting]

    if fits(folder / "bin/python") and output(folder / "bin/python", "-m", "pip", "--version"):
        return
    others = [python for python in candidates(fetched) if python.parent != folder / "bin"]
    try:
        python = next(filter(fits, others), None)
        if not python:
            fetch(fetched, machine, macos)
            python = next(filter(fits, fetched.glob("*/bin/python3")))
        make(python, folder)
    except (OSError, subprocess.SubprocessError, StopIteration) as error:
        cause = f" ({error})" if isinstance(error, OSError) else ""
        step = f"install Python 3.{fitting[0]} to 3.{fitting[-1]} with its venv module"
        sys.exit(f"tess could not get a Python to run in{cause}; check the network, or {step}, and run this again")


if __name__ == "__main__":
    main(Path(os.path.abspath(sys.argv[1])))
