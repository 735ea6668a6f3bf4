"""A conversation with a local model, which tess only passes on."""

from ...base.display import Span
from ...base.errors import TessError
from ...base.user import User
from ...models.llm import ollama
from ...models.llm.prompts import Message, tokens

MAX_TOKENS = 1024
SECONDS = 600


class Chat:
    def __init__(self, user: User, tier: ollama.Tier) -> None:
        if problem := ollama.problem(tier):
            raise TessError(problem)
        self.model, self._user, self._tier = ollama.model(tier), user, tier
        self._messages: list[Message] = []

    def say(self, prompt: str) -> str:
        if tokens(prompt) > ollama.WINDOW_TOKENS - MAX_TOKENS:
            self._user.show(Span("that is more than the model can hold; it gets the start and the end", "warn"))
        asked, reply = [*self._messages, Message("user", prompt)], ""
        try:
            for piece in ollama.stream(asked, self._tier, max_tokens=MAX_TOKENS, seconds=SECONDS):
                self._user.stream(piece)
                reply += piece
        finally:
            if reply:
                self._user.stream("" if reply.endswith("\n") else "\n")
                self._messages = [*asked, Message("assistant", reply)]
        return reply

    def converse(self) -> str:
        """Returns the last reply."""
        from prompt_toolkit import PromptSession

        session, reply = PromptSession[str](f"{self.model} ▸ "), ""
        self._user.show(Span("Ctrl-C stops a reply; Ctrl-D or exit leaves", "dim"))
        while True:
            try:
                prompt = session.prompt().strip()
                if prompt.lower() in ("exit", "quit", "/bye"):
                    return reply
                reply = self.say(prompt) if prompt else reply
            except KeyboardInterrupt:
                continue
            except EOFError:
                return reply
