"""Plain chat with the user's own models."""

from typing import Annotated, Literal

from ...base.errors import UsageError
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb(
    "local",
    "chat with a local model; a prompt may come on standard input",
    Risk.READ,
    "talking",
    traits=Trait.THIS_HOST,
    reach=Reach.REPL,
)
def local(
    user: User,
    tier: Annotated[Literal["small", "med", "big"], Arg("which of your models")] = "med",
    text: Annotated[str, Arg("what to ask; without it, a chat begins", "text", label="PROMPT")] = "",
) -> Result[dict[str, str]]:
    from ..prompt.chat import Chat

    prompt = "\n\n".join(filter(str.strip, (user.piped(), text)))
    if not prompt and not user.interactive:
        raise UsageError("local needs a prompt, as words or on standard input")
    chat = Chat(user, tier)
    reply = chat.say(prompt) if prompt else chat.converse()
    return Result({"model": chat.model, "reply": reply}, [], "")
