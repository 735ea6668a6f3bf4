import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.sessions.launch import roles
from tess.sessions.teams import team_file
from tests.support import agents
from tests.support.features import branches, run
from tests.support.user import ScriptedUser
from tests.support.world import until

TEAM = """defaults: { model: sonnet, effort: high }
agents:
- { name: pager, feature: cursor-paging, role: implement, prompt: "page the orders list by cursor" }
- { name: leak, feature: worker-leak, role: investigate, prompt: "find why the worker grows", readonly: true }
"""


def planned(world, text):
    return run(world, "team", world.write("team.yaml", text), "--dry-run", cwd=world.repo).data


@pytest.mark.parametrize(
    "saved",
    [TEAM, "\ufeff" + TEAM.replace("\n", "\r\n"), TEAM.replace("role: ", "Template:\xa0"), f"```yaml\n{TEAM}```\n"],
)
def test_a_dry_run_shows_the_plan_and_makes_nothing(world, saved):
    pager, leak = planned(world, saved)
    assert (pager["name"], pager["branch"], pager["model"], pager["readonly"]) == (
        "pager",
        "cursor-paging",
        "sonnet",
        False,
    )
    assert (leak["role"], leak["readonly"], leak["task"]) == ("investigate", True, "find why the worker grows")
    assert branches(world) == ["main"]


def test_copies_that_write_get_a_worktree_each_and_defaults_give_way(world):
    plan = planned(
        world,
        """defaults: &all { auto: yes, model: sonnet }
agents:
- { feat: try, count: 2, prompt: x, can-deploy: true }
- { <<: *all, name: 1.10, model: opus, prompt: no }
- { feature: try-1, role: review, count: 2 }
- { name: tests, tool: terminal, feature: try-1, prompt: make test }
""",
    )
    assert [(entry["name"], entry["branch"], entry["auto"], entry["model"]) for entry in plan] == [
        ("try-1", "try-1", True, "sonnet"),
        ("try-2", "try-2", True, "sonnet"),
        ("1.10", "1.10", True, "opus"),
        ("try-1-review-1", "try-1", False, "sonnet"),
        ("try-1-review-2", "try-1", False, "sonnet"),
        ("tests", "try-1", False, ""),
    ]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("- name: c\n  promt: x", 'line 6: no key "promt"; did you mean prompt?'),
        ("- name: c\n  role: reveiw", 'line 6: no role "reveiw"; did you mean review?'),
        ("- name: c\n  tool: claud", "line 6: no agent"),
        ("- { name: pager }", "line 5: two agents are called pager"),
        ("- { name: status }", "line 5: .* is a command"),
        ("- { name: c, count: 0 }", "line 5: count takes a whole number"),
        ("- { name: c, budget: lots }", "line 5: budget takes dollars"),
        ("- { name: c, auto: maybe }", "line 5: auto takes true or false"),
        ("- { name: c, auto: true, readonly: true }", "line 5: .*contradict"),
        ("- { name: c, name: d }", "line 5: name is given twice"),
        ("- { name: c, prompt: this, and that }", "line 5: .*commas in quotes"),
        ("- { name: c, repo: nowhere }", "line 5: no repo"),
        ('- { name: "c }\n\n', "line 5: not YAML"),
        ("- name: c\n\tprompt: x", "line 6: .*indent with spaces"),
        ("- &c { <<: *c }", "line 5"),
        ("- " + "[" * 5000, "not YAML"),
        ("agent: []", "line 5"),
        ("#" * 600_000, "over 500,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_its_line_before_anything_starts(world, more, message):
    with pytest.raises(TessError, match=message):
        run(world, "team", "-", user=ScriptedUser(stdin=TEAM + more), cwd=world.repo)
    assert branches(world) == ["main"]


@given(st.lists(st.sampled_from([*"{}[]:,-\n \"'&*!|\\a1\0", "agents:", "defaults:", "name: ", "count: ", "<<: "])))
def test_any_text_is_a_team_or_a_fault(pieces):
    try:
        assert team_file.read("".join(pieces))[1]
    except team_file.Fault as fault:
        assert str(fault).startswith("line ")


def test_a_team_starts_with_its_templates_and_one_failure_stops_no_other(world):
    world.use_claude()
    world.write(".config/tess/templates/Scribe.md", "\ufeffWrite it all down.\r\n")
    world.write(".config/tess/hooks/before_session_create", '#!/bin/sh\ntest "$TESS_NAME" != doomed\n', 0o755)
    team = "agents:\n- {name: a, feature: notes, role: scribe, prompt: 'SAY: one'}\n- {name: doomed, tool: terminal}\n"
    team += "- {name: b, feature: notes, role: review, prompt: 'SAY: two'}\n"
    done = world.tess("team", "-", "--parallel", stdin=team, code=1)
    assert "✗ spawn doomed" in done.stdout
    rows = world.json("status", "notes")
    assert sorted((row["name"], row["task"]) for row in rows) == [("a", "SAY: one"), ("b", "SAY: two")]
    for prompt in ("Write it all down.\n\nSAY: one", f"{roles.text('review')}\n\nSAY: two"):
        until(lambda prompt=prompt: json.dumps(prompt)[1:-1] in json.dumps(agents.requests(world)))
    assert run(world, "claude", "c", "look", "--role", "review", "--dry-run").data[0]["readonly"]
