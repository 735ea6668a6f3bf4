"""Talking to tess aloud."""

from typing import TYPE_CHECKING, Annotated, Any

from ...base.display import Span, columns
from ...base.errors import TessError, UsageError
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg

if TYPE_CHECKING:
    from ...models.speech.microphone import Device
    from ..voice.mic_check import Check

Microphone = Annotated[str, Arg("a number or part of a name from tess mic list (default: TESS_MICROPHONE)")]


@verb(
    "listen",
    "take spoken commands, and answer aloud",
    Risk.CHANGE,
    "talking",
    traits=Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def listen(
    user: User,
    *,
    wake: Annotated[bool, Arg('hands-free: start each command with "tess"')] = False,
    toggle: Annotated[bool, Arg("press the talk key of the tess that is running, from any window")] = False,
    input_: Annotated[str, Arg("take a recording of up to 10 minutes instead", "path", label="FILE")] = "",
    device: Microphone = "",
    quiet: Annotated[bool, Arg("show replies without speaking them")] = False,
) -> Result[Any]:
    _require_packages()
    if toggle:
        from ..voice.input.toggle import press

        if wake or input_ or device or quiet:
            raise UsageError("--toggle goes alone; give the other flags to the tess listen that it works")
        press()
    elif input_:
        from ...base.paths import expanded
        from ..voice import recording

        heard, turn = recording.take(user, expanded(input_), needs_wake_word=wake)
        return Result({"heard": heard, "results": [result.data for result in turn.results]}, [], turn.spoken, turn.code)
    elif wake or user.interactive:
        from ..admin import model_setup
        from ..voice import loop

        model_setup.offer_parakeet(user, ask=not wake)
        loop.run(device, hands_free=wake, silent=quiet)
    else:
        raise TessError("the talk key needs a terminal; pass --wake, or --input FILE")
    return Result(None, [], "")


@verb(
    "voice",
    "open the prompt, with spoken replies",
    Risk.READ,
    "talking",
    traits=Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def voice(user: User) -> Result[None]:
    if not user.interactive:
        raise TessError("tess voice needs a terminal; without one, use tess ask or tess listen --wake")
    from contextlib import closing

    from ..prompt import repl
    from ..voice.output.speaker import Speaker

    with closing(Speaker()) as speaker:
        repl.run(user, speaker)
    return Result(None, [], "")


@verb(
    "mic",
    "check the microphone: its level, and what tess hears",
    Risk.READ,
    "talking",
    traits=Trait.THIS_HOST,
    reach=Reach.USER,
    examples=(
        "test the microphone",
        "is my mic working",
    ),
)
def mic(user: User, *, device: Microphone = "") -> "Result[Check]":
    _require_packages()
    from ..voice import mic_check

    found = mic_check.run(user, device)
    return Result(found, found.screen, f"I heard: {found.heard}" if found.heard else "", 0 if found.heard else 1)


@verb(
    "mic_list",
    "list the microphones",
    Risk.READ,
    "talking",
    traits=Trait.THIS_HOST,
    reach=Reach.USER,
    examples=("list my microphones",),
)
def mic_list(user: User) -> "Result[list[Device]]":
    from ...models.speech import microphone

    found = microphone.devices()
    rows = (
        (Span(str(one.number), "accent"), one.name, Span(f"{one.rate} Hz", "dim"), "default" if one.default else "")
        for one in found
    )
    return Result(found, columns(rows) or ["no microphone was found"], "")


def _require_packages() -> None:
    from ...models.speech import packages

    packages.require()
