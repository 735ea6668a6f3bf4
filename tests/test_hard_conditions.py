"""The whole product on a bad day: each case gets the right result or one sentence, and loses nothing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tess.base.errors import TessError
from tess.intents import dispatch, table
from tess.intents.table import Risk
from tess.intents.table.step import Step
from tess.sessions.history import index
from tess.shell import cli
from tests.support.history import past
from tests.support.user import ScriptedUser
from tests.support.world import until

ESCAPES = "\x1b]2;taken\x07\x1b[45m"
OWN_MOUNTS = ("unshare", "-rm")


def shell(world, script, *wrapper, code=None, **options):
    return world.run(*wrapper, "bash", "-c", script, code=code, **options)


def refusal(world, script):
    done = shell(world, script, code=1)
    (sentence,) = done.stderr.splitlines()
    assert sentence.startswith("tess: ")
    return sentence


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("tess team - <&-", "standard input is empty"),
        ("tess help >/dev/full", "No space left"),
        ("mkdir gone; cd gone; rmdir ../gone; tess new x", "the current folder has been removed"),
        (r"tess todo add $'caf\xe9'", "not UTF-8"),
        (r"printf 'caf\xe9' | tess team -", "not UTF-8"),
        ("tess team '~nobody-here'", "No such file"),
        ("ulimit -v 1000000; tess team <(yes)", "over 500,000 characters"),
        ("ulimit -v 1000000; yes | tess team -", "over 2,000,000 characters"),
    ],
)
def test_bad_input_gets_one_sentence(world, script, cause):
    assert cause in refusal(world, script)


def test_closed_streams_stop_no_command(world):
    shell(world, "tess todo add quietly <&- >&- 2>&-", code=0)
    assert [todo["text"] for todo in world.json("todo")] == ["quietly"]


def test_a_full_disk_leaves_notes_and_todos_as_they_were(world):
    script = """
        mount -t tmpfs -o size=64k none disk && cd disk && export HOME=$PWD TESS_VAULT=$PWD
        mkdir hub; printf '%4090s\\n' > hub/Log.md; tess todo add first > /dev/null; cat /dev/zero > fill 2> /dev/null
        ! tess add log -- one more line && ! tess add fresh -- a line && ! tess todo add second && ! tess status || exit
        wc -c < hub/Log.md; ls hub/Inbox; tess todo --json"""
    (world.home / "disk").mkdir()
    done = shell(world, script, *OWN_MOUNTS, code=0)
    size, todos = done.stdout.split("\n", 1)
    assert (size, [todo["text"] for todo in json.loads(todos)]) == ("4091", ["first"])
    assert ["space" in sentence for sentence in done.stderr.splitlines()] == [True] * 4


def test_in_a_read_only_home_the_repl_names_the_cause_and_goes_on(world):
    world.tess("todo", "add", "water the plants")
    world.tess("status", env={"TESS_WARM_MINUTES": "0"})  # a store that the service holds open can still be read
    pane = world.terminal(*OWN_MOUNTS, "sh", "-c", 'mount --bind -o ro "$HOME" "$HOME" && tess')
    world.await_text(pane, "see whether its folder")
    world.type(pane, "todo")
    assert "Exception" not in world.await_text(pane, "water the plants")


def test_the_models_runtime_keeps_no_telemetry(world):
    world.tess("parse", "--parser", "embedded", stdin='{"text": "get codex to fix the login", "sessions": []}')
    assert not list(world.home.rglob("*onnxruntime*"))


def test_a_session_lives_in_paths_with_spaces_and_accents_and_no_locale(world):
    home = world.write("Zoë's home/.gitconfig", (world.home / ".gitconfig").read_text()).parent
    repo = world.make_repo("café app")
    world.tmux("new-session", "-d")
    there = {"cwd": repo, "env": {"HOME": str(home), "LC_ALL": "C"}}
    world.tess("terminal", "one", "echo héllo > é.txt", **there)
    until((home / "worktrees/one/café app/é.txt").exists)
    world.tess("merge", "one", "--yes", **there)
    world.tess("done", "one", "--yes", **there)
    assert (repo / "é.txt").read_text() == "héllo\n"


def test_a_damaged_index_needs_no_restart_of_any_thread(world):
    key, _ = past(world, "rotate the signing keys")

    def listed():
        return [row.id for row in dispatch.run(ScriptedUser(), Step("resume", {"plain": True, "limit": 5})).data]

    with ThreadPoolExecutor(1) as other:
        assert listed() == other.submit(listed).result() == [key]
        file = index.folder() / "index.db"
        index.db().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shell(world, f"yes | head -c {file.stat().st_size} | dd of={file} bs=4096 seek=1 conv=notrunc", code=0)
        index.db().execute("PRAGMA shrink_memory")
        other.submit(lambda: index.db().execute("PRAGMA shrink_memory").fetchall()).result()
        with pytest.raises(TessError, match="was damaged"):
            listed()
        assert listed() == other.submit(listed).result() == [key]


@pytest.fixture
def escapes(world, monkeypatch):
    """A session, a file, a commit, a todo, a note and a transcript that all hold terminal escapes."""
    world.tess("terminal", "one", f"printf '%s' '{ESCAPES}'printed", cwd=world.repo)
    world.commit(world.row("one")["dir"], f"{ESCAPES}named", f"{ESCAPES}held\n", f"{ESCAPES}committed")
    world.write(".config/tess/state/todos.md", f"- [ ] {ESCAPES}listed\n")
    world.write("vault/hub/NOW.md", f"{ESCAPES}noted\n")
    world.write("vault/People/Ada.md", f"{ESCAPES}met\n")
    world.write("vault/Companies/Acme.md", f"{ESCAPES}met\n")
    past(world, f"{ESCAPES}said")
    world.env["TESS_VAULT"] = str(world.home / "vault")
    monkeypatch.setenv("TESS_VAULT", world.env["TESS_VAULT"])


def test_every_reading_verb_prints_json_and_no_escapes(escapes, monkeypatch, capsys):
    ways_in = {"repl", "cockpit", "mcp", "voice", "local", "parse", "attach", "open", "completion offers", "answer"}
    need_more = {"compare", "mic", "messages", "chat", "calls", "calendar", "doctor"}
    given = {"completion": ["bash"], "note": ["now"], "path": ["one"], "resume": ["--plain"]}
    given |= {"person": ["Ada"], "company": ["Acme"]}
    table.load("tess.shell.verbs")
    for verb in table.verbs().values():
        if verb.risk is Risk.READ and verb.command not in ways_in | need_more:
            words = ["tess", *verb.command.split(), *given.get(verb.command, ["one"] * bool(verb.session_slot))]
            for flags, check in (([], str), (["--json"], json.loads)):
                monkeypatch.setattr("sys.argv", words + flags)
                assert cli.main() == 0, words
                printed = capsys.readouterr().out
                assert not {"\x1b", "\x07"} & set(printed), words
                check(printed)


def test_escapes_reach_neither_the_repl_nor_the_cockpit(world, escapes):
    def sees(pane, text):
        world.await_text(pane, text)
        assert "\x1b[45m" not in world.tmux("capture-pane", "-p", "-e", "-t", pane)
        assert world.tmux("display", "-p", "-t", pane, "#{pane_title}") != "taken"

    repl, cockpit = world.terminal("tess"), world.terminal("tess", "cockpit")
    sees(repl, "1 idle")
    for line, text in {
        "diff one --full": "+held",
        "todo": "listed",
        "brief": "noted",
        "resume --plain": "said",
    }.items():
        world.type(repl, line)
        sees(repl, text)
    sees(cockpit, "printed")
    world.tmux("send-keys", "-t", cockpit, "f")
    sees(cockpit, "+held")
