"""Made-up jobs, whose function is `os.system`, so that a key is a line for the shell."""

import os

from tess.base import paths
from tess.sessions.fleet import inbox
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.system import service
from tess.shell.service import log
from tess.shell.service.jobs import Job
from tess.shell.service.scheduler import Scheduler
from tests.support.world import until


def scheduler(*jobs):
    paths.private(service.file(""))
    return Scheduler(jobs)


def test_a_slow_job_holds_up_no_other_and_each_run_has_only_its_own_environment(world):
    jobs = scheduler(Job("slow", "os:system"), Job("quick", "os:system"), Job("mine", "os:system", needs_user=True))
    jobs.wake("slow", "until [ -e go ]; do sleep 0.1; done", world.env | {"WHOSE": "first"})
    jobs.wake("quick", "echo $WHOSE$GIT_DIR >>b", world.env | {"WHOSE": "second", "GIT_DIR": "elsewhere"})
    jobs.wake("quick", "echo $WHOSE >>c", None)
    jobs.wake("mine", "touch d", None)
    until(lambda: jobs.tick() and (world.home / "b").exists() and (world.home / "c").exists())
    world.write("go", "")
    until(lambda: not jobs.tick())
    assert [(world.home / name).read_text() for name in "bc"] == ["second\n", "\n"]
    assert not (world.home / "d").exists() and not jobs.held()


def test_a_run_makes_files_as_the_command_that_woke_it_would(world, monkeypatch):
    jobs, before = scheduler(Job("job", "os:system")), os.umask(0o027)
    monkeypatch.setattr(service, "ask", lambda request: jobs.wake(**{"name": request.pop("job"), **request}) or {})
    service.wake("job", f"echo $(umask) ${service.UMASK} >mask")
    assert os.umask(before) == 0o027
    until(lambda: not jobs.tick())
    assert (world.home / "mask").read_text() == "0027\n"


def test_a_key_without_an_environment_gets_one_although_another_key_has_its_own(world):
    jobs = scheduler(Job("job", "os:system", due=lambda rows: ["true", "echo $WHOSE >ran"], rest=600, needs_user=True))
    jobs.wake("job", "true", world.env | {"WHOSE": "first"})
    assert jobs.tick() and jobs.lacking
    jobs.wake("", "", world.env | {"WHOSE": "next"})
    assert until(lambda: jobs.tick() and "".join(file.read_text() for file in world.home.glob("ran"))) == "next\n"
    assert not jobs.lacking


def test_errors_and_overruns_are_logged_and_stop_nothing_else(world):
    broken = Job("broken", "os:system", due=lambda rows: 1 / 0)
    jobs = scheduler(broken, Job("fails", "builtins:int"), Job("hangs", "os:system", limit=1))
    jobs.wake("fails", "s3cret", None)
    jobs.wake("hangs", "sleep 100", None)
    until(lambda: not jobs.tick())
    errors = sorted(line.partition(" error in ")[2].partition(" (")[0] for line in log.recent_errors(600))
    assert errors == ["fails: ValueError", "hangs: it was ended after 1 s", "starting broken: ZeroDivisionError"]


def test_a_turn_that_ended_while_no_service_ran_is_told_once_even_without_a_count():
    inbox.post("job", ["key"], [Row("a", "aider", State.WORKING, id="1")], [])
    for _ in range(2):
        inbox.post("job", ["key"], [Row("a", "aider", State.IDLE, id="1")], [], first=True)
    notices = inbox.read("job", "key")
    assert [notice.sentence for notice in notices] == ["a finished"]
    assert inbox.take(notices) and not inbox.take(notices)
