"""Model files, fetched from the hub into `TESS_MODEL_DIR`. A file is under its own name only once it is checked."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ..base import paths
from ..base.errors import TessError
from ..base.files import locked
from ..base.text import shorten
from .pins import PINS, UNPINNED

Progress = Callable[[str, int, int], None]
"""Takes what is being done, the bytes done, and the bytes in all (0 when that is not known)."""


class Missing(TessError):
    """The hub has no such model or file."""


def unseen(what: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""


def location(repo: str, file: str = "") -> Path:
    """Where a hub file, or one made from it, is kept."""
    if ".." in PurePosixPath(file).parts or file.startswith("/") or repo.startswith("."):
        raise TessError(f'"{shorten(f"{repo}/{file}", 80)}" is not the name of a model file')
    return paths.model_dir() / repo.replace("/", "--") / file


def require(repo: str, file: str) -> Path:
    """A file that `tess setup` has fetched."""
    kept = location(repo, file)
    if not kept.exists():
        raise TessError(f"the model {repo} is not in {paths.model_dir()}; run tess setup")
    return kept


def intact(repo: str, file: str) -> bool:
    """Whether a file is here, and has its pinned hash if it has one. It reads the whole file, so it is for setup."""
    return (kept := location(repo, file)).exists() and _is_as_pinned(kept, repo, file)


def fetch(repo: str, file: str, progress: Progress = unseen) -> Path:
    """A hub file, downloaded unless it is here and intact."""
    kept, partial = location(repo, file), location(repo, ".partial")
    if intact(repo, file):
        return kept
    with locked(paths.model_dir() / ".downloading"):
        if intact(repo, file):
            return kept
        kept.unlink(missing_ok=True)
        try:
            whole = _download(repo, file, partial, progress)
            if not _is_as_pinned(whole, repo, file):
                raise TessError(
                    f"the hub's {file} of {repo} has the wrong hash, so it was not kept; run tess setup again"
                )
            kept.parent.mkdir(parents=True, exist_ok=True)
            whole.replace(kept)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return kept


def files(repo: str) -> list[str]:
    """The names of a hub model's files."""
    with _hub(repo) as hub:
        return list(hub.list_repo_files(repo))


@contextmanager
def making(file: Path) -> Iterator[Path]:
    """Yield a path to write a converted model to. It takes the file's name if the block ends well."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(4).hex()}.{file.name}")  # two threads may make the same file
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def discard(repo: str, *names: str) -> None:
    """Remove files that are damaged or no longer needed."""
    for name in names:
        location(repo, name).unlink(missing_ok=True)


def _is_as_pinned(copy: Path, repo: str, file: str) -> bool:
    import hashlib

    if not (wanted := PINS.get(repo, UNPINNED).sha256.get(file)):
        return True
    with copy.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == wanted


def _download(repo: str, file: str, folder: Path, progress: Progress) -> Path:
    pin = PINS.get(repo, UNPINNED)
    with _hub(repo, file) as hub:
        options = {"local_dir": folder, "tqdm_class": _bar(f"{repo} {file}", progress)}
        if file in pin.sha256:
            # A mirror may hold only the newest revision, whose file will do if it has the same hash.
            with suppress(hub.errors.HfHubHTTPError):
                return Path(hub.hf_hub_download(repo, file, revision=pin.revision, **options))
        revision = None if file in pin.sha256 else pin.revision
        return Path(hub.hf_hub_download(repo, file, revision=revision, **options))


@contextmanager
def _hub(repo: str, file: str = "") -> Iterator[Any]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import logging

    import huggingface_hub
    from huggingface_hub import errors

    huggingface_hub.logging.set_verbosity(logging.CRITICAL)
    name = shorten(repo, 80)
    try:
        yield huggingface_hub
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise Missing(f'the hub offers no model "{name}"; give its name as OWNER/MODEL') from error
    except errors.RemoteEntryNotFoundError as error:
        raise Missing(f"the model {name} has no file {file}") from error
    except errors.LocalEntryNotFoundError as error:
        raise TessError(f"cannot fetch {name} from the hub; check the network and run tess setup again") from error
    except Exception as error:  # the hub's client lets the errors of its HTTP library through
        raise TessError(f"cannot fetch {name} ({shorten(str(error), 120)}); run tess setup again") from error


def _bar(what: str, progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """Draws nothing, and reports to `progress`."""

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(what, int(self.n), int(self.total or 0))

    return Bar
