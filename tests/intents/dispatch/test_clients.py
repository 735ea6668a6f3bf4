"""A client's rights, through the call that the MCP server makes."""

import json
import os
import time
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError, UsageError
from tess.intents import dispatch, table
from tess.intents.dispatch.clients import offer
from tess.intents.table import command_line
from tess.intents.table.step import Step
from tess.sessions import store
from tess.sessions.fleet import events, snapshot, wait
from tess.sessions.launch import stop
from tess.sessions.rights import allowances, callers, identities, receipts
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.store import records
from tess.shell.conversation import Conversation
from tess.shell.mcp import server
from tests.support.paper_fleet import Talk, brief
from tests.support.user import ScriptedUser, text_of
from tests.support.world import until


def as_user(line, *answers):
    return dispatch.command(ScriptedUser(*answers), command_line.read(line.split()).step)


def client(name="ci", flags=""):
    caller = callers.of_token(Path(as_user(f"mcp token {name} {flags}").data["token_file"]).read_text())
    return lambda tool, /, **arguments: server.call(caller, tool, arguments).structured_content


@pytest.fixture
def terminal(world):
    """Starts a session without the cost of an agent."""
    os.chdir(world.repo)

    def start(name, owner="", command="cat"):
        dispatch.run(
            ScriptedUser(), Step("spawn", {"name": name, "text": command, "agent": "terminal", "owner": owner})
        )
        return records.get(name)

    return start


def test_a_client_sees_only_its_own_sessions(terminal):
    ci, other = client(), client("other")
    terminal("mine", "ci"), terminal("users"), terminal("theirs", "other")
    assert [row["name"] for row in ci("status")["result"]] == ["mine"]
    assert [row["name"] for row in ci("digest")["result"]] == ["mine"]
    assert [diff["branch"] for diff in ci("diff", session="all")["result"]] == ["mine"]
    for verb in offer.verbs().values():
        if "session" in verb.slots and verb.name != "grant":
            extra = {"text": "hello"} if "text" in verb.slots else {}
            real, made_up = (ci(verb.name, session=name, **extra) for name in ("users", "usars"))
            assert real["outcome"] == "refused", verb.name
            assert real["summary"].replace("users", "usars") == made_up["summary"]
    assert {receipt["task"] for receipt in other("receipts")["result"]} == {"other"}
    assert "no receipt 1" in other("receipts", number=1)["summary"]
    assert [task["sessions"] for task in other("rights")["result"]] == [["theirs"]]
    assert other("rights", task="ci")["outcome"] == "refused"


def test_a_read_only_client_syncs_only_after_a_yes(terminal):
    writer, reader = client(), client("reader", "--readonly")
    terminal("mine", "ci"), terminal("theirs", "reader")
    assert "up to date" in writer("sync", session="mine")["summary"]
    assert reader("sync", session="theirs")["outcome"] == "pending"


def test_the_tools_are_the_reviewed_ones():
    """A verb that gains Reach.MCP must show nothing of other sessions, and be added here."""
    reviewed = (
        "approve choose deny diff digest done grant kill merge pane path receipts report rights ship spawn status tell "
        "todo_add todo_done todo_list wait redo undo when compare forward pr sync test interrupt queue unsend "
        "ritual_list wt lease_end"
    )
    assert offer.verbs().keys() <= set(reviewed.split())
    assert not [verb.name for verb in offer.verbs().values() if verb.heading in ("notes", "mac", "history")]


def test_a_lease_gives_its_named_rights_until_it_ends(terminal, monkeypatch):
    ci = client()
    terminal("logs", command="printf 'line %s\\n' $(seq 500); cat")
    asked = ci("grant", session="logs", rights=["read"], minutes=5)
    assert (asked["outcome"], ci("pane", session="logs")["outcome"]) == ("pending", "refused")
    as_user(f"approve request-{asked['receipt']}", True)
    until(lambda: ci("pane", session="logs", lines=2)["result"] == "line 499\nline 500")
    assert "lacks the right to steer" in ci("tell", session="logs", text="hello")["summary"]
    assert "lacks the right to finish" in ci("kill", session="logs")["summary"]

    with monkeypatch.context() as later:
        later.setattr(time, "time", partial(float, time.time() + 301))
        assert (ci("pane", session="logs")["outcome"], ci("status")["result"]) == ("refused", [])

    as_user("grant ci logs --rights finish")
    asked = ci("kill", session="logs")
    as_user("revoke ci logs")
    with pytest.raises(TessError, match="lapsed"):
        as_user(f"approve request-{asked['receipt']}", True)
    assert not records.get("logs").stopped
    for terms in ("--minutes 31", "--minutes 0", "--rights everything"):
        with pytest.raises(UsageError):
            as_user(f"grant ci logs {terms}")


def test_a_client_lists_rituals_and_its_worktrees_and_gives_up_a_lease(terminal):
    ci, other = client(), client("other")
    terminal("mine", "ci"), terminal("logs"), terminal("users")
    as_user("grant ci logs --rights read"), as_user("grant other logs")
    assert "review-stack" in [ritual["name"] for ritual in ci("ritual_list")["result"]]
    assert sorted(tree["branch"] for tree in ci("wt")["result"]) == ["logs", "mine"]
    assert ci("lease_end", session="logs", task="other")["outcome"] == "refused"
    assert ci("lease_end", session="mine")["outcome"] == "failed"
    assert ci("lease_end", session="logs")["outcome"] == "done"
    assert [tree["branch"] for tree in ci("wt")["result"]] == ["mine"]
    assert (ci("pane", session="logs")["outcome"], other("pane", session="logs")["outcome"]) == ("refused", "done")


def test_a_wait_tells_nothing_once_the_lease_has_ended(terminal, monkeypatch):
    ci = client()
    terminal("logs")
    as_user("grant ci logs")
    monkeypatch.setattr(wait, "until_free", lambda *_: as_user("revoke ci logs") and ("idle", [snapshot.row("logs")]))
    assert ci("wait", session="logs")["outcome"] == "refused"


def test_a_pane_read_is_bounded_and_has_no_escapes(terminal):
    ci = client()
    terminal("noisy", "ci", "for i in $(seq 1900); do printf '\\033[31m%070d\\033[0m\\n' $i; done; echo end; cat")
    until(lambda: ci("pane", session="noisy", lines=1)["result"] == "end")
    text = ci("pane", session="noisy", lines=10**12)["result"]
    assert 60_000 < len(text.encode()) <= 65536
    assert "\x1b" not in text


def test_a_yes_is_for_that_exact_call_and_that_very_work(world, terminal):
    ci = client()
    worker = terminal("fix", "ci")
    world.commit(worker.dir, "a.txt", "reviewed\n")
    first = ci("merge", session="fix")["receipt"]
    assert ci("merge", session="fix")["receipt"] == first
    assert as_user(f"approve request-{first}", False).code == 1
    Path(worker.dir, "a.txt").write_text("slipped in\n")
    with pytest.raises(TessError, match="fix has changed since ci asked"):
        as_user(f"approve request-{first}", True)
    assert not (world.repo / "a.txt").exists()

    denied = ci("done", session="fix")["receipt"]
    as_user(f"deny request-{denied}")
    stale = ci("kill", session="fix")["receipt"]
    stop.rename(worker, "renamed")
    terminal("other", "ci")
    records.update(records.get("other"), name="fix")
    with pytest.raises(TessError, match="has changed"):
        as_user(f"approve request-{stale}", True)
    assert "one session at a time" in ci("kill", session="all")["summary"]
    states = [(receipt["action"], receipt["state"]) for receipt in as_user("receipts").data[1:]]
    assert states == [
        ("merge fix", "lapsed"),
        ("tear down fix", "denied"),
        ("kill fix", "lapsed"),
        ("kill all", "refused"),
    ]
    assert not any(record.stopped for record in records.open_sessions())


def test_requests_are_few_and_end_with_time_or_the_token(world, monkeypatch):
    ci = client()
    outcomes = [ci("todo_add", text=f"item {number}")["outcome"] for number in range(receipts.MAX_PENDING + 1)]
    assert outcomes == ["pending"] * receipts.MAX_PENDING + ["refused"]
    assert as_user("todo").data == []
    as_user("approve request-2")
    assert [todo["text"] for todo in as_user("todo").data] == ["item 0"]
    assert "too long" in ci("todo_add", text="x" * 3000)["summary"]
    with monkeypatch.context() as later:
        later.setattr(time, "time", partial(float, time.time() + receipts.PENDING_SECONDS))
        assert (receipts.pending(), as_user("receipts 3").data[0]["state"]) == ([], "lapsed")
    as_user("mcp rotate ci")
    with pytest.raises(TessError, match="it is lapsed"):
        as_user("approve request-3")


def test_a_later_task_of_the_same_name_inherits_nothing(terminal):
    old = client()
    terminal("left", "ci")
    as_user("revoke ci")
    new = client()
    assert "revoked" in old("status")["summary"]
    assert (new("status")["result"], len(new("receipts")["result"])) == ([], 1)
    assert [r["action"] for r in as_user("receipts").data] == ["make a token", "revoke the token", "make a token"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"auto": True}, "does not have --auto"),
        ({"can_deploy": True}, "does not have --can-deploy"),
        ({"budget": 5.01}, "only $5.00 left"),
        ({"budget": None}, "needs a budget"),
        ({"budget": -1}, "above 0"),
        ({"agent": "Terminal"}, "cannot start one"),
        ({"agent": "claude,codex"}, "no agent"),
        ({"agent": "sh"}, "no agent"),
        ({"name": "."}, "user's own folder"),
        ({"name": "users"}, "is taken"),
        ({"name": "request-7"}, "is taken"),
        ({"join": "users"}, "only a session that it spawned"),
        ({"repo": ["../other"]}, "not by the path"),
        ({"file": "notes.txt"}, "no argument"),
        ({"owner": ""}, "no argument"),
        ({"host": "box"}, "no argument"),
        ({"readonly": "no"}, "true or false"),
    ],
)
def test_a_spawn_gets_no_more_than_the_task_has(arguments, reason):
    ci = client(flags="--budget 5")
    records.add(records.Record("1", "users", "claude"))
    reply = ci("spawn", **{"text": "fix it", "budget": 1} | arguments)
    assert reply["outcome"] == "refused"
    assert reason in reply["summary"]
    assert (len(records.open_sessions()), allowances.left(identities.get("ci"))) == (1, 5)


def test_a_read_only_task_spawns_read_only_sessions(world):
    os.chdir(world.repo)
    [plan] = client(flags="--readonly")("spawn", text="look around", readonly=False, dry_run=True)["result"]
    assert plan["readonly"]


def test_a_budget_is_shared_and_what_was_not_spent_comes_back():
    client(flags="--budget 5")
    task, worker = identities.get("ci"), records.Record("1", "fix", "claude", owner="ci")
    with pytest.raises(OSError, match="no start"), allowances.giving(task, 4, "fix"):
        raise OSError("no start")
    with allowances.giving(task, 4, "fix"):
        with pytest.raises(TessError, match=r"only \$1.00 left"):
            allowances.check(task, 2)
        records.add(worker)
    store.db().execute("INSERT INTO spend VALUES ('1', '2027-01-01', 'fix', 'claude', 1.5, 0)")
    assert allowances.left(task) == 1
    records.update(worker, closed=1)
    assert [allowances.left(task), allowances.left(task)] == [3.5, 3.5]


@pytest.mark.parametrize(
    "line",
    [
        "mcp token x",
        "mcp rotate ci",
        "grant ci own",
        "revoke ci",
        "approve request-2",
        "deny request-2",
        "orchestrate off",
    ],
)
def test_no_agent_can_use_the_users_verbs(line, monkeypatch):
    client()("todo_add", text="one")
    records.add(records.Record("1", "own", "claude"))
    for variable in ("TESS_SESSION", "CLAUDECODE"):
        with monkeypatch.context() as inside, pytest.raises(TessError, match="only the user"):
            inside.setenv(variable, "1")
            as_user(line)
    assert len(as_user("receipts").data) == 2


def test_a_request_is_news_and_is_answered_in_words(terminal):
    ci, feed, user = client(), events.Feed(), ScriptedUser()
    terminal("fix", "ci")
    feed.poll()
    ci("kill", session="fix")
    [event] = until(lambda: [event for event in feed.poll() if event.row.is_request])
    assert event.sentence == "request-2 wants to kill fix, for ci"
    assert [row["name"] for row in json.loads(as_user("status").json())] == ["fix"]
    assert "wants to kill fix" in text_of(as_user("status").screen)
    assert event.sentence in as_user("watch --once").screen

    conversation = Conversation(user, parser="embedded")
    conversation.told(event.row)
    conversation.take("no, don't let it")
    assert (receipts.find(2).state, records.get("fix").stopped) == ("denied", False)

    ci("kill", session="fix")
    [event] = until(lambda: [event for event in feed.poll() if event.row.is_request])
    conversation.told(event.row, asked=True)
    conversation.take("Yes.", spoken=True)
    assert (receipts.find(3).state, records.get("fix").stopped) == ("done", True)


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("give helper a lease on the cache one", ("grant", {"task": "helper", "session": "redis-fix"})),
        (
            "lease redis fix to helper for ten minutes",
            ("grant", {"task": "helper", "session": "redis-fix", "minutes": 10}),
        ),
        ("take the cache one away from helper", ("revoke", {"task": "helper", "session": "redis-fix"})),
        ("rotate the helper token", ("mcp_rotate", {"task": "helper"})),
        ("start a lead to page the orders", ("orchestrate", {"text": "page the orders"})),
        ("take command back", ("orchestrate", {"text": "off"})),
    ],
)
def test_rights_are_changed_in_words_after_a_yes(words, step):
    plan = Talk().say(words, spoken=True)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [step])


def test_a_yes_to_the_lead_is_for_its_request_and_all_means_only_sessions():
    talk = Talk()
    request = Row("request-3", "request", State.BLOCKED, "wants to ship it", dialog="request-3", owner="lead")
    talk.rows = [request, Row("lead", "claude", State.IDLE)]
    assert talk.say("approve the lead").question == "request-3 wants to ship it. Approve request-3?"
    assert talk.runs("yes") == [("approve", {"session": "request-3", "dialog": "request-3"})]
    assert talk.runs("report all") == [("report", {"session": "lead"})]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists, max_leaves=3
)


@given(st.data())
def test_any_arguments_are_typed_slots_or_one_sentence(data):
    verb = data.draw(st.sampled_from(sorted(offer.verbs())))
    slots = table.verbs()[verb].slots
    arguments = data.draw(st.dictionaries(st.sampled_from([*slots, "", "x"]), VALUES, max_size=3))
    try:
        step = offer.read(verb, arguments)
    except TessError as error:
        assert "\n" not in str(error)
    else:
        assert all(type(value) is slots[name].type for name, value in step.slots.items())
