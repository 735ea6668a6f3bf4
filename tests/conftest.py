import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.support import platforms
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
tempfile.gettempdir()  # remembered from here on, so that no later test inherits a world's TMPDIR


def pytest_collection_modifyitems(items):
    left_out = platforms.linux_only() if platforms.ON_MAC else ()
    for item in items:
        if item.nodeid.startswith(left_out):
            item.add_marker(pytest.mark.skip(reason="it needs Linux"))


@pytest.fixture(autouse=True)
def world(request, monkeypatch):
    """Every test gets a throwaway machine, and its own process lives there too."""
    with World() as world:
        outside = dict(os.environ)
        if request.node.get_closest_marker("online"):
            world.env = outside | world.env
        for name in outside.keys() - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        for name, value in world.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(world.home)
        yield world
