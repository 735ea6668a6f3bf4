"""Settings that people really have, for each agent and for tmux. None of them may change what tess does or reports."""

import json
import tomllib
from contextlib import suppress

from tess.sessions.agents.base.agent import to_toml
from tess.sessions.agents.codex import _hash

FORBIDDEN, OBJECTION = "FORBIDDEN", "no secrets, please"
HOOK = "their-hook"
"""The user's own prompt hook, which takes its time and refuses a prompt that holds FORBIDDEN."""

_CLAUDE, _CODEX, _GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
_KIMI, _OPENCODE = ".kimi-code/tui.toml", ".config/opencode/tui.json"


def _claude_keys(**contexts):
    return {".claude/keybindings.json": {"bindings": [{"context": c, "bindings": b} for c, b in contexts.items()]}}


def _codex(**tui):
    return {_CODEX: {"tui": tui}}


def _gemini(**ui):
    return {_GEMINI: {"ui": ui}}


def _gemini_keys(*pairs):
    return {".gemini/keybindings.json": [{"command": command, "key": key} for command, key in pairs]}


def _their_hook(world, agent):
    refuse = f'if grep -q {FORBIDDEN}; then sleep 2; echo "{OBJECTION}" >&2; exit 2; fi'
    script = str(world.write("their-hook", f"#!/bin/sh\n{refuse}\n", 0o755))
    hook = {"type": "command", "command": script, "timeout": 60}
    trusted = {f"{world.home / _CODEX}:user_prompt_submit:0:0": {"trusted_hash": _hash("user_prompt_submit", hook)}}
    check = f'if (JSON.stringify(parts).includes("{FORBIDDEN}")) throw new Error("{OBJECTION}")'
    plugin = f'export const theirs = async () => ({{"chat.message": async (_, {{ parts }}) => {{ {check} }}}})'
    return {
        "claude": {_CLAUDE: {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}},
        "codex": {_CODEX: {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}], "state": trusted}}},
        "kimi": {".kimi-code/config.toml": {"hooks": [{"event": "UserPromptSubmit", "command": script}]}},
        "gemini": {_GEMINI: {"hooks": {"BeforeAgent": [{"hooks": [hook | {"timeout": 60_000}]}]}}},
        "opencode": {".config/opencode/plugins/theirs.js": plugin},
    }[agent]


_PLAIN = {"no colour": {"env": {"NO_COLOR": "1"}}}
# Each setting is what to merge into files of the home, or into "env".
SETTINGS = {
    "claude": _PLAIN
    | {
        "vim": {_CLAUDE: {"editorMode": "vim"}},
        "enter is a new line": _claude_keys(Chat={"enter": "chat:newline", "alt+enter": "chat:submit"}),
        "other keys": _claude_keys(
            Chat={"escape": None, "ctrl+x ctrl+q": "chat:cancel", "ctrl+s": None, "ctrl+x s": "chat:stash"},
            Select={"enter": None, "ctrl+y": "select:accept"},
        ),
        "theme": {_CLAUDE: {"theme": "light-ansi"}},
        "screen reader": {_CLAUDE: {"axScreenReader": True}},
        "fullscreen": {_CLAUDE: {"tui": "fullscreen"}},
        "inline": {"env": {"CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1"}},
        "no title": {"env": {"CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"}},
        "status line": {_CLAUDE: {"statusLine": {"type": "command", "command": r"printf '❯ main\n────\nesc to go\n'"}}},
        "still": {_CLAUDE: {"prefersReducedMotion": True, "spinnerTipsEnabled": False, "showTurnDuration": False}},
        "verbose": {_CLAUDE: {"verbose": True, "effortLevel": "high", "alwaysThinkingEnabled": False}},
        "hooks off": {_CLAUDE: {"disableAllHooks": True}},
    },
    "codex": _PLAIN
    | {
        "vim": _codex(vim_mode_default=True),
        "enter is a new line": _codex(
            keymap={"composer": {"submit": "ctrl-enter"}, "editor": {"insert_newline": ["enter", "shift-enter"]}}
        ),
        "other keys": _codex(keymap={"chat": {"interrupt_turn": "f9"}, "list": {"accept": "f10", "move_down": "f6"}}),
        "theme": _codex(theme="solarized-light"),
        "inline": _codex(alternate_screen="never"),
        "no title": _codex(terminal_title=[]),
        "status line": _codex(status_line=[]),
        "still": _codex(animations=False, show_tooltips=False),
        "raw output": _codex(raw_output_mode=True),
        "verbose": {_CODEX: {"model_reasoning_effort": "high", "disable_paste_burst": True}},
    },
    "kimi": _PLAIN
    | {
        "theme": {_KIMI: {"theme": "light"}},
        "inline": {_KIMI: {"tui_mode": "regular"}},
        "steering": {_KIMI: {"follow_up_behavior": "steer", "disable_paste_burst": True}},
        "status line": {_KIMI: {"status_line": {"command": "echo '> main'"}}},
        "no title": {_KIMI: {"auto_session_title": False, "notifications": {"enabled": False}}},
    },
    "gemini": _PLAIN
    | {
        "vim": {_GEMINI: {"general": {"vimMode": True}}},
        "enter is a new line": _gemini_keys(
            ("-input.submit", "enter"), ("input.newline", "enter"), ("input.submit", "ctrl+q")
        ),
        "other keys": _gemini_keys(("-nav.dialog.down", "down"), ("nav.dialog.down", "f6")),
        "theme": _gemini(theme="ANSI Light", useBackgroundColor=False),
        "screen reader": _gemini(accessibility={"screenReader": True}),
        "fullscreen": _gemini(useAlternateBuffer=True),
        "no title": _gemini(hideWindowTitle=True),
        "status line": _gemini(hideFooter=True, hideContextSummary=True, showShortcutsHint=False, hideBanner=True),
        "still": _gemini(showSpinner=False),
        "verbose": _gemini(loadingPhrases="all", errorVerbosity="full", escapePastedAtSymbols=True),
        "quiet hooks": {_GEMINI: {"hooksConfig": {"notifications": False}}},
    },
    "opencode": _PLAIN
    | {
        "enter is a new line": {_OPENCODE: {"keybinds": {"input_submit": "ctrl+return", "input_newline": "return"}}},
        "other keys": {_OPENCODE: {"keybinds": {"leader": "ctrl+o", "session_interrupt": "<leader>z"}}},
        "theme": {_OPENCODE: {"theme": "system"}},
        "no title": {"env": {"OPENCODE_DISABLE_TERMINAL_TITLE": "1"}},
        "still": {".local/state/opencode/kv.json": {"animations_enabled": False, "sidebar": "hide"}},
    },
}
TMUX = {
    "prefix": "set -g prefix C-s\nset -g escape-time 0\nset -g mode-keys vi\nbind -n Enter display hello",
    "base index": "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on",
    "synchronized": "set -g synchronize-panes on",
    "remain on exit": "set -g remain-on-exit on\nset -g exit-empty off",
    "extended keys": "set -s extended-keys on\nset -g default-terminal tmux-256color\nset -g focus-events on",
    "no alternate screen": "set -g alternate-screen off\nset -g history-limit 50",
}


def apply(world, agent, *names):
    """Give an agent that is already set up these of its settings, or tmux's, or HOOK."""
    for name in names:
        if name in TMUX:
            _merge(world, ".tmux.conf", TMUX[name] + "\n")
            continue
        for file, settings in (_their_hook(world, agent) if name == HOOK else SETTINGS[agent][name]).items():
            if file == "env":
                world.env |= settings
            else:
                _merge(world, file, settings)


def _merge(world, file, settings):
    read = tomllib.loads if file.endswith(".toml") else json.loads if file.endswith(".json") else str
    with suppress(FileNotFoundError):
        settings = _merged(read((world.home / file).read_text()), settings)
    if file.endswith(".toml"):
        settings = "".join(f"{to_toml(key)} = {to_toml(value)}\n" for key, value in settings.items())
    world.write(file, settings if isinstance(settings, str) else json.dumps(settings))


def _merged(old, new):
    if isinstance(old, dict):
        return old | {key: _merged(old[key], value) if key in old else value for key, value in new.items()}
    return old + new if isinstance(old, list) or (isinstance(old, str) and old.endswith("\n")) else new
