"""Which Whisper model tess uses, and how it gets there."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from ...base.text import shorten
from .. import downloads
from ..downloads import Progress, unseen

DEFAULTS = ("base.en", "base")  # the first hears English better, and the two make different mistakes
CONVERTED = "ggml-q8_0.bin"
WEIGHTS = "model.safetensors"
_SIZE = r"(tiny|base|small|medium)(\.en)?|large(-v\d)?(-turbo)?"


def usual() -> Path:
    """The Whisper model that is asked first."""
    if own := settings.path("WHISPER_MODEL"):
        if not own.is_file():
            raise TessError(f"TESS_WHISPER_MODEL names {own}, which is not a file; set it to a ggml file or unset it")
        return own
    names = _chosen()
    name = next((name for name in names if downloads.location(_repo(name), CONVERTED).exists()), names[0])
    return downloads.require(_repo(name), CONVERTED)


def other() -> Path | None:
    """For a second opinion: the next larger model that has been set up, or else another of the same size."""
    first = usual()
    converted = downloads.location(_repo(DEFAULTS[0])).parent.glob(f"*/{CONVERTED}")
    ratios = {file: file.stat().st_size / first.stat().st_size for file in converted if not file.samefile(first)}
    fitting = (file for file, ratio in ratios.items() if ratio > 0.9)
    return min(fitting, key=lambda file: (ratios[file] < 1.5, ratios[file]), default=None)


def prepare(progress: Progress = unseen, name: str | None = None) -> None:
    """Fetch, convert and check a model. A `name` (a size, a hub checkpoint or a folder) becomes the usual one."""
    if name is None and settings.path("WHISPER_MODEL"):
        _check(usual())
        return
    if name is not None and Path(name).expanduser().is_dir() and not re.fullmatch(_SIZE, name):
        name = str(Path(name).expanduser().resolve())
    for each in [name] if name else reversed(_chosen()):
        install(each, progress)
    if name:
        settings.save("WHISPER", name)
        if settings.get("WHISPER_MODEL"):
            raise TessError(f"{name} is ready, but TESS_WHISPER_MODEL names another model; unset it to use this one")


def install(name: str, progress: Progress = unseen) -> Path:
    """A model's ggml file, made again if it is missing or damaged."""
    repo = _repo(name)
    file = downloads.location(repo, CONVERTED)
    try:
        _check(downloads.require(repo, CONVERTED))
    except TessError:
        if Path(name).is_absolute():
            _convert(name, Path(name).joinpath, file, progress)
        else:
            weights = _convert(repo, lambda part: downloads.fetch(repo, part, progress), file, progress)
            downloads.discard(repo, *weights)
    return file


def _chosen() -> tuple[str, ...]:
    return (name,) if (name := settings.get("WHISPER")) else DEFAULTS


def _repo(name: str) -> str:
    return f"openai/whisper-{name.lower()}" if re.fullmatch(_SIZE, name.lower()) else name.lstrip("/")


def _convert(name: str, get: Callable[[str], Path], file: Path, progress: Progress) -> list[str]:
    """Returns the names of the weight files, which are not needed afterwards."""
    from safetensors import SafetensorError

    from . import ggml

    try:
        if json.loads(get("config.json").read_bytes()).get("model_type") != "whisper":
            raise TessError(f"{name} is not a Whisper checkpoint; try base, small or openai/whisper-large-v3-turbo")
        weights = _weight_files(get)
        sources = [get(part) for part in weights]
        progress(f"converting {name}", 0, 0)
        with downloads.making(file) as draft:
            ggml.convert(get("config.json"), _vocabulary(get), sources, draft)
            _check(draft)
    except (SafetensorError, ValueError, KeyError) as error:
        downloads.discard(_repo(name), "config.json", "vocab.json", WEIGHTS)
        raise TessError(f"cannot convert {name} ({shorten(str(error), 80)}); run tess setup again") from error
    return weights


def _either(get: Callable[[str], Path], usual: str, other: str) -> Path:
    """Checkpoints differ in their files, by their size and by the library that saved them."""
    for name in (usual, other):
        with suppress(downloads.Missing):
            if (file := get(name)).exists():
                return file
    raise TessError(f"that checkpoint has no {usual}; name one in safetensors form, such as openai/whisper-small")


def _weight_files(get: Callable[[str], Path]) -> list[str]:
    found = _either(get, WEIGHTS, f"{WEIGHTS}.index.json")
    return [WEIGHTS] if found.name == WEIGHTS else sorted(set(json.loads(found.read_bytes())["weight_map"].values()))


def _vocabulary(get: Callable[[str], Path]) -> dict[str, int]:
    found = _either(get, "vocab.json", "tokenizer.json")
    content = json.loads(found.read_bytes())
    return dict(content if found.name == "vocab.json" else content["model"]["vocab"])


def _check(file: Path) -> None:
    from .decoder import Decoder

    with Decoder(file) as decoder:
        decoder.ready()
