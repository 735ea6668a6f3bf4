import hashlib
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tess.base.errors import TessError
from tess.models import downloads, pins
from tess.models.embedding import encoder
from tess.models.speech import checkpoints, synthesis
from tess.models.speech.parakeet import checkpoint as parakeet
from tess.models.tagger import tagger
from tests.support.world import until

WEIGHTS = bytes(range(256)) * 100_000
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
PINNED, LOST = "0" * 40, "1" * 40
FETCH = """
import sys
from tess.base.errors import TessError
from tess.models import downloads, pins
if sys.argv[2:]:
    pins.PINS["acme/tiny"] = pins.Pin(sys.argv[2], {"weights.bin": sys.argv[3]})
try:
    downloads.fetch("acme/tiny", sys.argv[1], lambda what, done, total: print(done, total, flush=True))
except TessError as error:
    sys.exit(str(error))
print("huggingface_hub" in sys.modules)
"""


class Hub(BaseHTTPRequestHandler):
    """Serves one file, and stops half way until the test lets it go on."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        there = self.path.endswith("/weights.bin") and LOST not in self.path
        self.send_response(200 if there else 404)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header(*(("ETag", '"whole"') if there else ("X-Error-Code", "EntryNotFound")))
        self.send_header("Content-Length", str(len(WEIGHTS) if there else 0))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.path.endswith("/weights.bin"):
            self.wfile.write(WEIGHTS[: len(WEIGHTS) // 2])
            self.server.go_on.wait(60)
            self.wfile.write(WEIGHTS[len(WEIGHTS) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(world, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.go_on, server.handle_error = threading.Event(), lambda *_: None
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        world.env |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "TESS_MODEL_DIR": f"{world.home}/my models",
        }
        monkeypatch.setenv("TESS_MODEL_DIR", world.env["TESS_MODEL_DIR"])
        yield server
        server.go_on.set()
        server.shutdown()


def test_an_interrupted_download_is_never_trusted_and_a_whole_one_needs_no_hub(world, hub):
    process = world.start(sys.executable, "-c", FETCH, "weights.bin", stdout=-1)
    until(lambda: process.stdout.readline().split()[0] != "0")
    process.kill()
    process.wait()
    with pytest.raises(TessError, match="run tess setup"):
        downloads.require("acme/tiny", "weights.bin")

    hub.go_on.set()
    fetched = world.run(sys.executable, "-c", FETCH, "weights.bin")
    assert fetched.stdout.splitlines()[-2:] == [f"{len(WEIGHTS)} {len(WEIGHTS)}", "True"]
    assert fetched.stderr == ""
    assert downloads.require("acme/tiny", "weights.bin").read_bytes() == WEIGHTS
    assert [file.name for file in downloads.location("acme/tiny").iterdir()] == ["weights.bin"]
    assert world.run(sys.executable, "-c", FETCH, "weights.bin").stdout == "False\n"


def test_a_pinned_file_is_checked_and_fetched_again_only_if_it_differs(world, hub):
    hub.go_on.set()
    kept = world.write(downloads.location("acme/tiny", "weights.bin"), WEIGHTS)
    world.run(sys.executable, "-c", FETCH, "weights.bin", PINNED, SHA256)
    assert hub.asked == []

    kept.write_bytes(WEIGHTS[::-1])
    world.run(sys.executable, "-c", FETCH, "weights.bin", PINNED, SHA256)
    assert kept.read_bytes() == WEIGHTS
    assert {path for path in hub.asked if "weights" in path} == {f"/acme/tiny/resolve/{PINNED}/weights.bin"}


def test_a_mirror_without_the_revision_will_do_if_the_hash_is_right(world, hub):
    hub.go_on.set()
    failed = world.run(sys.executable, "-c", FETCH, "weights.bin", LOST, "f" * 64, code=1)
    [sentence] = failed.stderr.splitlines()
    assert "has the wrong hash" in sentence
    assert not any(downloads.location("acme/tiny").iterdir())

    world.run(sys.executable, "-c", FETCH, "weights.bin", LOST, SHA256)
    assert downloads.require("acme/tiny", "weights.bin").read_bytes() == WEIGHTS


def test_every_file_that_setup_fetches_unasked_is_pinned():
    for repo, files in {
        tagger.REPO: (tagger.CHECKPOINT, tagger.VOCABULARY),
        encoder.REPO: encoder.FILES,
        **{
            f"openai/whisper-{size}": (checkpoints.WEIGHTS, "config.json", "vocab.json")
            for size in checkpoints.DEFAULTS
        },
        parakeet.REPO: (parakeet.WEIGHTS, parakeet.VOCABULARY),
        synthesis.VOICES: (synthesis.VOICE, f"{synthesis.VOICE}.json"),
    }.items():
        assert set(pins.PINS[repo].sha256) == set(files)


def test_a_file_that_the_hub_lacks_gets_one_sentence(world, hub):
    failed = world.run(sys.executable, "-c", FETCH, "other.bin", code=1)
    assert failed.stderr == "the model acme/tiny has no file other.bin\n"


def test_a_conversion_that_fails_leaves_nothing(world):
    file = world.home / "made" / "model.bin"
    with pytest.raises(KeyboardInterrupt), downloads.making(file) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert not any(file.parent.iterdir())


def test_a_file_name_cannot_leave_the_model_folder():
    with pytest.raises(TessError, match="not the name of a model file"):
        downloads.location("acme/tiny", "../../config")


def test_one_process_can_make_a_file_twice_at_once(world):
    """As the prompt does, when a sentence comes while the parser is warming up."""
    file = world.home / "made.onnx"
    with downloads.making(file) as first, downloads.making(file) as second:
        first.write_text("whole")
        second.write_text("whole")
    assert [each.read_text() for each in world.home.glob("*made.onnx")] == ["whole"]
