"""The commands and files of the shell-script tess."""

import json
import shlex

import pytest

from tess.base import settings
from tess.base.errors import TessError, UsageError
from tess.intents import table
from tess.intents.table import command_line, spellings, user_commands
from tess.shell.admin import primers
from tests.support import agents
from tests.support.features import run
from tests.support.world import until

HOOK = "command -v tess >/dev/null 2>&1 && tess todo --hook || exit 0"
PRIMER = "<!-- tess-agent-primer (managed) -->\nUse `tess inbox` and hcom.\n<!-- /tess-agent-primer -->\n"


def read(line):
    table.load("tess.shell.verbs")
    command = command_line.read(shlex.split(line))
    return command and (command.step.verb, dict(command.step.slots))


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("todo ls", "todo list"),
        ("todos show --json", "todo list"),
        ("todo check 1a3 fff", "todo done 1a3 fff"),
        ("todo check 1", "todo done 1"),
        ("todo delete 2 14", "todo rm 2 14"),
        ("todo check 2 invoices", "todo add check 2 invoices"),
        ("todo x 1a3", "todo done 1a3"),
        ("todos done 1a3", "todo done 1a3"),
        ("todo uncheck 1a3", "todo reopen 1a3"),
        ("todo del 1a3", "todo rm 1a3"),
        ("todo prune", "todo clear"),
        ("todo file", "todo path"),
        ("todo new -p api rotate keys", "todo add -p api rotate keys"),
        ("todo buy milk", "todo add buy milk"),
        ("todo 'buy milk' -p home", "todo add 'buy milk' -p home"),
        ("todo check the logs", "todo add check the logs"),
        ("todo delete old branches", "todo add delete old branches"),
        ("todo clear the cache", "todo add clear the cache"),
        ("todo -p api", "todo list -p api"),
        ("r --plain", "resume --plain"),
        ("orch 'fix it' --model opus --dry-run", "orchestrate 'fix it' --model opus --dry-run"),
        ("orch off", "orchestrate off"),
        ("list", "ls"),
        ("worktrees", "wt"),
        ("agents --json", "status"),
        ("repos find api", "repos api"),
        ("menu", "help"),
        ("big 'say hi'", "local big 'say hi'"),
        ("followups", "reminders"),
        ("cal 3", "calendar 3"),
        ("commands create x", "commands new x"),
        ("claude x task --auto-mode", "claude x task --auto"),
        ("send Dentist Downtown -- late", "send 'Dentist Downtown' -- late"),
    ],
)
def test_its_spellings_mean_our_commands(theirs, ours):
    assert read(theirs) == read(ours) is not None


@pytest.mark.parametrize(
    "line",
    [
        "list the blocked sessions",
        "agents that are idle",
        "small change to the api",
        "msg billing to stop",
        "todo is it empty?",
    ],
)
def test_a_sentence_that_begins_with_one_stays_a_sentence(line):
    assert read(line) is None


@pytest.mark.parametrize(
    "line",
    [
        "kimi x task -f f --model m --effort e --tag t --budget 2 --readonly --can-deploy --dry-run",
        "inject x --timeout 5 --force --raw -- /compact",
        "approve x --option 2",
        "wait all --timeout 9",
        "report x --n 3 --json",
        "diff x --full --json",
        "watch on --phone --interval 5",
        "watch --once",
        "team - --dry-run --parallel",
        "ship x --merge --dry-run",
        "done x -y --dry-run",
        "kill x --dry-run",
        "new app x --repo a,b --all --base b",
        "path x app",
        "env x",
        "resume --plain --refresh",
        "todo done 1a3 2b4",
        "local small hi",
        *["digest", "clean", "branches", "spend", "update", "doctor", "listen", "voice", "help ship", "rm x"],
    ],
)
def test_its_commands_and_flags_are_taken(line):
    assert read(line)


def test_a_slip_is_not_added_as_a_todo_and_a_command_that_is_left_out_is_not_a_sentence(world):
    with pytest.raises(UsageError, match="did you mean todo done"):
        read("todo dnoe 1a3")
    assert "tess digest" in world.tess("inbox", "--peek", code=2).stderr
    assert "left out" in world.tess("loop", "claude", "fix the tests", code=2).stderr
    assert "tess help all" in world.tess("cheat", code=2).stderr
    assert "left out" in world.tess("startup", code=2).stderr
    assert not spellings.left_out(["launch", "claude", "on", "the", "login", "bug"])


def test_your_own_command_keeps_such_a_name(world):
    world.write(".config/tess/commands/list", "#!/bin/sh\n", 0o755)
    assert (read("list")[0], read("builtin list")[0]) == ("commands_run", "ls")


def test_its_hook_gives_the_todos_once_to_any_claude_session(world):
    assert world.run("sh", "-c", HOOK).stdout == ""
    world.write(".config/tess/config", 'TESS_STATE="$HOME/synced"\n')
    world.write("synced/todos.md", "# todos\n- [ ] (1a3) rotate the keys  ·  #app  ·  2026-07-19\n")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": HOOK}]}]}
    world.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    world.use_claude()
    world.run("claude", "-p", "SAY: outside")
    assert agents.times_heard(world, "(1a3) rotate the keys") == 1
    agents.spawn(world, "claude", "inside", "SAY: within")
    agents.await_reply(world, "inside", "within")
    assert agents.times_heard(world, "(1a3) rotate the keys") == 1


def test_a_bare_remote_is_a_github_organisation_and_fleet_means_the_listed_repos(world):
    world.make_repo("api")
    world.git("config", "--global", f"url.{world.home}/origins/.insteadOf", "https://github.com/your-org/")
    world.write(".config/tess/config", 'TESS_CORE="$TESS_WORKTREE_ROOT/mine"\nTESS_REPOS=api\nTESS_GIT_REMOTE=your-org')
    world.tess("new", "paging", "--fleet", cwd=world.repo)
    assert (world.home / "worktrees/paging/api/README.md").exists()
    url = world.git("config", "remote.origin.url", cwd=world.home / "worktrees/mine/api")
    assert url == "https://github.com/your-org/api.git"


def test_repositories_are_found_by_name_in_the_repo_dirs(world):
    for name in ("work/deep/api", "work/web", "my play/web", "work/node_modules/dep"):
        world.make_repo(name)
    world.write(".config/tess/config", """TESS_REPO_DIRS="~/src/work '$HOME/src/my play' /missing"\n""")
    assert sorted(repo["name"] for repo in world.json("repos")) == ["api", "web", "web"]
    run(world, "new", "API", "paging", cwd=world.home)
    assert (world.home / "worktrees/paging/api/README.md").exists()
    with pytest.raises(TessError, match="several repositories are called web"):
        run(world, "new", "web", "other", cwd=world.home)


def test_a_team_file_may_set_a_role_aside_and_work_in_this_folder(world):
    team = """
    defaults: {template: implement, feature: .}
    agents:
    - {prompt: look around, template: none}
    - {prompt: page it, feat: paging, count: 2}
    - {prompt: one half, feature: shared}
    - {prompt: the other half, feature: shared}
    """
    plans = run(world, "team", world.write("team.yaml", team), "--dry-run", cwd=world.repo).data
    assert (plans[0]["role"], plans[0]["dir"]) == ("", str(world.repo))
    assert [(plan["branch"], plan["tag"]) for plan in plans[1:3]] == [("paging-1", "paging"), ("paging-2", "paging")]
    assert plans[3]["dir"] == plans[4]["dir"]


def test_a_feature_or_a_tag_stands_for_all_its_agents(world):
    world.use_claude()
    team = """agents:
    - {name: one, feature: auth, tag: night}
    - {name: two, feature: auth}
    - {name: logs, feature: auth, tool: terminal}
    - {name: apart, tool: terminal, tag: night}
    """
    world.tess("team", "-", stdin=team)
    told = world.json("tell", "auth", "--", "SAY: heard")
    assert sorted(receipt["session"] for receipt in told) == ["one", "two"]
    until(lambda: all("heard" in world.json("report", name)["message"] for name in ("one", "two")))
    assert sorted(world.json("kill", "feature:auth", "--dry-run")) == ["logs", "one", "two"]
    assert sorted(world.json("kill", "tag:auth", "--dry-run")) == ["logs", "two"]
    assert "no session" in world.tess("kill", "tag:", code=1).stderr
    world.tess("done", "tag:night", "--yes", code=1)
    world.tess("kill", "tag:night")
    assert {row["name"] for row in world.json("status") if row["state"] == "died"} == {"one", "apart"}


def test_a_custom_command_gets_the_defaults_which_tess_itself_does_not_take_for_settings(world):
    script = '#!/bin/sh\necho "$TESS_VAULT|$TESS_HUB|$TESS_MAIN_BRANCH|${TESS_REPOS-unset}"\n"$@"\n'
    world.write(".config/tess/commands/show", script, 0o755)
    world.write(".config/tess/commands/README", "Put executable scripts here.\n")
    assert user_commands.names() == [command["name"] for command in world.json("commands")] == ["show"]
    vault = world.home / "Documents/tess-vault"
    done = world.tess("show", "tess", "brief", code=1)
    assert (done.stdout, "notes are off" in done.stderr) == (f"{vault}|{vault}/hub|main|\n", True)
    world.write(".config/tess/config", "TESS_VAULT='~/notes'\n")
    notes = world.home / "notes"
    assert world.tess("show", cwd=world.make_repo("old", "master")).stdout == f"{notes}|{notes}/hub|master|\n"


def test_a_setting_may_build_on_a_default(world):
    world.write(".config/tess/config", 'TESS_HUB="$TESS_VAULT/me"\nTESS_CORE=${TESS_WORKTREE_ROOT:-/own}/src\n')
    assert (settings.get("HUB"), settings.get("CORE")) == (f"{world.home}/Documents/tess-vault/me", "/own/src")


def test_its_primer_is_named_by_doctor_and_replaced_by_ours(world):
    claude = world.write(".claude/CLAUDE.md", f"Mine.\n\n{PRIMER}Mine too.\n".replace("\n", "\r\n"))
    kimi = world.write(".kimi-code/AGENTS.md", PRIMER)
    with pytest.raises(TessError, match="tess primer install"):
        primers.check()
    world.tess("primer", "install")
    assert claude.read_bytes().startswith(b"Mine.\r\n\r\nMine too.\r\n\r\n<!-- begin tess primer")
    assert "begin tess primer" in kimi.read_text() and "hcom" not in kimi.read_text() + claude.read_text()
    assert "hcom" in next(claude.parent.glob("CLAUDE.md.before-tess-*")).read_text()
    assert primers.check()
