"""The service's log. An error is logged by its kind and place, and never with the text that it may quote."""

import re
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base import files
from ...base.errors import TessError
from ...sessions.system import service

MAX_BYTES = 200_000
_TIME = "%Y-%m-%d %H:%M:%S"


def file() -> Path:
    return service.file("log")


def write(line: str) -> None:
    with suppress(OSError), files.locked(file()), file().open("a+b") as log:
        log.write(f"{time.strftime(_TIME)} {line}\n".encode(errors="replace"))
        if log.tell() > MAX_BYTES:
            log.seek(-MAX_BYTES // 2, 2)
            newest = log.read().partition(b"\n")[2]
            log.truncate(0)
            log.write(newest)


def error(job: str, problem: BaseException | str) -> None:
    write(f"error in {job}: {problem if isinstance(problem, str) else described(problem)}")


def described(problem: BaseException) -> str:
    """Of a TessError, the words before anything that it quotes."""
    words = getattr(problem, "strerror", None) or getattr(problem, "sqlite_errorname", None) or type(problem).__name__
    if isinstance(problem, TessError):
        words = re.split(r"""[:"`“\n]| '""", str(problem))[0][:200]
    frames = traceback.extract_tb(problem.__traceback__)[-3:]
    return f"{words} ({' > '.join(f'{Path(frame.filename).name}:{frame.lineno}' for frame in frames)})"


@contextmanager
def errors_of(job: str) -> Iterator[None]:
    try:
        yield
    except Exception as problem:
        error(job, problem)


def recent_errors(seconds: float) -> list[str]:
    since = time.strftime(_TIME, time.localtime(time.time() - seconds))
    lines = file().read_text("utf-8", "replace").splitlines() if file().exists() else []
    return [line for line in lines if line >= since and " error in " in line]
