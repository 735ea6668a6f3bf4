"""A typed line that is an exact command, and so needs no model. A sentence that starts with a verb is not one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import UsageError
from ...base.words import words_of
from ...sessions.reserved import ALL
from .. import table
from ..language import replies
from ..plan.context import Context
from ..plan.plan import Draft, Gap
from ..table import Reach, Risk, command_line
from ..table.command_line import Command

# A quote opens at the start of a word and closes at its end, so that an apostrophe is never one.
_QUOTED = r""""(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>(?:[^']|(?<=\w)'(?=\w))*+)'|“(?P<curly>[^“”]*+)”"""
_TOKEN = rf"(?P<flag>--[\w-]+=)?(?:{_QUOTED})(?=\s|$)|\S+"


class Token(NamedTuple):
    text: str
    quoted: bool = False

    @property
    def is_flag(self) -> bool:
        return not self.quoted and bool(re.match(r"--?[A-Za-z]", self.text))


def tokens(line: str) -> list[Token]:
    """The words of a line. What follows `--` is one word, as it was typed."""
    found: list[Token] = []
    for word in re.finditer(_TOKEN, line, re.DOTALL):
        if word[0] == "--":
            rest = line[word.end() :].strip()
            whole = re.fullmatch(_QUOTED, rest, re.DOTALL)
            return [*found, Token("--"), Token(_unquoted(whole) if whole else rest, True)]
        quoted = word.lastgroup is not None
        found.append(Token((word["flag"] or "") + _unquoted(word), not word["flag"]) if quoted else Token(word[0]))
    return found


def read(line: str, context: Context) -> tuple[Draft, frozenset[str]] | None:
    """The command and its common flags. Raises UsageError for a line that is plainly a command, with a fault."""
    words = tokens(line)
    if len(words) > 1 and words[0] == Token("tess"):
        del words[0]
    cut = next((at for at, word in enumerate(words) if word.is_flag or word == Token("--")), len(words))
    flagged = any(word.is_flag for word in words)
    head = _command(words[:cut])
    if head is None or _is_prose(head, words[:cut]):
        return None
    loose = _loose_text(head, words[:cut])
    command = _command(words, strict=flagged and not loose)
    if command is None or (loose and not (flagged and loose == _loose_text(command, words))):
        return None
    draft = Draft(command.step)
    if "--help" in command.flags:
        return Draft(
            command.step._replace(verb="help", slots={"command": command_line.topic(command.step)})
        ), frozenset()
    if command_line.missing(command.step) and not flagged:
        return None
    if draft.session is None or command.step.host or _is_live(draft.session, context):
        return draft, command.flags
    if cut == len(words):
        return None
    return _unnamed(draft, context), command.flags


def _unquoted(found: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', r"\1", found["double"]) if found["double"] else found["single"] or found["curly"] or ""


def _command(words: Sequence[Token], strict: bool = False) -> Command | None:
    try:
        return command_line.read([word.text for word in words], Reach.REPL)
    except UsageError:
        if strict:
            raise
        return None


def _loose_text(command: Command, words: Sequence[Token]) -> str:
    """The command's free text, unless it was quoted or no sentence could mean that command."""
    verb = table.verbs()[command.step.verb]
    texts = (value for name, value in command.step.slots.items() if verb.slots[name].arg.kind == "text")
    plain = Reach.WORDS not in verb.reach and verb.risk is Risk.READ and len(command.step.slots) > 1  # `local big hi`
    return "" if plain else next((text for text in texts if Token(text, True) not in words), "")


def _is_prose(command: Command, words: Sequence[Token]) -> bool:
    """Whether an argument that takes any word was given one that only a sentence would hold."""
    slots = table.verbs()[command.step.verb].slots
    for name, value in command.step.slots.items():
        if not slots[name].choices and slots[name].arg.kind not in ("text", "session", "sessions"):
            for word in value if isinstance(value, list) else [value]:
                if Token(word) in words and (words_of(word) in replies.forms("prose") or word[-1] in "?,"):
                    return True
    return False


def _is_live(name: str, context: Context) -> bool:
    return name == ALL or name in context.features() or any(name in (row.name, row.feature) for row in context.rows)


def _unnamed(draft: Draft, context: Context) -> Draft:
    """A command whose session is no live name. A near name is not taken for it, since `--yes` may be given."""
    step, slot = draft.step, draft.verb.session_slot
    if step.slots[slot] == "it" and context.last:
        return Draft(step._replace(slots={**step.slots, slot: context.last}), not context.topic)
    if draft.verb.risk is Risk.READ:
        return draft
    others = {name: value for name, value in step.slots.items() if name != slot}
    return Draft(step._replace(slots=others), gap=Gap(slot, step.slots[slot]))
