"""tess installed as a user would install it, away from the checkout."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("shell", "intents", "sessions", "personal", "models", "base")


@pytest.fixture
def clone(world):
    copy = world.home / "a clone"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    return copy


def test_the_wheel_holds_every_source_file_under_one_import_name(world, clone):
    source = {f"tess/{file.relative_to(clone)}" for name in PACKAGES for file in (clone / name).rglob("*.*")}
    world.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", "dist", clone)
    with zipfile.ZipFile(next((world.home / "dist").iterdir())) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == source


@pytest.mark.online
@pytest.mark.timeout(900)
def test_the_installer_leaves_a_tess_that_works_without_the_clone(world, clone):
    earlier = world.write(".local/bin/tess", "the earlier tess")
    project = (clone / "pyproject.toml").read_text()
    (clone / "pyproject.toml").write_text(project.replace("pywhispercpp>=", "pywhispercpp>=99"))  # there is no wheel
    first = world.run(clone / "install.sh", "--yes", "--minimal", "--", "status", "--json", timeout=800)
    assert json.loads(first.stdout) == []
    assert "tess cannot listen without pywhispercpp; type instead" in first.stderr

    (clone / "pyproject.toml").write_text(project)
    again = world.run(clone / "install.sh", "--minimal", timeout=300)
    assert "say or type" in again.stdout and "cannot listen" not in again.stderr
    assert [kept.read_text() for kept in earlier.parent.glob("tess.before-*")] == ["the earlier tess"]
    assert list((world.home / ".local/share/tess/venv").glob("lib/*/site-packages/tess/shell/__pycache__/cli.*.pyc"))

    shutil.rmtree(clone)
    shadow = world.write("theirs/models/__init__.py", "raise SystemExit('shadowed')").parents[1]
    asked = json.dumps({"text": "is anybody blocked?", "sessions": []})
    plan = world.run(earlier, "parse", stdin=asked, env={"PYTHONPATH": str(shadow)})
    assert json.loads(plan.stdout)["steps"] == [{"verb": "status"}]
