"""Become the service, or pass the first request on to the one that runs. With neither, do that one job here."""

import json
import os
import sys

from ...base import files
from ...base.polling import ticks
from ...sessions.system import brand, service
from ...sessions.system.service import Message
from . import child, log
from .jobs import JOBS
from .server import Server, vetted

TAKE_OVER_SECONDS = 20


def main(request: Message) -> None:
    request["env"] = vetted(request, request.pop("parent")) and vetted(request, os.getpid())
    brand.remove()  # whoever started it, it works for the user
    with log.errors_of("the service"):
        for _ in ticks(TAKE_OVER_SECONDS):
            with files.locked(service.file("lock"), wait=False) as alone:
                if alone:
                    Server().serve(request)
                    return
            if service.ask(request):
                return
        log.error("the service", "the one that runs does not answer")
    for job in JOBS:
        if job.name == request.get("job") and (request["env"] or not job.needs_user):
            child.start(job.name, job.run, request["key"], job.limit, request["env"]).wait()


with log.errors_of("the service"):
    main(json.load(sys.stdin))
