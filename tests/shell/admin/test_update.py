import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.shell.admin import update
from tests.support.features import land_on_origin
from tests.support.user import ScriptedUser

INSTALLER = 'git -C "$(dirname "$0")" rev-parse HEAD >~/.local/share/tess/commit\n'


@pytest.fixture
def source(world, monkeypatch):
    """A checkout as the installer leaves it, whose own installer notes the commit."""
    world.write(".local/share/tess/commit", world.commit(world.repo, "install.sh", INSTALLER))
    world.git("push", "-q")
    world.write(".local/share/tess/source", f"{world.repo}\n")
    monkeypatch.setattr(sys, "prefix", str(world.home / ".local/share/tess/venv"))
    return world.repo


def updated(dry_run=False):
    return update.run(ScriptedUser(), dry_run)


def test_an_update_installs_what_is_new_once(world, source):
    assert not updated().due
    land_on_origin(world, "new.py", "")
    assert updated(dry_run=True).commits == ("Somebody else's work",)
    assert not (source / "new.py").exists()
    assert updated().due and (source / "new.py").exists()
    assert not updated().due


@pytest.mark.parametrize("kind", ["edited", "committed", "untracked", "ignored"])
def test_local_changes_are_never_overwritten(world, source, kind):
    name = "README.md" if kind in ("edited", "committed") else "new.py"
    land_on_origin(world, name, "theirs")
    world.git("config", "merge.autoStash", "true")
    world.write(source / ".git/info/exclude", name * (kind == "ignored"))
    world.commit(source, name, "mine") if kind == "committed" else world.write(source / name, "mine")
    head = world.git("rev-parse", "HEAD")
    with pytest.raises(TessError):
        updated()
    assert ((source / name).read_text(), world.git("rev-parse", "HEAD")) == ("mine", head)


def test_an_install_that_failed_is_tried_again(world, source):
    land_on_origin(world, "install.sh", f"test -e ~/online || exit 1\n{INSTALLER}")
    with pytest.raises(TessError, match="did not install"):
        updated()
    world.write("online", "")
    assert updated().due and not updated().due


def test_an_install_from_a_git_url_follows_that_url(world, monkeypatch):
    project = '[project]\nname = "tess-shell"\nversion = "1"\n[tool.setuptools]\npy-modules = ["edition"]\n'
    world.commit(world.repo, "pyproject.toml", project), world.commit(world.repo, "edition.py", "old")
    venv.create(world.home / "env", symlinks=True)
    [site] = (world.home / "env").glob("lib/*/site-packages")
    for tool in ("pip", "setuptools*", "*distutils*"):  # lent one by one, so that this pip sees no other tess
        for part in Path(sysconfig.get_path("purelib")).glob(tool):
            (site / part.name).symlink_to(part)
    install = (str(world.home / "env/bin/python"), *update._PIP[1:], "--no-index", "--no-build-isolation")
    world.run(*install, f"git+file://{world.repo}")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(update, "_PIP", install)
    assert not updated().due
    world.commit(world.repo, "edition.py", "new")
    assert updated().due
    assert (site / "edition.py").read_text() == "new"
