"""What can come next in a command: verbs, flags, choices and live names."""

from collections.abc import Sequence

from ...base.text import shorten
from ...intents import table
from ...intents.table import Reach, Verb, command_line, user_commands
from ...intents.table.slots import Slot
from ...sessions.reserved import ALL
from .pages import shown_slots

Offers = dict[str, str]  # word: what it means
_HOST = {"--host": "run it on another machine"}


def offers(before: Sequence[str], begun: str, reach: Reach = Reach.COMMAND_LINE) -> Offers:
    """The words that start with `begun` and can follow the words `before`."""
    if list(before[:1]) == ["--host"] and before[1:]:
        before = before[2:]
    found = _command_words(before, reach)
    if command := command_line.find(before, reach):
        verb, implied, rest = command
        open_slots = [slot for slot in shown_slots(verb) if slot.name not in implied]
        if rest[-1:] == ["--host"]:
            found = _hosts()
        elif "script" not in implied:  # its arguments are its own
            found |= _flags(verb) if begun.startswith("-") else _next_value(open_slots, rest, begun)
    elif list(before) == ["--host"]:
        found = _hosts()
    elif before and begun and not found:
        found = _sessions()  # a name in a sentence
    return {word: meaning for word, meaning in found.items() if word.startswith(begun)}


def _command_words(before: Sequence[str], reach: Reach) -> Offers:
    if list(before) == ["help"]:
        return {"all": "list every command"} | _command_words([], reach)
    lead = "".join(f"{word} " for word in before)
    spellings = {spelling: verb.help for spelling, verb in sorted(table.commands(reach).items(), reverse=True)}
    found = {words[len(lead) :].split()[0]: help for words, help in spellings.items() if words.startswith(lead)}
    return dict(sorted((found if before else _own_commands() | _agents() | found).items()))


def _flags(verb: Verb) -> Offers:
    return {slot.flag: slot.arg.help for slot in shown_slots(verb) if slot.flag} | command_line.COMMON_FLAGS | _HOST


def _next_value(slots: list[Slot], words: list[str], begun: str) -> Offers:
    if "--" in words:
        return {}
    valued = {
        name: slot for slot in slots if slot.flag and slot.type is not bool for name in (slot.flag, slot.arg.short)
    }
    if words and words[-1] in valued:
        return _values(valued[words[-1]])
    given = sum(
        not word.startswith("-") and ahead not in valued for ahead, word in zip([None, *words], words, strict=False)
    )
    arguments = [slot for slot in slots if not slot.flag]
    arguments = arguments[given:] or [slot for slot in arguments[-1:] if slot.type is list]
    if arguments and arguments[0].arg.kind != "text":
        return _values(arguments[0])
    return _sessions() if begun else {}


def _values(slot: Slot) -> Offers:
    match slot.arg.kind:
        case "session":
            return dict.fromkeys(_features(), "worktree") | _sessions()
        case "sessions":
            return _sessions() | {ALL: "every session"}
        case "agent":
            return _agents()
        case "repo":
            from ...sessions.worktrees import repos

            return dict.fromkeys(repos.names(), "repository")
        case _:
            return _BY_NAME[slot.name]() if slot.name in _BY_NAME else dict.fromkeys(slot.choices, "")


def _sessions() -> Offers:
    from ...sessions.store import records

    return {record.name: shorten(record.task or record.agent, 40) for record in records.open_sessions()}


def _features() -> list[str]:
    from ...sessions.worktrees import feature

    return feature.names()


def _agents() -> Offers:
    from ...sessions import agents

    return {name: f"start a {name} session" for name in agents.installed()}


def _hosts() -> Offers:
    from ...sessions.system import hosts

    return {host.name: host.destination for host in hosts.configured()}


def _roles() -> Offers:
    from ...sessions.launch import roles

    return dict.fromkeys(roles.templates(), "role")


def _todos() -> Offers:
    from ...personal import todos

    return {todo.id: todo.text for todo in todos.everything()}


def _own_commands() -> Offers:
    return {command.name: command.help for command in user_commands.everything()}


_BY_NAME = {"role": _roles, "ids": _todos, "script": _own_commands}
