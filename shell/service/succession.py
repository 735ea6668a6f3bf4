"""Which process is the service: becoming it, replacing one that hangs, and handing over to the next."""

import os
from contextlib import suppress

import psutil

from ...base import files
from ...base.polling import ticks
from ...sessions.system import brand, process_details, service
from ...sessions.system.service import Message
from . import child, log
from .jobs import JOBS
from .scheduler import Wake
from .server import Server, vetted

TAKE_OVER_SECONDS = 20


def begin(request: Message) -> None:
    """Become the service, or pass the request on to the one that runs. With neither, do that one job here."""
    request["env"] = vetted(request, request.pop("parent")) and vetted(request, os.getpid())
    brand.remove()  # whoever started it, it works for the user
    with log.errors_of("the service"):
        silent = _holder()
        if _serve_or_pass_on(request):
            return
        log.error("the service", "the one that ran did not answer, and is replaced")
        if silent and silent == _holder():  # its runs go on, and all else is in the store
            with suppress(psutil.Error):
                silent.kill()
        if _serve_or_pass_on(request):
            return
    for job in JOBS:
        if job.name == request.get("job") and (request["env"] or not job.needs_user):
            child.start(job.name, job.run, request["key"], job.limit, request["env"]).wait()


def hand_over(held: list[Wake]) -> None:
    """Give the next service what was only in memory."""
    for wake in held:
        if not any(service.ask(wake._asdict()) for _ in ticks(TAKE_OVER_SECONDS)):
            return


def _serve_or_pass_on(request: Message) -> bool:
    for _ in ticks(TAKE_OVER_SECONDS):
        with files.locked(service.file("lock"), wait=False) as alone:
            if alone:
                os.ftruncate(alone, 0)
                os.write(alone, str(os.getpid()).encode())
                held = Server().serve(request)
        if alone:
            hand_over(held)
        if alone or service.ask(request):
            return True
    return False


def _holder() -> psutil.Process | None:
    """The service that last took the lock, if it lives."""
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int(service.file("lock").read_bytes()))
        if process_details.arguments(process)[-1:] == [__package__]:
            return process
    return None
