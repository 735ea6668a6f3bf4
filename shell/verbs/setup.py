"""`tess setup`: fetch and check the local models."""

from typing import Annotated

from ...base.user import User
from ...intents.table import Reach, Risk, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb("setup", "fetch and check the local models", Risk.CHANGE, "upkeep", reach=Reach.REPL)
def setup(
    user: User,
    *,
    llm: Annotated[str, Arg("an ollama model to pull, or a hub model to import, and then use", label="NAME")] = "",
    whisper: Annotated[str, Arg("the Whisper checkpoint to use, such as openai/whisper-small", label="NAME")] = "",
    parakeet: Annotated[bool, Arg("add Parakeet, which hears better and sooner (a 2.5 GB download)")] = False,
    no_voice: Annotated[bool, Arg("leave out the speech models")] = False,
) -> "Result[dict[str, str]]":
    from ..admin import model_setup

    problems = model_setup.run(user, llm, whisper, no_voice, parakeet)
    failures = any(problems.values())
    data = {part: problem or "ready" for part, problem in problems.items()}
    return Result(data, [], "Some models are not ready." if failures else "The models are ready.", code=int(failures))
