"""Whether tess uses Parakeet, and how it gets there."""

from pathlib import Path

from ....base import paths, settings
from ....base.errors import TessError
from ... import downloads
from ...downloads import Progress, unseen
from ..decoder import Decoder

REPO = "nvidia/parakeet-tdt-0.6b-v3"
WEIGHTS, VOCABULARY = "model.safetensors", "tokenizer.json"
CONVERTED = "onnx-1/encoder.onnx"  # written last; the number changes with the graphs
SIZE = "a 2.5 GB download that keeps 650 MB on disk and takes 750 MB of memory"
SPACE_NEEDED = 3.3e9


def wanted() -> Path | None:
    """The model, if it has been set up and is not turned off."""
    model = downloads.location(REPO, CONVERTED)
    return model if model.exists() and not _is_off() else None


def worth_offering() -> bool:
    return not (wanted() or _is_off())


def decline() -> None:
    settings.save("PARAKEET", "off")


def prepare(progress: Progress = unseen) -> None:
    """Fetch, convert and check the model, unless it is here and sound; and turn it on."""
    try:
        _check(downloads.require(REPO, CONVERTED))
    except TessError:
        downloads.discard(REPO, CONVERTED)
        _install(progress)
    if _is_off():
        settings.save("PARAKEET", "on")
    if _is_off():
        raise TessError("Parakeet is ready, but TESS_PARAKEET is off in your environment; unset it")


def _is_off() -> bool:
    return settings.get("PARAKEET").lower() in ("off", "no", "0", "false")


def _install(progress: Progress) -> None:
    import shutil

    from . import graphs

    model = downloads.location(REPO, CONVERTED)
    model.parent.mkdir(parents=True, exist_ok=True)
    held = sum(file.stat().st_size for file in downloads.location(REPO).rglob("*"))
    if shutil.disk_usage(model.parent).free + held < SPACE_NEEDED:
        raise TessError(f"setting Parakeet up needs {SPACE_NEEDED / 1e9} GB free in {paths.model_dir()}; make room")
    vocabulary, weights = (downloads.fetch(REPO, file, progress) for file in (VOCABULARY, WEIGHTS))
    progress(f"converting {REPO}", 0, 0)
    with downloads.making(model) as draft:
        graphs.write(weights, vocabulary, draft)
        _check(draft)
    downloads.discard(REPO, WEIGHTS, VOCABULARY)


def _check(model: Path) -> None:
    with Decoder(model) as decoder:
        decoder.ready()
