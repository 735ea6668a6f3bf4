import socket

import pytest

from tests.support import repositories as repos
from tests.support.features import land_on_origin, new, run
from tests.support.world import until


@pytest.fixture(autouse=True)
def patient(world):
    world.env["TESS_FETCH_SECS"] = "20"  # for a loaded machine


def test_it_starts_from_what_origin_has_now_and_moves_nothing_of_the_users(world):
    local = world.git("rev-parse", "main", cwd=world.repo)
    land_on_origin(world, "theirs.txt", "x")
    world.commit(other := world.home / "colleague", "begun.txt", "x")
    world.git("push", "-q", "origin", "HEAD:begun", "HEAD:unrelated", cwd=other)
    assert (new(world) / "theirs.txt").exists()
    assert (new(world, "begun") / "begun.txt").exists()
    assert (world.git("rev-parse", "main"), world.git("branch", "-r").split()) == (
        local,
        ["origin/begun", "origin/main"],
    )


def test_nothing_is_fetched_for_a_dry_run_or_when_it_is_turned_off(world):
    assert world.repo
    land_on_origin(world, "theirs.txt", "x")
    run(world, "new", "fix", "--dry-run")
    world.env["TESS_FETCH_SECS"] = "0"
    assert not (new(world) / "theirs.txt").exists()


def test_a_remote_that_never_answers_is_given_up_on(world):
    del world.env["TESS_FETCH_SECS"]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        world.git("remote", "set-url", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/a", cwd=world.repo)
        assert "origin did not answer in 1 s" in run(world, "new", "fix").shown


def test_no_password_is_asked_for_even_at_a_terminal(world):
    repos.fake_program(world, "ssh", "echo Passphrase: >/dev/tty && read word </dev/tty; exit 255")
    world.git("remote", "set-url", "origin", "git@example.invalid:app.git", cwd=world.repo)
    pane = world.terminal("env", f"PATH={world.env['PATH']}", "tess", "new", "fix")
    screen = until(lambda: "[exit 0]" in (text := world.screen(pane)) and text)
    assert "cannot reach origin, so this starts from main as it was last fetched" in screen
    assert "Passphrase" not in screen
