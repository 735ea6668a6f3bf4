"""Fetching each local model in turn. One that fails does not hold up the others."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import get_args

from ...base.display import Span, done, failed
from ...base.errors import TessError, UsageError
from ...base.user import OFFER, User
from ...models.downloads import Progress
from ...models.embedding import encoder
from ...models.llm import install, ollama
from ...models.speech import checkpoints, packages, synthesis
from ...models.speech.parakeet import checkpoint as parakeet_model
from ...models.tagger import tagger
from ..ui.progress import Bar

Prepare = Callable[[Progress], object]


def run(user: User, llm: str, whisper: str, no_voice: bool, parakeet: bool = False) -> dict[str, str]:
    """What is wrong with each part; nothing for one that is ready."""
    if (whisper or parakeet) and no_voice:
        flag = "--whisper" if whisper else "--parakeet"
        raise UsageError(f"{flag} names a speech model and --no-voice leaves it out; give one of them")
    parts: dict[str, Prepare] = {"understanding": tagger.prepare, "search": encoder.prepare}
    if not (no_voice or whisper or parakeet) and (lacking := packages.problem()):
        user.show(Span(f"· {lacking}", "dim"))
    elif not no_voice:
        parts["speech"] = partial(_prepare_speech, whisper)
    if parakeet:
        parts["parakeet"] = _prepare_parakeet
    if llm:
        parts[llm] = partial(_prepare_llm, user, llm)
    problems = {part: _attempt(user, part, prepare) for part, prepare in parts.items()}
    if not llm:
        for name in dict.fromkeys(map(ollama.model, get_args(ollama.Tier))):
            with suppress(TessError):  # the line below has the reason
                ollama.require_consent(user, name)
        advice = ollama.problem() or _unfit()
        user.show(Span(f"· optional, for answers and summaries: {advice}", "dim") if advice else done(ollama.model()))
    return problems


def offer_parakeet(user: User, *, ask: bool) -> None:
    """Once, to somebody who is about to be listened to. Without `ask` it is a line, and holds nothing up."""
    if not (user.interactive and parakeet_model.worth_offering()):
        return
    checkpoints.usual()  # without Whisper, tess setup comes first
    better = f"Parakeet hears better and sooner. It is {parakeet_model.SIZE}."
    if ask and user.confirm(f"{better} Fetch it now?", OFFER):
        _attempt(user, "parakeet", _prepare_parakeet)
    else:
        user.show(Span(f"{'' if ask else better} tess setup --parakeet fetches it at any time.".strip(), "dim"))
        with suppress(TessError, OSError):  # it is then offered again
            parakeet_model.decline()


def _unfit() -> str:
    try:
        with Bar() as bar:
            bar(f"{ollama.model()}: loading", 0, 0)
            ollama.check(ollama.model())
    except TessError as error:
        return str(error)
    return ""


def _attempt(user: User, part: str, prepare: Prepare) -> str:
    try:
        with Bar() as bar:
            prepare(bar)
    except TessError as error:
        user.show(failed(f"{part}: {error}"))
        return str(error)
    user.show(done(part))
    return ""


def _prepare_speech(name: str, progress: Progress) -> None:
    packages.require()
    checkpoints.prepare(progress, name or None)
    synthesis.prepare(progress)


def _prepare_parakeet(progress: Progress) -> None:
    packages.require()
    parakeet_model.prepare(progress)


def _prepare_llm(user: User, name: str, progress: Progress) -> None:
    install.install(name, progress)
    ollama.require_consent(user, name)
    progress(f"{name}: loading", 0, 0)
    ollama.check(name)
    install.use(name)
