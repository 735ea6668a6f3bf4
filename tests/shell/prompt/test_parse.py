import json

from tess.intents import table
from tess.intents.table import Risk
from tests.support.ollama_server import ollama  # noqa: F401

SESSIONS = [
    {"name": "redis-fix", "agent": "claude", "state": "idle", "task": "cut p99 on the cache path"},
    {"name": "auth-audit", "agent": "codex", "state": "blocked", "task": "audit the login code"},
]


def request(text, last=None):
    return json.dumps({"text": text, "last": last, "sessions": SESSIONS})


def parse(world, lines, *flags, **options):
    done = world.tess("parse", *flags, stdin="".join(f"{line}\r\n" for line in lines), **options)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(replies) == len(lines)
    assert all(reply.pop("ms") >= 0 for reply in replies)
    return replies, done.stderr


def test_each_line_gets_its_plan_and_nothing_is_done(world):
    texts = [
        "ship the cache one",
        "get codex to fix the flaky login test",
        "approve",
        "ship",
        "what's the capital of Peru?",
    ]
    lines = [*map(request, texts), request("show me its diff", "auth-audit"), '{"text": "status"}']
    (ship, spawn, approve, which, other, diff, status), _ = parse(world, lines)
    assert ship == {
        "outcome": "confirm",
        "steps": [{"verb": "ship", "session": "redis-fix"}],
        "question": "Ship redis-fix?",
        "by": "embedded",
    }
    assert spawn["steps"] == [{"verb": "spawn", "agent": "codex", "text": "fix the flaky login test"}]
    assert (approve["outcome"], approve["steps"]) == ("confirm", [{"verb": "approve", "session": "auth-audit"}])
    assert (which["outcome"], which["steps"], "redis-fix" in which["question"]) == ("clarify", [], True)
    assert (other["outcome"], other["steps"]) == ("answer", [])
    assert diff["steps"] == [{"verb": "diff", "session": "auth-audit"}]
    assert status == {"outcome": "run", "steps": [{"verb": "status"}], "by": "exact"}
    assert world.json("status") == []


def test_a_bad_line_is_answered_and_the_next_is_read(world):
    bad = ["", "{", "[1]", '{"text": 3}', '{"text": "x", "sessions": [{}]}', '{"text": "x", "last": 1}', "[" * 99_999]
    bad += [request("a " * 6000), "x" * 4_100_000, '{"audio": "absent.wav", "sessions": []}']
    (*complaints, good), _ = parse(world, [*bad, "\ufeff" + request("status")])
    assert all(reply["error"] and reply["steps"] == [] for reply in complaints)
    assert good["outcome"] == "run"


def test_a_question_in_the_wrong_form_is_named_as_the_fault(world):
    (reply,), _ = parse(world, ['{"text": "x", "sessions": [{"name": "a", "asking": "Which?"}]}'])
    assert reply["error"].startswith('"asking" must be an object')


def test_a_recording_is_heard_and_understood(world):
    world.run("flite", "-voice", "rms", "-t", "Who is blocked right now?", "-o", "clip.wav")
    (reply,), _ = parse(world, [json.dumps({"audio": "clip.wav", "sessions": SESSIONS})])
    assert "blocked" in reply["heard"]
    assert reply["steps"] == [{"verb": "status"}]


def test_a_real_ollama_parses_and_its_changes_wait_for_a_yes(world, ollama):  # noqa: F811
    table.load("tess.shell.verbs")
    patient = {"TESS_PARSER": "ollama", "TESS_PARSER_SECS": "110"}
    (tell,), complaints = parse(world, [request("tell the cache one to add a test")], env=patient)
    assert (complaints, tell["by"]) == ("", "ollama")
    # The test's model is too small to choose among a hundred verbs, so any safe reading will do.
    assert tell["outcome"] != "run" or all(table.verbs()[step["verb"]].risk is Risk.READ for step in tell["steps"])


def test_without_ollama_the_embedded_model_carries_on_and_one_line_says_so(world):
    replies, complaints = parse(world, [request("who is blocked?")] * 2, "--parser", "ollama")
    assert [(reply["by"], reply["steps"]) for reply in replies] == [("embedded", [{"verb": "status"}])] * 2
    assert complaints.count("\n") == complaints.count("run ollama serve") == 1


def test_an_unknown_parser_is_named(world):
    assert "auto, embedded or ollama" in world.tess("parse", env={"TESS_PARSER": "gpt"}, code=1).stderr
