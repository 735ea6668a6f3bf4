import json
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from queue import Queue

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.models.llm import ollama as doorway
from tess.models.llm import prompts
from tess.models.llm.ollama import Failed, Message
from tests.support.ollama_server import MODEL, ollama  # noqa: F401
from tests.support.world import free_port, until

HELLO = [Message("user", "Name one fruit.")]


class Faulty(ThreadingHTTPServer):
    """A server that misbehaves on demand, which a real model will not. Each reply is a list of messages, or a stall."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.hung_up = Queue(), [], threading.Event()
        self.models = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"models": self.server.models}).encode())

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = self.server.replies.get()
        try:
            if reply == "stall":
                self.rfile.read(1)
                raise BrokenPipeError
            self.send_response(200)
            self.end_headers()
            for message in reply:
                self.wfile.write(json.dumps({"message": {"role": "assistant", **message}}).encode() + b"\n")
        except OSError:
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def faulty(world, monkeypatch):
    with Faulty() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        world.env["OLLAMA_HOST"] = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("OLLAMA_HOST", world.env["OLLAMA_HOST"])
        yield server
        server.shutdown()


def test_a_real_server_streams_and_keeps_to_a_schema_with_one_load_and_no_proxy(world, ollama, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OLLAMA_HOST", ollama.replace("127.0.0.1", "0.0.0.0"))
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    assert doorway.problem("big") == ""
    assert 0.3 < doorway.size() < 0.4
    *pieces, last = doorway.stream([Message("user", "Tell a long story.")], max_tokens=4)
    assert len(pieces) in range(1, 5) and last == doorway.CUT
    schema = {"type": "object", "properties": {"fruit": {"enum": ["pear"]}}, "required": ["fruit"]}
    assert doorway.structured(HELLO, schema, background=True) == {"fruit": "pear"}
    assert (world.home / "ollama.log").read_text().count('msg="loaded runners"') == 1

    world.write(".config/tess/models", f"small={MODEL}\nbig=absent:1b\n")
    assert doorway.model("big") == MODEL
    world.write(".config/tess/models", "big=absent:1b\n")
    assert doorway.problem("big") == "ollama has no model absent:1b; run tess setup --llm absent:1b"
    with pytest.raises(Failed, match="run tess setup --llm absent:1b"):
        doorway.complete(HELLO, "big")


def test_a_server_that_is_down_gets_one_line():
    assert "run ollama serve" in doorway.problem()
    with pytest.raises(Failed, match="run ollama serve"):
        doorway.complete(HELLO)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("[::]:9", "http://[::1]:9"),
        ("https://box.example/llm/", "https://box.example:443/llm"),
    ],
)
def test_the_address_may_be_written_for_the_server(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert doorway.address() == url


def test_a_tier_without_a_model_takes_the_next_smaller(world):
    assert doorway.model("big") == doorway.DEFAULT_MODEL
    world.write(".config/tess/models", "\ufeff# mine\r\nMED = 'llama3.1:8b'\r\n")
    assert [doorway.model(tier) for tier in ("small", "med", "big")] == [doorway.DEFAULT_MODEL, *["llama3.1:8b"] * 2]


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ([{"content": "Sure! Here is"}], "did not answer in the form"),
        ([{"thinking": "hmm"}] * 50, "cannot stop thinking"),
        ([{"content": "\n"}], "gave an empty answer"),
        (repeat({"content": " \n"}), "only white space"),
    ],
)
def test_a_model_that_misbehaves_fails_the_call(faulty, reply, complaint):
    faulty.replies.put(reply)
    with pytest.raises(Failed, match=complaint):
        doorway.structured(HELLO, {"type": "object"}, max_tokens=50)
    assert (faulty.requests[0]["options"]["num_predict"], faulty.requests[0]["think"]) == (50, False)


@pytest.mark.parametrize(
    ("replies", "complaint"),
    [
        ([[{"thinking": "hm"}, {"content": "Hi"}]], "cannot stop thinking"),
        ([[{"content": "<think>"}, {"content": "hm"}]], "cannot stop thinking"),
        ([[{"content": "Hi"}], [{"content": "Hello! How can I help?"}]], "ignores the form"),
    ],
)
def test_setup_finds_out_that_a_model_is_of_no_use_and_does_not_choose_it(world, faulty, replies, complaint):
    faulty.models = [{"name": "odd"}]
    for reply in replies:
        faulty.replies.put(reply)
    assert complaint in world.tess("setup", "--no-voice", "--llm", "odd", code=1).stdout
    assert doorway.model() == doorway.DEFAULT_MODEL


def test_a_model_chosen_by_hand_that_only_thinks_is_named_and_gives_no_empty_answer(world, faulty):
    faulty.models = [{"name": "odd"}]
    world.write(".config/tess/models", "small=odd\n")
    for _ in range(2):
        faulty.replies.put([{"thinking": "hm"}] * 9)
    assert "odd cannot stop thinking" in world.tess("setup", "--no-voice").stdout
    assert "odd cannot stop thinking" in world.tess("local", stdin="hello", code=1).stderr


def test_a_silent_model_meets_the_deadline(faulty):
    faulty.replies.put("stall")
    with pytest.raises(Failed, match=r"took over 0\.3 s"):
        doorway.complete(HELLO, seconds=0.3)


def test_ctrl_c_ends_a_call_and_hangs_up(world, faulty):
    faulty.replies.put("stall")
    script = "import signal; signal.signal(2, signal.default_int_handler)\nfrom tess.models.llm import ollama as o\n"
    script += "try: o.complete([o.Message('user', 'hi')], seconds=200)\nexcept KeyboardInterrupt: input()"
    process = world.start(sys.executable, "-c", script, stdin=-1)
    until(lambda: faulty.requests)
    process.send_signal(signal.SIGINT)
    assert faulty.hung_up.wait(30)
    assert process.poll() is None


def test_background_work_makes_way_and_is_taken_up_again(faulty):
    def foreground_then_summary():
        assert faulty.hung_up.wait(30)
        yield {"content": "now"}
        time.sleep(0.2)
        assert len(faulty.requests) == 2

    for reply in ("stall", foreground_then_summary(), [{"content": "later"}]):
        faulty.replies.put(reply)
    summaries = []
    worker = threading.Thread(target=lambda: summaries.append(doorway.complete(HELLO, background=True)))
    worker.start()
    until(lambda: faulty.requests)
    assert doorway.complete([Message("user", "quick")]) == "now"
    worker.join(30)
    assert summaries == ["later"]


def test_a_long_prompt_is_trimmed_before_it_is_sent(faulty):
    faulty.replies.put([{"content": "ok"}])
    turns = [Message("user", "old " * 2000), Message("assistant", "reply"), Message("user", f"A {'1 ' * 50_000}Z")]
    doorway.complete([Message("system", "rules"), *turns])
    rules, question = (message["content"] for message in faulty.requests[0]["messages"])
    assert (rules, question[0], question[-1]) == ("rules", "A", "Z")
    assert len(question.replace(" ", "")) < doorway.WINDOW_TOKENS


@given(st.lists(st.builds(Message, st.sampled_from(["user", "assistant"]), st.text(max_size=300)), min_size=1))
def test_any_prompt_is_made_to_fit(messages):
    kept = prompts.trimmed([Message("system", "rules"), *messages], 80)
    assert sum(prompts.tokens(content) + prompts.TEMPLATE_TOKENS for _, content in kept) <= 80
    assert (kept[0].content, kept[-1].role) == ("rules", messages[-1].role)


def test_a_tier_that_was_never_pulled_takes_one_that_was(world, faulty):
    world.write(".config/tess/models", "small=llama3.2:1b\nmed=llama3.2:3b\nbig=qwen2.5:7b\n")
    assert "llama3.2:1b" in doorway.problem()
    faulty.models = [{"name": "llama3.2:3b"}]
    assert ({doorway.model(tier) for tier in ("small", "med", "big")}, doorway.problem()) == ({"llama3.2:3b"}, "")
    faulty.models.append({"name": "llama3.2:1b"})
    assert (doorway.model(), doorway.model("big")) == ("llama3.2:1b", "llama3.2:3b")
