import shutil
import sqlite3
from contextlib import closing

from tess.sessions import store
from tess.sessions.store import records, repair

OWN = "set -g status-right 'mine #{session_name}'\nset -g mouse on"


def findings(world, *flags, **options):
    return {found["name"]: found for found in world.json("doctor", *flags, **options)}


def test_each_missing_part_has_its_remedy_and_nothing_is_changed(world):
    (world.home / "bin").mkdir()
    (world.home / "bin/tess").symlink_to(shutil.which("tess"))
    world.write(".config/tess/config", "TESS_REPOS=a b\n")
    assert "config line 1" in findings(world, code=1)["config"]["detail"]

    world.write(".config/tess/config", "")
    found = findings(world, env={"PATH": str(world.home / "bin"), "TESS_MODEL_DIR": str(world.home / "none")}, code=1)
    remedies = {"git": "install git", "tmux": "install tmux", "gh": "install gh", "agents": "install one"}
    remedies |= {"models": "tess setup", "ollama": "ollama serve", "whisper": "tess setup", "tmux.conf": "--fix"}
    assert {name: remedy for name, remedy in remedies.items() if remedy in found[name]["detail"]} == remedies
    assert found["microphone"]["state"] == "warning"
    assert not (world.home / ".tmux.conf").exists()


def test_fix_adds_one_working_block_to_tmux_conf_after_a_backup(world):
    conf = world.write(".tmux.conf", OWN)
    assert findings(world, "--fix")["tmux.conf"]["state"] == "fixed"
    assert findings(world, "--fix")["tmux.conf"]["state"] == "ok"
    assert conf.read_bytes().startswith(OWN.encode())
    assert [backup.read_bytes() for backup in world.home.glob(".tmux.conf.before-*")] == [OWN.encode()]

    world.tess("terminal", "scratch", cwd=world.repo)
    world.tmux("source-file", conf)
    assert "listen --toggle" in world.tmux("list-keys", "-T", "root", "F9")
    outer = world.terminal("env", "-u", "TMUX", "tmux", "attach", "-t", "scratch")
    assert world.await_text(outer, "1 idle mine scratch").count("1 idle") == 1


def test_a_damaged_store_is_named_and_fix_saves_its_sessions(world):
    world.tess("terminal", "scratch", cwd=world.repo)
    file = world.home / ".local/state/tess/tess.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'changes'").fetchone()
    with file.open("r+b") as raw:
        raw.seek((page - 1) * 4096)
        raw.write(b"\xff" * 4096)
    assert "tess doctor" in world.tess("status", code=1).stderr
    assert findings(world, code=1)["store"]["state"] == "error"
    assert findings(world, "--fix")["store"]["state"] == "fixed"
    assert world.row("scratch")["state"] == "idle"
    assert list(file.parent.glob("damaged-*.db"))


def test_a_damaged_store_of_the_first_release_keeps_its_sessions(world):
    with closing(sqlite3.connect(world.write(store.file(), ""))) as db:
        for script in sorted(store.MIGRATIONS.glob("00[1-4]_*.sql")):
            db.executescript(script.read_text())
        blanks = ["''" if kind == "TEXT" else "0" for _, _, kind, *_ in db.execute("PRAGMA table_info(sessions)")]
        db.executescript(f"INSERT INTO sessions VALUES ('1', 'old', {', '.join(blanks[2:])}); PRAGMA user_version = 4")
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'changes'").fetchone()
    with store.file().open("r+b") as raw:
        raw.seek((page - 1) * 4096)
        raw.write(b"\xff" * 4096)
    assert repair.rebuild()
    assert [record.name for record in records.open_sessions()] == ["old"]
