"""The screen rules of Claude Code and Codex, on screens that they really drew."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions import agents
from tess.sessions.agents.base import screen
from tess.sessions.panes import observe
from tess.sessions.system.tmux import Pane
from tests.support.records import record_of

SCREENS = Path(__file__).with_name("screens")
EXPECTED = {
    "claude-api-error": ("idle", "API Error: 400 scripted failure"),
    "claude-api-retry": ("working", "API error: 500 scripted failure"),
    "claude-approval-bash": ("approval", "wants to run touch a.txt"),
    "claude-approval-denied": ("idle", "interrupted"),
    "claude-approval-unnumbered": ("approval", "wants to run touch p2.txt"),
    "claude-approval-with-draft": ("approval", "wants to run touch d5.txt"),
    "claude-approval-with-queued-message": ("approval", "wants to run touch d4.txt"),
    "claude-approval-write": ("approval", "wants to create new.txt"),
    "claude-auto-mode-unavailable": ("menu", "shows: Auto mode can't check actions"),
    "claude-draft": ("idle", ""),
    "claude-idle": ("idle", ""),
    "claude-idle-auto-mode": ("idle", ""),
    "claude-interrupted": ("idle", "interrupted"),
    "claude-local-dialog": ("menu", "shows: Settings"),
    "claude-plan-dialog": ("menu", "shows: Exit plan mode?"),
    "claude-plan-write": ("approval", "wants to create p1.txt"),
    "claude-question": ("question", "asks: Which db?"),
    "claude-question-beside-changes": ("question", "asks: Which log level?"),
    "claude-queued": ("working", ""),
    "claude-startup-api-key": ("menu", "shows: Detected a custom API key"),
    "claude-startup-offline": ("menu", "shows: "),
    "claude-startup-trust": ("trust", "asks whether to trust /home/dev/repo"),
    "claude-stopped-by-hook": ("idle", ""),
    "claude-working": ("working", ""),
    "codex-api-error": ("idle", 'error: {"type": "error"'),
    "codex-api-retry": ("working", "API error: Reconnecting... 1/5"),
    "codex-approval": ("approval", "wants to run git add -A && git commit -m work"),
    "codex-approval-denied": ("idle", "interrupted"),
    "codex-idle": ("idle", ""),
    "codex-idle-fresh": ("idle", ""),
    "codex-interrupted": ("idle", "interrupted"),
    "codex-question": ("question", "asks: Which db?"),
    "codex-resume-directory": ("menu", "shows: Working directory"),
    "codex-startup-hooks": ("menu", "shows: Hooks need review"),
    "codex-startup-login": ("menu", "needs you to sign in: Sign in with ChatGPT"),
    "codex-startup-trust": ("trust", "asks whether to trust /home/dev/repo"),
    "codex-steered": ("idle", ""),
    "codex-working": ("working", ""),
}


def text_of(name):
    return (SCREENS / f"{name}.txt").read_text()


def look_at(name, text=None, **stored):
    return observe.judge(record_of("id", "one", name.split("-")[0], **stored), Pane("%1", text=text or text_of(name)))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_screen_alone_gives_the_state_and_what_is_asked(name):
    look, (shows, detail) = look_at(name), EXPECTED[name]
    assert (look.dialog.kind if look.dialog else look.state) == shows
    assert look.detail.startswith(detail) if detail else look.detail == ""


@pytest.mark.parametrize("name", EXPECTED)
def test_no_message_box_is_seen_where_a_dialog_has_the_keys(name):
    box = agents.get(name.split("-")[0]).screen.box(Pane("%1", text=text_of(name)))
    beside_a_box = name.endswith(("with-draft", "with-queued-message", "codex-question"))
    assert (box is not None) == (EXPECTED[name][0] in ("idle", "working") or beside_a_box)


@pytest.mark.parametrize(
    ("name", "last", "selected"),
    [
        ("claude-approval-bash", "No", 0),
        ("claude-approval-with-draft", "No", None),
        ("claude-approval-unnumbered", "Yes", 0),
        ("claude-startup-api-key", "No (recommended)", 1),
        ("claude-startup-trust", "Yes, I trust this folder", 0),
        ("codex-approval", "No, and tell Codex what to do differently (esc)", 0),
    ],
)
def test_a_dialog_has_its_options_and_its_cursor(name, last, selected):
    dialog = look_at(name).dialog
    assert (dialog.options[-1], dialog.selected) == (last, selected)


@pytest.mark.parametrize(
    ("name", "reply", "dialog"),
    [("claude-idle", "● hello", "claude-approval-bash"), ("codex-idle", "• Committed.", "codex-approval")],
)
def test_a_reply_that_quotes_a_whole_dialog_is_not_one(name, reply, dialog):
    quoted = "\n".join(f"  {line}" for line in text_of(dialog).splitlines()[-14:])
    assert reply in text_of(name)
    assert look_at(name, text_of(name).replace(reply, f"{reply} Shall I? (y/n)\n{quoted}")).state == "idle"


def test_a_dialog_keeps_its_name_when_the_cursor_moves_and_not_when_it_is_asked_again():
    text = text_of("codex-approval")
    moved = text.replace("› 1.", "  1.").replace("  2. Yes, and", "› 2. Yes, and")
    assert look_at("codex", text).dialog_id == look_at("codex", moved).dialog_id
    assert look_at("codex", text).dialog_id != look_at("codex", text, dialogs=1).dialog_id


def test_a_hook_words_the_command_only_when_it_is_the_one_on_the_screen():
    assert look_at("claude-approval-bash", asking="touch   a.txt").detail == "wants to run touch   a.txt"
    assert look_at("claude-approval-bash", asking="touch").detail == "wants to run touch a.txt"


def test_a_dim_hint_is_not_a_draft():
    codex, hint = agents.get("codex"), "Ask Codex to do anything"
    typed = f"\x1b[38;5;2m{hint}\x1b[39m"
    assert codex.screen.box(Pane("%1", text=text_of("codex-idle").replace(hint, f"\x1b[2m{hint}\x1b[0m"))) == ""
    assert codex.screen.box(Pane("%1", text=text_of("codex-idle").replace(hint, typed))) == hint
    grey = "\x1b[7m\x1b[39mr\x1b[0m\x1b[38;5;248m\x1b[49mun the tests\x1b[39m"
    assert agents.get("claude").screen.box(Pane("%1", text=text_of("claude-draft").replace("half typed", grey))) == ""


@given(st.text(min_size=1, max_size=3000).filter(str.strip))
def test_small_pastes_add_up_to_the_message(text):
    assert text in "".join(agents.get("claude").keyboard.pastes(text))


@given(
    st.lists(
        st.sampled_from(sorted({*text_of("claude-question").splitlines(), *text_of("codex-approval").splitlines()}))
    )
)
def test_any_mix_of_lines_is_read_without_failing(lines):
    for agent in ("claude", "codex"):
        look = look_at(agent, "\n".join(lines) + "\n")
        assert bool(look.dialog) == (look.state == "blocked")
        assert "\x1b" not in screen.unstyled(look.detail)
