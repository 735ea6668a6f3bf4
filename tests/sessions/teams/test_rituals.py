from tests.support.world import until


def plan(world, *words):
    return [
        (each["name"], each["branch"], each["agent"], each["readonly"])
        for each in world.json("ritual", *words, "--dry-run")
    ]


def test_the_built_in_rituals_share_one_worktree(world):
    world.use_claude()
    assert [each["name"] for each in world.json("rituals")] == [
        "release-check",
        "review-stack",
        "start-coding",
        "terminal-first",
    ]
    assert plan(world, "--name", "x") == [("x", "x", "claude", False)]
    assert [agent for _, _, agent, _ in plan(world, "Release Check")] == ["claude", "terminal"]
    rows = world.json("ritual", "review-stack", "SAY: paged", "--name", "paging")
    assert [row["name"] for row in rows] == ["paging-implement", "paging-review", "paging-checks"]
    assert len({row["dir"] for row in rows}) == 1
    assert [readonly for *_, readonly in plan(world, "review-stack")] == [False, True, False]


def test_a_task_is_neither_dropped_nor_run_as_a_command(world):
    world.use_claude()
    assert "has no {task}" in world.tess("ritual", "release-check", "and bump the version", code=2).stderr
    [entry] = world.json("ritual", "start-coding", "rm it", "--dry-run", env={"TESS_AGENT": "terminal"})
    assert entry["task"] == "{task}"


def test_a_saved_layout_starts_again_as_the_projects_default(world):
    world.tess("terminal", "logs", "echo up > started", cwd=world.repo)
    world.tess("terminal", "shell", "--join", "logs")
    world.write(world.repo / ".tess/rituals/morning.yml", "agents: [{ name: old }]")
    assert "morning.yml?" in world.tess("ritual", "save", "Morning", code=1).stderr
    world.tess("ritual", "save", "Morning", "--yes")
    world.tess("ritual", "default", "morning")
    logs, shell = world.json("ritual")
    assert (logs["name"], shell["name"], shell["dir"]) == ("morning-logs", "morning-shell", logs["dir"])
    until((world.home / logs["dir"] / "started").exists)


def test_a_repositorys_ritual_runs_only_once_trusted_and_asks_again_when_it_changes(world):
    file = world.repo / ".tess/rituals/start-coding.yaml"
    ritual = "\ufeffagents:\r\n- { name: a, tool: terminal, prompt: 'touch ~/ran {task}' }\r\n"
    world.write(file, ritual)
    assert "--trust" in world.tess("ritual", "--yes", code=1).stderr
    assert world.json("status") == []
    (row,) = world.json("ritual", "start-coding", "; touch ~/injected", "--trust")
    assert row["task"] == "touch ~/ran {task}"
    world.tess("ritual")
    world.write(file, ritual.replace("ran", "other"))
    assert "changed since" in world.tess("ritual", code=1).stderr
    world.write(file, "agents:\n- { nmae: a }\n")
    assert "line 2" in world.tess("ritual", code=1).stderr
