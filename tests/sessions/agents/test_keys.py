"""Reading the keys that users have bound."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions import agents
from tess.sessions.agents.base import key_names
from tests.support.records import record_of


@pytest.mark.parametrize(
    ("binding", "keys"),
    [
        ("Return", ("Enter",)),
        ("ctrl-j", ("C-j",)),
        ("meta+enter", ("M-Enter",)),
        ("shift+enter", ("\x1b[13;2u",)),
        ("ctrl+x ctrl+s", ("C-x", "C-s")),
        ("shift+tab", ("BTab",)),
        ("ctrl+f5", ("C-F5",)),
        ("ctrl+x capslock", ()),
        ("none", ()),
    ],
)
def test_a_binding_becomes_what_tmux_can_press(binding, keys):
    assert key_names.presses(binding) == keys


@given(st.text(alphabet="ctrl+-shif ;e\n", max_size=14))
def test_any_binding_gives_keys_or_none(binding):
    assert all(key_names.presses(binding))


@pytest.mark.parametrize(
    ("agent", "file", "text", "submit"),
    [
        ("codex", ".codex/config.toml", '[tui.keymap.composer]\r\nsubmit = ["ctrl-enter", "f5"]\r\n', ["F5"]),
        ("codex", ".codex/config.toml", "[tui.keymap.composer]\nsubmit = []\n", []),
        ("codex", ".codex/config.toml", "tui = 3", ["Enter"]),
        (
            "opencode",
            ".config/opencode/tui.jsonc",
            '\ufeff{"$schema": "https://a/b", // mine\n"keybinds": {"input_submit": "<leader>s",},}',
            ["C-x", "s"],
        ),
        ("opencode", ".config/opencode/tui.json", "{half", ["Enter"]),
    ],
)
def test_the_settings_at_the_launch_count(world, agent, file, text, submit):
    record, keyboard = record_of("id", "one", agent, dir=str(world.home / "app")), agents.get(agent).keyboard
    settings = world.write(file, text)
    keyboard.note_bindings(record)
    settings.unlink()
    assert list(keyboard.keys(record, "submit")) == submit
