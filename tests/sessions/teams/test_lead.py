import json
from pathlib import Path

from tests.support import agents
from tests.support.world import until


def tool(name, /, **arguments):
    """A step for the mock model. A script inside it is escaped, so that only its own agent reads it."""
    escaped = json.dumps(arguments).replace(" ;; ", " \\u003b; ")
    for directive in ("RUN", "SAY"):
        escaped = escaped.replace(f"{directive}:", f"{directive}\\u003a")
    return f"TOOL: mcp__tess__{name} {escaped}"


def news(world):
    """What tess has told the lead, in order."""
    texts = [text for text in agents.heard(world, "News from tess. ") if "[{" in text]
    found = [part for text in texts for part in text.split("instructions for you: ")[1:]]
    return [item for part in found for item in json.JSONDecoder().raw_decode(part)[0]]


def await_news(world, **fields):
    return until(
        lambda: next((item for item in news(world) if fields.items() <= item.items()), None),
        60,
        lambda: f"no {fields} in {news(world)}\n{world.screen(world.row('lead')['pane'])}",
    )


def receipts(world):
    return [(receipt["action"].split(' "')[0], receipt["state"]) for receipt in world.json("receipts")]


def test_a_dry_run_and_a_bad_goal_start_nothing(world):
    world.use_claude()
    [plan] = world.json("orchestrate", "page the orders", "--model", "opus", "--effort", "high", "--dry-run")
    assert (plan["name"], plan["model"], plan["effort"], plan["dir"]) == ("lead", "opus", "high", str(world.repo))
    assert "needs a goal" in world.tess("orchestrate", " ", code=2).stderr
    assert "contradict" in world.tess("orchestrate", "page the orders", "--auto", "--readonly", code=2).stderr
    assert "cannot lead" in world.tess("orchestrate", "page the orders", "--agent", "terminal", code=1).stderr
    assert "no lead" in world.tess("orchestrate", "off").stdout
    assert world.json("status") == world.json("rights") == []


def test_a_lead_spawns_hears_steers_and_ships_with_a_yes(world):
    world.use_claude()
    world.use_github()
    work = "RUN: echo paged > orders.txt && git add . && git commit -qm Page ;; SAY: the orders are paged"
    steps = [
        tool("spawn", name="greedy", text="x", budget=6),
        tool("spawn", name="pager", text=work, budget=2),
        "SAY: one worker started",
    ]
    world.tess("orchestrate", " ;; ".join(steps), "--budget", "5")
    blocked = await_news(world, session="pager", event="blocked")
    assert "already leading" in world.tess("orchestrate", "another goal", code=1).stderr
    assert agents.heard(world, "You are the lead")
    assert {each["name"]: each["budget"] for each in world.json("spend")["sessions"]} == {"lead": 3, "pager": 2}

    world.tess("tell", "lead", tool("approve", session="pager", dialog=blocked["dialog"]))
    [asked] = until(lambda: world.json("rights")[0]["requests"])
    world.tess("approve", asked["name"])
    assert await_news(world, session="pager", event="finished")["last_message"] == "the orders are paged"

    world.tess("tell", "lead", tool("ship", session="pager"))
    [asked] = until(lambda: world.json("rights")[0]["requests"])
    assert world.git("branch", "--list", "pager", cwd=world.origin) == ""
    world.tess("approve", asked["name"], "--yes")
    assert world.git("show", "pager:orders.txt", cwd=world.origin) == "paged"
    assert "pull request" in await_news(world, request=asked["id"], state="done")["outcome"]

    world.tmux("kill-pane", "-t", world.row("pager")["pane"])
    await_news(world, session="pager", event="died")
    world.tess("tell", "lead", "SAY: the goal is met")
    until(lambda: "the goal is met" in world.json("report", "lead", "--n", "5")["messages"])

    assert world.json("orchestrate", "off") == {"leads": ["lead"], "sessions": ["pager"]}
    assert [row["name"] for row in world.json("status")] == ["pager"]
    assert world.json("rights") == []
    assert [entry for entry in receipts(world) if not entry[0].startswith("orchestrate")] == [
        ("spawn greedy (budget 6)", "refused"),
        ("spawn pager (claude, budget 2)", "done"),
        ("approve pager, which wants to run echo paged > orders.txt && git add . && git commit -qm Page", "done"),
        ("ship pager", "done"),
    ]


def test_the_shell_of_a_lead_or_a_worker_has_no_more_rights(world):
    world.use_claude()
    world.tess("terminal", "users", "cat")
    script = world.write(
        "try.sh",
        """exec > "$TMPDIR/$1.log" 2>&1
        tess status
        tess tell users hello
        tess claude wild task --can-deploy
        tess claude wild --file README.md
        tess status --host box
        tess budget lead 100 --yes
        tess kill worker --yes
        env -u TESS_SESSION -u CLAUDECODE tess kill users --yes
        echo end
        """,
    )
    steps = [
        tool("spawn", name="worker", text=f"RUN: sh {script} worker ;; RUN: git push origin HEAD", auto=True),
        f"RUN: sh {script} lead",
    ]
    world.tess("orchestrate", " ;; ".join(steps), "--auto")

    def log(name):
        file = Path(world.home, "tmp", f"{name}.log")
        return until(lambda: file.exists() and file.read_text().endswith("end\n") and file.read_text(), 90)

    status, rest = log("lead").split("✗", 1)
    assert "worker" in status
    assert "users" not in status
    for refusal in (
        "--can-deploy",
        "its --file",
        "other machines",
        "only the user can run budget",
        "waits for the user",
    ):
        assert refusal in rest
    assert rest.count('holds a lease on a session "users"') == 2
    assert log("worker").count("do nothing else") == 7
    until(lambda: "only through tess ship" in json.dumps(agents.requests(world)))
    assert world.git("branch", "--list", "worker", cwd=world.origin) == ""
    assert {row["name"]: row["state"] != "died" for row in world.json("status")} == dict.fromkeys(
        ("users", "lead", "worker"), True
    )


def test_a_read_only_codex_leads_read_only_workers(world):
    agents.use(world, "claude", "codex")
    goal = tool("spawn", name="look", agent="claude", text="RUN: touch made ;; SAY: looked") + " ;; SAY: started"
    world.tess("orchestrate", goal, "--agent", "codex", "--readonly")
    assert await_news(world, session="look", event="finished")["last_message"] == "looked"
    assert not Path(world.row("look")["dir"], "made").exists()
