"""Sentences for the steps whose command would make a poor one, such as "budget billing 5".

The first sentence whose slots are all given is taken. `{slot=value}` needs that value, and adds no words. Slots that a
sentence leaves out are listed after it, so a question always shows the whole step.
"""

from collections.abc import Mapping
from string import Formatter

from ...sessions.reserved import ALL

SENTENCES = {
    "branches": ("delete the merged branches",),
    "budget": ("set {session}'s budget to ${usd}",),
    "choose": ("answer {session} with {text}",),
    "commands_new": ("start your own command {name}",),
    "deps": ("install {session}'s dependencies",),
    "doctor": ("{fix=True}make doctor's repairs",),
    "env": ("copy the local files into {session} again",),
    "forward": ("forward the {what} to {session}", "forward what is new to {session}"),
    "grant": ("grant {task} a lease on {session} for {minutes} minutes", "grant {task} a lease on {session}"),
    "interrupt": ("interrupt {session} and tell it {text}",),
    "mcp_rotate": ("replace {task}'s token",),
    "mcp_token": ("give {task} a token",),
    "new": ("make the feature {name}",),
    "orchestrate": ('{text="off"}take command back from the lead', "start a lead agent on {text}"),
    "preview": ("{stop=True}stop {session}'s preview",),
    "redo": ("redo what was undone in {session}",),
    "rename": ("rename {session} to {name}",),
    "revoke": ("revoke {task}'s lease on {session}", "revoke {task} and its token"),
    "ritual": ("start the ritual {ritual}", "start the default ritual"),
    "ritual_default": ("make {ritual} the default ritual",),
    "ritual_save": ("save the open sessions as the ritual {ritual}",),
    "status": ("show {session}'s status",),
    "team": ("start the team in {file}",),
    "test": ("run {session}'s tests",),
    "todo_clear": ("delete the todos that are done",),
    "todo_done": ("tick off the todo {ids}", "tick off a todo"),
    "todo_edit": ("open the todo list in your editor",),
    "todo_reopen": ("reopen the todo {ids}", "reopen a todo"),
    "todo_rm": ("delete the todo {ids}", "delete a todo"),
    "undo": ("undo {session}'s last {turns} turns",),
    "unsend": ("take back the last message to {session}",),
    "update": ("update tess",),
    "watch": ("{mode=on}turn notifications on", "{mode=off}turn notifications off"),
    "when": (
        "{cancel=all}cancel every standing order",
        "cancel order {cancel}",
        "{event=finishes}when {session} finishes",
        "{event=checks-pass}when {session}'s checks pass",
        "{event=checks-fail}when {session}'s checks fail",
        "{event=limit-resets}when {session}'s limit resets",
        "when {session} is {event}",
    ),
}
SPOKEN = {"spawn": ("{agent=terminal}start a terminal", "start {agent}", "start an agent")}
"""For a listener, where the command is no everyday word. The text follows after "on"."""


def fitting(verb: str, words: Mapping[str, str], *, aloud: bool = False) -> tuple[str, set[str]] | None:
    """A sentence with these words for its slots, and the slots that it tells of."""
    held = {f"{slot}={word}": "" for slot, word in words.items()}
    for sentence in (aloud and SPOKEN.get(verb)) or SENTENCES.get(verb, ()):
        fields = {field for _, field, _, _ in Formatter().parse(sentence) if field}
        if fields <= {*words, *held}:
            fitted = sentence.replace("{session}'s", "every session's") if words.get("session") == ALL else sentence
            return fitted.format_map({**words, **held}), {field.partition("=")[0] for field in fields}
    return None
