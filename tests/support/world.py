"""A throwaway machine: its own home, tmux server, repository, mock model and mock GitHub."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil

from tests.support import platforms

SUPPORT = Path(__file__).parent
TOOLS = Path(os.environ.get("TESS_TEST_TOOLS") or Path.home() / ".cache/tess-tests")
API_KEY = "made-up-key-00000000000000000000"
PATH = [Path(sys.executable).parent, TOOLS / "agents/node_modules/.bin", TOOLS / "tools/bin"]


def until(check, seconds=30, what=""):
    """Poll until `check` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"timed out: {what() if callable(what) else what or check}"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class World:
    def __init__(self):
        # Not pytest's tmp_path: a socket's path must stay short.
        self.home = Path(tempfile.mkdtemp(prefix="tess-")).resolve()
        (self.home / "tmp").mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, [*PATH, "/usr/bin", "/bin", "/usr/sbin"])),
            "LANG": "en_US.UTF-8" if platforms.ON_MAC else "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "TMPDIR": str(self.home / "tmp"),
            "TMUX_TMPDIR": str(self.home),
            "OLLAMA_HOST": f"127.0.0.1:{free_port()}",
            "TESS_MODEL_DIR": str(TOOLS / "models"),
            "TESS_PARAKEET": "off",  # as after a plain tess setup; its own tests turn it on
            "TESS_DEBUG": "1",
        }
        self.cwd = self.home
        self.started, self.github = [], None
        self.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")

    def write(self, path, text, mode=None):
        """Write a file, by its path from the home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        if mode:
            file.chmod(mode)
        return file

    def run(self, *command, cwd=None, env=None, stdin="", code=0, timeout=120):
        """Run a program to its end. `code=None` accepts any exit status."""
        platforms.require(command[0])
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        assert code in (None, done.returncode), f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def start(self, *command, cwd=None, env=None, **options):
        """Start a program, which ends with the world at the latest."""
        platforms.require(command[0])
        options = {"stdin": subprocess.DEVNULL, "text": True} | options
        process = subprocess.Popen(list(map(str, command)), cwd=cwd or self.cwd, env=self.env | (env or {}), **options)
        self.started.append(process)
        return process

    def tess(self, *words, **options):
        done = self.run("tess", *words, **options)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    def json(self, *words, **options):
        """A verb's `--json` result."""
        cut = words.index("--") if "--" in words else len(words)
        return json.loads(self.tess(*words[:cut], "--json", *words[cut:], **options).stdout)

    def row(self, name):
        return next((row for row in self.json("status") if row["name"] == name), None)

    def await_state(self, name, state, seconds=30):
        def reached():
            row = self.row(name)
            return row if row and row["state"] == state else None

        return until(reached, seconds, lambda: f"{name} is not {state}: {self.row(name)}")

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def tmux(self, *args, **options):
        return self.run("tmux", *args, **options).stdout.rstrip("\n")

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-J", "-t", pane)

    def await_text(self, pane, text, seconds=30):
        until(lambda: text in self.screen(pane), seconds, lambda: f"no {text!r} in:\n{self.screen(pane)}")
        return self.screen(pane)

    def terminal(self, *command, size=(110, 36)):
        """Run a program in a real terminal, and return its pane."""
        variables = [part for name, value in self.env.items() for part in ("-e", f"{name}={value}")]
        where = ["-c", self.cwd, "-x", size[0], "-y", size[1]]
        keep_open = ["sh", "-c", '"$@"; echo "[exit $?]"; exec cat', "sh"]
        return self.tmux("new-session", "-d", "-P", "-F", "#{pane_id}", *where, *variables, *keep_open, *command)

    def type(self, pane, line):
        self.tmux("send-keys", "-t", pane, "-l", "--", line)
        self.tmux("send-keys", "-t", pane, "Enter")

    def make_repo(self, name="app", branch="main"):
        """A checkout with one commit, pushed to its own bare origin."""
        checkout, origin = self.home / "src" / name, self.home / "origins" / f"{name}.git"
        self.git("init", "-q", "--bare", "-b", branch, origin)
        self.git("init", "-q", "-b", branch, checkout)
        self.commit(checkout, "README.md", f"# {name}\n", "Start")
        self.git("remote", "add", "origin", origin, cwd=checkout)
        self.git("push", "-q", "-u", "origin", branch, cwd=checkout)
        return checkout

    def commit(self, checkout, path, text, message="Work"):
        self.write(Path(checkout) / path, text)
        self.git("add", "--", path, cwd=checkout)
        self.git("commit", "-q", "-m", message, cwd=checkout)
        return self.git("rev-parse", "HEAD", cwd=checkout)

    @cached_property
    def repo(self):
        """The usual repository. Commands run in it from here on."""
        self.cwd = self.make_repo()
        return self.cwd

    @property
    def origin(self):
        return self.home / "origins" / f"{self.repo.name}.git"

    def _serve(self, script, *args):
        server = self.start(sys.executable, "-I", SUPPORT / script, *args, stdout=subprocess.PIPE)
        return server.stdout.readline().strip()

    @cached_property
    def model_url(self):
        """The mock model, which logs each request to `model.jsonl` in the home."""
        assert platforms.has_only_loopback(), "agents run with loopback only; start this through tests/sandbox"
        return self._serve("mock_model.py", "--log", self.home / "model.jsonl")

    def use_claude(self):
        """Point Claude Code at the mock, as a user who has signed in and trusts the repository."""
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model_url,
            "ANTHROPIC_API_KEY": API_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [API_KEY[-20:]]},
            "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", json.dumps(answers))

    def use_codex(self):
        """Point Codex at the mock, as a user who trusts the repository."""
        self.env["MOCK_API_KEY"] = API_KEY
        self.write(
            ".codex/config.toml",
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.model_url}/v1"\nenv_key = "MOCK_API_KEY"\n'
            f'[projects."{self.repo}"]\ntrust_level = "trusted"\n',
        )

    def use_github(self):
        """Point gh at a mock GitHub, where the repository's origin is acme/app. Returns that repository."""
        from tests.support.mock_github import GitHub

        self.github = GitHub(self)
        self.env |= {"GH_HOST": "github.localhost", "GH_TOKEN": "made-up"}
        self.env |= {"HTTP_PROXY": self.github.url, "NO_PROXY": "127.0.0.1"}
        return self.on_github("acme/app", self.origin, self.repo)

    def on_github(self, slug, bare, checkout=None, remote="origin"):
        """Give a bare repository a URL there, by which git reaches it too, and make that a checkout's remote."""
        url = f"http://github.localhost/{slug}.git"
        self.git("config", "--global", f"url.{bare}.insteadOf", url)
        if checkout:
            self.git("config", f"remote.{remote}.url", url, cwd=checkout)
            self.git("config", f"remote.{remote}.fetch", f"+refs/heads/*:refs/remotes/{remote}/*", cwd=checkout)
        return self.github.add(slug, bare)

    def close(self):
        """End the processes of this world, known by the home that only they were given, and remove it."""
        for _ in range(3):
            ours = [process for process in psutil.process_iter() if self._owns(process)]
            for process in ours:
                with suppress(psutil.Error):
                    process.kill()
            if not ours:
                break
        for process in self.started:
            process.kill()
            process.wait()
        if self.github:
            self.github.close()
        shutil.rmtree(self.home, ignore_errors=True)
        assert not (self.github and self.github.faults), self.github.faults

    def _owns(self, process):
        try:
            return process.pid != os.getpid() and process.environ().get("HOME") == str(self.home)
        except (psutil.Error, SystemError):
            return False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
