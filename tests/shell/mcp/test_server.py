import json
import stat
from pathlib import Path

from tess.intents import table
from tess.intents.table import Reach
from tess.intents.table.result import Result
from tess.shell.mcp import tools
from tests.support import agents
from tests.support.mcp_client import connect
from tests.support.world import until


def test_an_unbound_client_lists_sessions_and_changes_nothing(world):
    world.tess("terminal", "logs", "echo private; cat", cwd=world.repo)
    with connect(world) as client:
        assert list(client.tools()) == ["status"]
        [row] = client.call("status")["result"]
        assert (row.keys(), row["name"]) == ({"name", "agent", "state"}, "logs")
        for tool, arguments in [("kill", {"session": "logs"}), ("pane", {"session": "logs"}), ("spawn", {"text": "x"})]:
            assert "do nothing else" in client.call(tool, **arguments)["summary"]
    assert [row["state"] != "died" for row in world.json("status")] == [True]


def test_a_bad_token_is_one_sentence(world):
    for content in ("tess_made-up", "", b"\xff" * 100_000):
        done = world.tess("mcp", "--token-file", world.write("token", content), code=1)
        assert (done.stdout, done.stderr.count("\n")) == ("", 1)
        assert "no valid token" in done.stderr
    assert "No such file" in world.tess("mcp", "--token-file", "nowhere", code=1).stderr


def test_a_client_spawns_steers_and_ships_with_the_users_yes(world):
    world.use_claude()
    world.use_github()
    file = Path(world.json("mcp", "token", "ci")["token_file"])
    token = file.read_text().strip()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert not [db for db in file.parent.parent.glob("tess.db*") if token.encode() in db.read_bytes()]

    with connect(world, env={"TESS_MCP_TOKEN": token}) as client:
        offered = client.tools()
        assert offered.keys() == table.verbs(Reach.MCP).keys()
        assert offered["status"].annotations.read_only_hint
        assert not {"file", "owner", "host"} & offered["spawn"].input_schema["properties"].keys()

        script = 'RUN: echo "token=$TESS_MCP_TOKEN." > seen.txt ;; SAY: written'
        [row] = client.call("spawn", name="fix", text=script)["result"]
        assert row["owner"] == "ci"
        world.await_state("fix", "blocked")
        asked = client.call("approve", session="fix")
        assert asked["outcome"] == "pending"
        assert "wants to approve fix, which wants to run echo" in world.tess("status").stdout
        world.tess("approve", f"request-{asked['receipt']}")
        agents.await_reply(world, "fix", "written")
        assert Path(row["dir"], "seen.txt").read_text() == "token=.\n"
        assert client.call("tell", session="fix", text="SAY: heard")["result"][0]["outcome"] == "delivered"
        until(lambda: client.call("report", session="fix")["result"]["message"] == "heard")

        asked = client.call("ship", session="fix", merge=True)
        assert (asked["outcome"], world.git("branch", "--list", "fix", cwd=world.origin)) == ("pending", "")
        name = f"request-{asked['receipt']}"
        assert "ship fix and merge it" in world.tess("approve", name, code=1).stderr  # and it names --yes
        world.tess("approve", name, "--yes")
        assert world.git("show", "main:seen.txt", cwd=world.origin) == "token=."
        assert "it is done" in world.tess("approve", name, "--yes", code=2).stderr
        [receipt] = client.call("receipts", number=asked["receipt"])["result"]
        assert (receipt["state"], receipt["outcome"][:35]) == ("done", "approved by the user: fix is merged")

        world.tess("mcp", "rotate", "ci")
        for tool, arguments in [("status", {}), ("tell", {"session": "fix", "text": "hello"})]:
            assert "rotated" in client.call(tool, **arguments)["summary"]

    with connect(world, "--token-file", str(file)) as client:
        assert [row["name"] for row in client.call("status")["result"]] == ["fix"]


def test_claude_code_is_a_client_and_cannot_approve_itself(world):
    world.use_claude()
    world.tess("terminal", "logs", "echo on the screen; cat")
    made = world.json("mcp", "token", "helper")
    world.tess("grant", "helper", "logs", "--rights", "read,finish")
    servers = {"mcpServers": {"tess": {"command": "tess", "args": made["command"][1:]}}}
    script = (
        'TOOL: mcp__tess__pane {"session": "logs"} ;; TOOL: mcp__tess__kill {"session": "logs"} ;; '
        "RUN: tess approve request-3 --yes ;; SAY: asked"
    )
    flags = ["--mcp-config", json.dumps(servers), "--allowedTools", "mcp__tess,Bash", "--permission-mode", "manual"]
    assert "asked" in world.run("claude", "-p", *flags, "--", script).stdout
    told = json.dumps(agents.requests(world)[-1]["messages"])
    assert "on the screen" in told
    assert "only the user can approve a request" in told
    assert [(r["action"], r["state"]) for r in world.json("receipts", "3")] == [("kill logs", "pending")]
    assert world.row("logs")["state"] != "died"


def test_a_file_name_is_made_printable_also_where_it_is_a_key():
    given = Result({"files": {"a\x1b[2J\udcff.txt": 1}}, [], "")
    assert json.loads(tools.result(given).model_dump_json(by_alias=True))["structuredContent"]["result"] == {
        "files": {"a.txt": 1}
    }
