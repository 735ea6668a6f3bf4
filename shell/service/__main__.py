"""`python -m tess.shell.service`, with the first request on standard input."""

import json
import signal
import sys

from . import log
from .succession import begin

# The shell that started this ignores them, and every program that a job runs would too.
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
with log.errors_of("the service"):
    begin(json.load(sys.stdin))
