import asyncio
import shutil

import pytest

from tess.base.errors import TessError
from tess.sessions.system import chromium


def test_a_playwright_that_cannot_run_is_one_sentence(world, monkeypatch):
    async def start():
        async with chromium.launch(world.home / "session", 0):
            pass

    for program in ("PLAYWRIGHT_NODEJS_PATH", "TESS_CHROMIUM"):
        monkeypatch.setenv(program, shutil.which("false"))
    with pytest.raises(TessError, match="Playwright did not start"):
        asyncio.run(start())
