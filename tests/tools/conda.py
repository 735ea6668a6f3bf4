"""`conda.py FOLDER PACKAGE...` installs programs from conda-forge, with no conda on the machine."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

import rattler


async def install(folder, packages):
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        gateway, system = rattler.Gateway(Path(cache, "index")), rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, gateway, virtual_packages=system)
        await rattler.install(records, folder, Path(cache, "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
