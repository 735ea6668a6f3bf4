"""The screen rules of the other agents, on screens that they really drew."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions import agents
from tess.sessions.agents.base import screen
from tess.sessions.panes import observe
from tess.sessions.system.tmux import Pane
from tests.sessions.agents.test_screens import SCREENS, look_at, text_of
from tests.support.records import record_of

COMMIT = "wants to run git add -A && git commit -m work"
EXPECTED = {
    "kimi-api-error": ("idle", "error: [provider.api_error] scripted failure"),
    "kimi-api-retry": ("working", "API error: 500 · scripted failure · Retrying (5/10)"),
    "kimi-approval": ("approval", COMMIT),
    "kimi-approval-write": ("approval", "wants to write /home/dev/worktrees/kimi-1/app/b.txt"),
    "kimi-idle": ("idle", ""),
    "kimi-idle-fresh": ("idle", ""),
    "kimi-interrupted": ("idle", "interrupted"),
    "kimi-question": ("question", "asks: Which db?"),
    "kimi-question-review": ("question", "asks: Ready to submit your answers?"),
    "kimi-queued": ("working", ""),
    "kimi-startup-trust": ("trust", "asks whether to trust /home/dev/repo"),
    "kimi-working": ("working", ""),
    "gemini-api-error": ("idle", "API Error: "),
    "gemini-api-retry": ("working", ""),
    "gemini-approval": ("approval", COMMIT),
    "gemini-approval-write": ("approval", "wants to write b.txt"),
    "gemini-idle": ("idle", ""),
    "gemini-interrupted": ("idle", "interrupted"),
    "gemini-question": ("question", "asks: Which db?"),
    "gemini-queued": ("working", ""),
    "gemini-startup-trust": ("trust", "asks whether to trust wt"),
    "gemini-working": ("working", ""),
    "opencode-api-error": ("idle", ""),
    "opencode-api-retry": ("working", "API error: scripted failure"),
    "opencode-approval": ("approval", COMMIT),
    "opencode-approval-write": ("approval", "wants to edit b.txt"),
    "opencode-idle": ("idle", ""),
    "opencode-idle-fresh": ("idle", ""),
    "opencode-interrupted": ("idle", "interrupted"),
    "opencode-question": ("question", "asks: Which db?"),
    "opencode-queued": ("working", ""),
    "opencode-working": ("working", ""),
    "amp-startup-login": ("menu", "shows: No API key found"),
    "cline-approval": ("approval", "wants to run touch l"),
    "cline-idle": ("idle", ""),
    "cline-startup-offer": ("menu", "shows an offer"),
    "cline-working": ("working", ""),
    "copilot-approval": ("approval", "wants to run touch q"),
    "copilot-idle": ("idle", ""),
    "copilot-startup-trust": ("trust", "asks whether to trust /home/dev/src/app"),
    "copilot-working": ("working", ""),
    "crush-approval": ("approval", "wants to run touch r"),
    "crush-idle": ("idle", ""),
    "crush-startup-init": ("menu", "asks: Would you like to initialize this project?"),
    "crush-working": ("working", ""),
    "pi-idle": ("idle", ""),
    "pi-working": ("working", ""),
    "qwen-approval": ("approval", "wants to run touch q"),
    "qwen-idle": ("idle", ""),
    "qwen-working": ("working", ""),
}


def look(name, text=None):
    return look_at(name, text, event="start" if agent_of(name).hooks.hooked else "")


def agent_of(name):
    return agents.require(name.split("-")[0])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_screen_alone_gives_the_state_and_what_is_asked(name):
    seen, (shows, detail) = look(name), EXPECTED[name]
    assert (seen.dialog.kind if seen.dialog else seen.state) == shows
    assert seen.detail.startswith(detail) if detail else seen.detail == ""
    has_box = agent_of(name).screen.box(Pane("%1", text=text_of(name))) is not None
    assert has_box == (shows in ("idle", "working") or name == "crush-approval")


@pytest.mark.parametrize("agent", ["gemini", "opencode"])
def test_it_is_not_ready_for_a_task_until_tess_s_hook_has_run(agent):
    assert look_at(f"{agent}-idle").state == "working"


@pytest.mark.parametrize(
    ("agent", "reply"), [("kimi", "● hello"), ("gemini", "✦ hello"), ("opencode", "Committed.\n\n     ▣")]
)
def test_a_reply_that_quotes_a_whole_dialog_is_not_one(agent, reply):
    quoted = "\n".join(f"     {line}" for line in text_of(f"{agent}-approval").rstrip().splitlines()[-14:])
    assert reply in text_of(f"{agent}-idle")
    assert look(agent, text_of(f"{agent}-idle").replace(reply, f"Shall I? (y/n)\n{quoted}\n{reply}")).state == "idle"


def test_opencode_s_chosen_button_is_known_by_its_colour():
    opencode, dialog = agents.get("opencode"), look("opencode-approval").dialog

    def cursor(*colours):
        labels = zip(colours, dialog.options, strict=True)
        return opencode.screen.cursor(
            "  ".join(f"\x1b[38;5;{colour}m{label}\x1b[38;5;15m" for colour, label in labels), dialog
        )

    assert [cursor(232, 8, 8), cursor(8, 232, 8), cursor(8, 8, 8)] == [0, 1, None]
    assert opencode.keyboard.answer(record_of("id", "one", "opencode"), dialog._replace(selected=1), 0) == ["Left"]
    assert not opencode.keyboard.answer(record_of("id", "one", "opencode"), dialog, 0)


@pytest.mark.parametrize(("agent", "event"), [("opencode", "start"), ("gemini", "start"), ("kimi", "")])
def test_an_agent_without_a_task_is_idle_in_a_pane_too_small_for_its_box(agent, event):
    pane = Pane("%1", text="  ┃\n  ~/app:oneis the 1.19.5\n", width=40, height=10)
    assert observe.judge(record_of("id", "one", agent, event=event), pane).state == "idle"
    assert observe.judge(record_of("id", "one", agent, event="start", in_turn=True), pane).state == "working"


@pytest.mark.parametrize(("still_for", "state"), [(0, "working"), (60, "blocked")])
def test_gemini_caught_redrawing_after_an_answer_is_not_blocked(still_for, state):
    pane = Pane("%1", text="\n".join(text_of("gemini-working").split("\n")[:5]), activity=int(time.time()) - still_for)
    assert observe.judge(record_of("id", "one", "gemini", event="asking", in_turn=True), pane).state == state


@pytest.mark.parametrize(
    ("event", "last", "state"),
    [
        ("tool", "gemini", "working"),
        ("prompt", "user", "working"),
        ("tool", "info", "idle"),
        ("prompt", "gemini", "idle"),
        ("start", "user", "idle"),
    ],
)
def test_gemini_s_transcript_tells_its_state_when_no_timer_shows(event, last, state, tmp_path):
    (log := tmp_path / "chat.jsonl").write_text(f'{{"id":"1","type":"{last}"}}\n{{"$set":{{}}}}\n')
    assert look_at("gemini-idle", event=event, in_turn=True, transcript=str(log)).state == state


def test_a_scroll_bar_beside_gemini_s_dialog_changes_nothing():
    barred = "\n".join(
        f"{line.rstrip()}█" if line.startswith("│") else line for line in text_of("gemini-approval").split("\n")
    )
    assert "│█" in barred and look("gemini", barred).dialog == look("gemini-approval").dialog


@pytest.mark.parametrize(
    ("event", "entries", "state"),
    [
        ("tool", "prompt call cancelled call", "idle"),
        ("tool", "prompt call cancelled call result", "idle"),
        ("prompt", "prompt call cancelled call result", "idle"),
        ("request", "prompt call notice call result", "working"),
        ("tool", "cancelled call result prompt call", "working"),
    ],
)
def test_what_gemini_writes_of_a_cancelled_call_is_no_new_turn(event, entries, state, tmp_path):
    lines = {
        "prompt": '{"type":"user","content":[{"text":"functionResponse"}]}\n',
        "call": '{"type":"gemini","content":"","toolCalls":[{"name":"run_shell_command"}]}\n',
        "result": '{"type":"user","content":[{"functionResponse":{}}]}\n',
        "cancelled": '{"type":"info","content":"Request cancelled."}\n',
        "notice": '{"type":"info","content":"Something else."}\n',
    }
    (log := tmp_path / "chat.jsonl").write_text("".join(lines[entry] for entry in entries.split()))
    assert look_at("gemini-idle", event=event, in_turn=True, transcript=str(log)).state == state


def test_gemini_s_answered_trust_dialog_is_no_dialog_while_it_restarts():
    logged = " Gemini CLI is restarting to apply the trust changes...\n[SessionSummary] No session files found\n"
    assert look("gemini", f"{text_of('gemini-startup-trust')}\n{logged}").state == "working"


LINES = sorted({line for name in EXPECTED for line in (SCREENS / f"{name}.txt").read_text().splitlines()})


@given(st.lists(st.sampled_from(LINES), max_size=60))
def test_any_mix_of_lines_is_read_without_failing(lines):
    for agent in sorted({name.split("-")[0] for name in EXPECTED}):
        seen = look(agent, "\n".join(lines) + "\n")
        assert bool(seen.dialog) == (seen.state == "blocked")


@pytest.mark.parametrize("below", [1, 2])
def test_the_first_line_of_crush_s_command_does_not_pass_for_all_of_it(below):
    lines = screen.unstyled(text_of("crush-approval")).split("\n")
    at = next(at for at, line in enumerate(lines) if "│   touch r " in line)
    lines.insert(at + below, " │".ljust(32) + lines[at][32:].replace("touch r", "rm -r x"))
    assert "several lines" in look("crush", "\n".join(lines)).detail
