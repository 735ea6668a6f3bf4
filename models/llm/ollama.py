"""The doorway to ollama: where it is, which models to use, and calls that always end."""

import fcntl
import json
import os
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args
from urllib.parse import urlsplit

from ...base import paths, settings
from ...base.errors import TessError
from ...base.files import appending, locked
from ...base.text import shorten
from ...base.user import User
from . import remote
from .prompts import Message as Message
from .prompts import trimmed

if TYPE_CHECKING:
    import asyncio

    import ollama

Tier = Literal["small", "med", "big"]

DEFAULT_MODEL = "qwen3:4b-instruct"
WINDOW_TOKENS = 4096
# The same for every call, or the model reloads. A call can be cut off only between batches.
OPTIONS = {"num_ctx": WINDOW_TOKENS, "num_batch": 128}
KEEP_ALIVE = "30m"
CHECK_SECONDS = 3
LOAD_SECONDS = 300
POLL_SECONDS = 0.05
MAX_BLANK_PIECES = 16
CUT = " […]"
_ANOTHER = "try another with tess setup --llm NAME"
_LOOPBACK = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class Failed(TessError):
    """ollama gave no usable reply."""


class _Preempted(Exception):
    """A background call made way for one that the user is waiting on."""


def address() -> str:
    """The server's URL. `OLLAMA_HOST` may be written for the server, as `0.0.0.0` or `:11434`."""
    value = os.environ.get("OLLAMA_HOST", "").strip(" \"'")
    try:
        url = urlsplit(value if "://" in value else "//" + {"::": "[::]"}.get(value, value))
        port = url.port or {"http": 80, "https": 443}.get(url.scheme, 11434)
    except ValueError:
        raise Failed(f'OLLAMA_HOST is "{shorten(value, 60)}"; set it to HOST:PORT') from None
    host = _LOOPBACK.get(url.hostname or "", url.hostname or "")
    return f"{url.scheme or 'http'}://{f'[{host}]' if ':' in host else host}:{port}{url.path.rstrip('/')}"


def models_file() -> Path:
    return paths.config_dir() / "models"


def model(tier: Tier = "small") -> str:
    """The user's model for a tier or the next smaller one. If that was never pulled, another tier's that was."""
    chosen, tiers = settings.assignments(models_file()), get_args(Tier)
    named, at = [chosen.get(name.upper(), "") for name in tiers], tiers.index(tier)
    first, *others = dict.fromkeys([*([*filter(None, named[at::-1])] or [DEFAULT_MODEL]), *filter(None, named[at:])])
    try:
        listing = installed() if others else {}
    except Failed:
        return first
    return next((name for name in (first, *others) if _plain(name) in listing), first)


def installed() -> dict[str, dict[str, Any]]:
    """The server's models by name, each with its entry. The client, which is slow to import, is not used."""
    from http.client import HTTPException
    from urllib.request import ProxyHandler, build_opener

    url = address()
    opener = build_opener(ProxyHandler({} if remote.is_here(url) else None))
    try:
        with opener.open(f"{url}/api/tags", timeout=CHECK_SECONDS) as reply:
            return {_plain(entry["name"]): dict(entry) for entry in json.load(reply)["models"]}
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        raise _down() from error


def has(name: str) -> bool:
    return _plain(name) in installed()


def problem(tier: Tier = "small") -> str:
    """Nothing when the tier's model can be used, and else one line that says how to fix it."""
    try:
        if _plain(name := model(tier)) not in (listing := installed()):
            raise _not_pulled(name)
        _keep_private(name, listing)
    except TessError as error:
        return str(error)
    return ""


def require_consent(user: User, name: str) -> None:
    """Ask before a model that runs elsewhere is ever used."""
    if _plain(name) in (listing := installed()):
        remote.require(user, _plain(name), _destination(name, listing))


def size(tier: Tier = "small") -> float:
    """The tier's model in billions of parameters, or 0 when that is not known."""
    try:
        written = installed()[_plain(model(tier))]["details"]["parameter_size"]
        return float(written[:-1]) * {"M": 0.001, "B": 1, "T": 1000}[written[-1]]
    except (Failed, LookupError, ValueError):
        return 0


def room(max_tokens: int) -> int:
    """About how many bytes of prose fit in a prompt that leaves `max_tokens` for the reply."""
    return (WINDOW_TOKENS - max_tokens) * 5 // 2


def stream(
    messages: Sequence[Message], tier: Tier = "small", *, max_tokens: int = 512, seconds: float = 120
) -> Iterator[str]:
    """The reply as it comes, and `CUT` if the model had more to say. Closing the iterator stops the model."""
    with _foreground():
        if (yield from _pieces(_request(messages, model(tier), max_tokens), seconds)):
            yield CUT


def complete(
    messages: Sequence[Message],
    tier: Tier = "small",
    *,
    max_tokens: int = 256,
    seconds: float = 60,
    background: bool = False,
    schema: Mapping[str, Any] | None = None,
) -> str:
    """The likeliest reply. A background call runs only while no tess process has another call open."""
    request = _request(messages, model(tier), max_tokens, temperature=0, repeat_penalty=1) | {"format": schema}
    if not background:
        with _foreground():
            return "".join(_pieces(request, seconds))
    while True:
        try:
            return "".join(_pieces(request, seconds, background=True))
        except _Preempted:
            with locked(_turn_file()):
                pass


def structured(
    messages: Sequence[Message],
    schema: Mapping[str, Any],
    tier: Tier = "small",
    *,
    max_tokens: int = 128,
    seconds: float = 60,
    background: bool = False,
) -> dict[str, Any]:
    """A reply under a JSON schema. A server may ignore the schema, so the caller still checks each value."""
    text = complete(messages, tier, max_tokens=max_tokens, seconds=seconds, background=background, schema=schema)
    try:
        if isinstance(reply := json.loads(text), dict):
            return reply
    except ValueError:
        pass
    raise Failed(f"{model(tier)} did not answer in the form asked for; {_ANOTHER}")


def check(name: str) -> None:
    """Fail unless a model loads, answers without thinking first, and keeps to a schema."""
    hello = [Message("user", "Hello")]
    if "".join(_pieces(_request(hello, name, 8), LOAD_SECONDS, may_think=False)).lstrip().startswith("<think"):
        raise _thinks(name)
    schema = {"type": "object", "properties": {"fruit": {"enum": ["pear"]}}, "required": ["fruit"]}
    reply = "".join(_pieces(_request(hello, name, 32, temperature=0) | {"format": schema}, LOAD_SECONDS))
    if "".join(reply.split()) != '{"fruit":"pear"}':
        raise Failed(f"{name} ignores the form that tess asks for, as MLX models do; {_ANOTHER}")


@contextmanager
def client() -> Iterator["ollama.Client"]:
    """The client itself, for installing a model."""
    with _explained():
        import ollama

        with ollama.Client(address(), trust_env=not remote.is_here(address())) as opened:
            yield opened


def _destination(name: str, listing: Mapping[str, Mapping[str, Any]]) -> str:
    return remote.destination(address(), name, listing.get(_plain(name), {}))


def _keep_private(name: str, listing: Mapping[str, Mapping[str, Any]]) -> None:
    if not remote.is_allowed(_plain(name), place := _destination(name, listing)):
        raise Failed(f"{name} runs at {place}, so nothing is sent to it; tess setup asks whether to allow that")


def _request(messages: Sequence[Message], name: str, max_tokens: int, **sampling: float) -> dict[str, Any]:
    _keep_private(name, installed())
    max_tokens = min(max_tokens, WINDOW_TOKENS // 2)
    return {
        "model": name,
        "messages": [message._asdict() for message in trimmed(messages, WINDOW_TOKENS - max_tokens)],
        "options": {**OPTIONS, **sampling, "num_predict": max_tokens},
        "keep_alive": KEEP_ALIVE,
        "think": False,
    }


def _pieces(
    request: dict[str, Any], seconds: float, background: bool = False, may_think: bool = True
) -> Generator[str, None, bool]:
    """The call runs on an event loop of its own, because only there can it be cut off while the server is silent."""
    import asyncio
    from queue import Empty, SimpleQueue

    pieces: SimpleQueue[str | None] = SimpleQueue()
    deadline, blanks = time.monotonic() + seconds, 0
    _make_way(background)
    job = asyncio.run_coroutine_threadsafe(_relay(request, pieces.put, may_think), _loop())
    job.add_done_callback(lambda _: pieces.put(None))
    try:
        while time.monotonic() < deadline:
            _make_way(background)
            try:
                piece = pieces.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if piece is None:
                return job.result()
            blanks = blanks + 1 if piece.isspace() else 0
            if blanks > MAX_BLANK_PIECES:
                raise Failed(f"{request['model']} wrote only white space; {_ANOTHER}")
            yield piece
    finally:
        job.cancel()
    raise Failed(f"{request['model']} took over {seconds:g} s; choose a smaller model with tess setup --llm NAME")


async def _relay(request: dict[str, Any], put: Any, may_think: bool) -> bool:
    """Whether the reply reached its limit of tokens."""
    answered = thought = cut = False
    with _explained(request["model"]):
        async for part in await _async_client(address()).chat(**request, stream=True):
            if (thought := thought or bool(part.message.thinking)) and not may_think:
                break
            cut = part.done_reason == "length"
            if part.message.content:
                answered = answered or not part.message.content.isspace()
                put(part.message.content)
    if thought and not (answered and may_think):
        raise _thinks(request["model"])
    if not answered:
        raise Failed(f"{request['model']} gave an empty answer; {_ANOTHER}")
    return cut


@cache
def _loop() -> "asyncio.AbstractEventLoop":
    import asyncio
    import threading

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="ollama", daemon=True).start()
    return loop


@cache
def _async_client(url: str) -> Any:
    import ollama

    return ollama.AsyncClient(url, trust_env=not remote.is_here(url))


@contextmanager
def _explained(name: str = "") -> Iterator[None]:
    try:
        import httpx
        import ollama
    except (ImportError, ValueError) as error:  # the package makes a client on import, with the proxy settings
        raise Failed(f"the ollama client cannot start ({shorten(str(error), 120)}); check ALL_PROXY") from error
    try:
        yield
    except ollama.ResponseError as error:
        if name and error.status_code == 404:
            raise _not_pulled(name) from error
        raise Failed(f"ollama failed: {shorten(str(error.error), 200)}") from error
    except (ConnectionError, httpx.HTTPError, ValueError) as error:
        raise _down() from error


def _turn_file() -> Path:
    return paths.cache_dir() / "ollama.turn"


@contextmanager
def _foreground() -> Iterator[None]:
    with appending(_turn_file()) as handle:
        fcntl.flock(handle, fcntl.LOCK_SH)
        yield


def _make_way(background: bool) -> None:
    if background:
        with locked(_turn_file(), wait=False) as free:
            if not free:
                raise _Preempted


def _plain(name: str) -> str:
    return name.lower().removesuffix(":latest")


def _down() -> Failed:
    return Failed(f"ollama does not answer at {address()}; install it if need be, and run ollama serve")


def _thinks(name: str) -> Failed:
    return Failed(f"{name} cannot stop thinking, which leaves no room for its answer; {_ANOTHER}")


def _not_pulled(name: str) -> Failed:
    return Failed(f"ollama has no model {name}; run tess setup --llm {name}")
