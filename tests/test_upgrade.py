"""What a user left running and stored with the first release works when this checkout is installed over it."""

import json
import shutil
import sysconfig
import tomllib
import venv
from pathlib import Path

from tests.support import repositories
from tests.support.agents import await_reply, requests, spawn, times_heard
from tests.support.mcp_client import connect
from tests.support.world import until

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "3254185"


def install(world, source):
    """Copy the packages where pip would, and remove the old ones as pip does. Libraries are the tests' own."""
    home = world.home / "venv"
    if not home.exists():
        venv.create(home, symlinks=True)
        world.env["PATH"] = f"{home}/bin:{world.env['PATH']}"
    [packages] = home.glob("lib/*/site-packages")
    world.write(packages / "libraries.pth", sysconfig.get_path("purelib"))
    settings = tomllib.loads((source / "pyproject.toml").read_text())
    for name, folder in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(source / folder, world.home / "staged" / name.removeprefix("tess."))
    if (packages / "tess").exists():
        (packages / "tess").rename(world.home / "replaced")
    (world.home / "staged").rename(packages / "tess")
    module, function = settings["project"]["scripts"]["tess"].split(":")
    script = f"#!{home}/bin/python\nfrom {module} import {function}\nraise SystemExit({function}())\n"
    world.write(home / "bin/tess", script, 0o755)
    found = world.run("python", "-I", "-c", "import tess.sessions.hook as hook; print(hook.__file__)").stdout.strip()
    assert Path(found).is_relative_to(packages)
    assert (packages / "tess/sessions/agents/opencode.js").exists()  # a running OpenCode knows this path
    assert Path(found).read_bytes() == (source / "sessions/hook.py").read_bytes()


def released_source(world):
    source, archive = world.home / "released", world.home / "released.tar"
    source.mkdir()
    world.git("-c", "safe.directory=*", "archive", "--output", archive, RELEASE, cwd=ROOT)
    world.run("tar", "-xf", archive, "-C", source)
    return source


def start_work(world, name):
    """A session with a commit, a staged file and an untracked one. Returns its folder."""
    folder = Path(world.json("terminal", name)[0]["dir"])
    world.commit(folder, "committed", name, f"Start {name}")
    world.write(folder / "staged", name)
    world.write(folder / "untracked", name)
    world.git("add", "staged", cwd=folder)
    return folder


def test_everything_left_by_the_first_release_still_works(world):
    old = released_source(world)
    install(world, old)
    world.use_claude()
    audit = spawn(world, "claude", "audit", "--readonly", "SAY: ready")
    kept, halfway = start_work(world, "kept"), start_work(world, "halfway")
    world.tess("done", "kept", "--yes")
    todo = world.json("todo", "add", "rotate the keys")
    token_file = world.json("mcp", "token", "ci", "--readonly")["token_file"]
    await_reply(world, "audit", "ready")
    world.type(audit["pane"], "/model")  # nothing is typed while a menu is open
    world.await_state("audit", "blocked")
    message = "RUN: touch written ;; RUN: git log --format=%s-seen ;; SAY: audited"
    assert world.json("tell", "audit", message)[0]["outcome"] == "queued"
    world.run("python", "-I", old / "tests/support/killed.py", 3, "done", "halfway", "--yes", code=-9)
    [journal] = {entry.parent for entry in world.home.glob(".local/state/**/journal/*.json")}
    assert not kept.exists()

    install(world, ROOT)

    assert "halfway" in world.tess("recover").stdout
    assert not list(journal.glob("*.json"))
    [row] = world.json("status")
    assert (row["name"], row["state"], row["pane"], row["queued"]) == ("audit", "blocked", audit["pane"], 1)

    world.tmux("send-keys", "-t", audit["pane"], "Escape")
    await_reply(world, "audit", "audited")
    until(lambda: not world.row("audit")["queued"])
    assert times_heard(world, message) == 1
    results = json.dumps(requests(world)[-1]["messages"][-4:])
    assert "read-only" in results
    assert "Start-seen" in results
    assert not Path(audit["dir"], "written").exists()

    for name, folder in (("kept", kept), ("halfway", halfway)):
        world.tess("reopen", name)
        assert world.git("status", "--porcelain", cwd=folder).splitlines() == ["A  staged", "?? untracked"]
        assert world.git("log", "-1", "--format=%s", cwd=folder) == f"Start {name}"
        assert [(folder / file).read_text() for file in ("committed", "staged", "untracked")] == [name] * 3

    assert [(each["id"], each["text"]) for each in world.json("todo")] == [(todo["id"], "rotate the keys")]
    with connect(world, "--token-file", token_file) as client:
        [row] = client.call("spawn", name="review", text="RUN: touch written ;; SAY: reviewed")["result"]
    assert row["owner"] == "ci"
    await_reply(world, "review", "reviewed")
    assert not Path(row["dir"], "written").exists()


def test_work_kept_by_the_first_release_comes_to_outlive_its_repository(world):
    install(world, released_source(world))
    repositories.with_lfs(world)
    folder = start_work(world, "kept")
    world.commit(folder, "new.bin", "only in LFS")
    world.write(folder / "staged", "staged again")
    world.git("add", "staged", cwd=folder)
    world.tess("done", "kept", "--yes")

    install(world, ROOT)

    world.tess("ls")
    until(lambda: [*world.home.glob(".local/state/tess/kept/*.git/*/manifest.json")])
    shutil.rmtree(world.repo)
    world.git("clone", "-q", world.origin, world.repo, cwd=world.home)
    world.tess("reopen", "kept")
    assert world.git("status", "--porcelain", cwd=folder).splitlines() == ["M  staged", "?? untracked"]
    found = [(folder / file).read_text() for file in ("committed", "staged", "new.bin")]
    assert found == ["kept", "staged again", "only in LFS"]
