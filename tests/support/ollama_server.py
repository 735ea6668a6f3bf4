"""A real ollama server on a loopback port of its own.

`python -m tests.support.ollama_server [MODEL]` imports a model for it through `tess setup`, which needs the network.
"""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.world import TOOLS, World, free_port, until

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
STORE = TOOLS / "ollama"


@contextmanager
def serving(world, model=MODEL):
    """Start a server that tess in this world uses, with `model` as every tier. Yields its HOST:PORT."""
    port = free_port()
    world.env["OLLAMA_HOST"] = f"127.0.0.1:{port}"
    world.write(".config/tess/models", f"small={model}\n")
    env = {"OLLAMA_MODELS": str(STORE), "OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1"}
    with (world.home / "ollama.log").open("w") as log:
        server = world.start("ollama", "serve", env=env, stdout=log, stderr=subprocess.STDOUT)
    try:
        until(lambda: _listens(port) and "inference compute" in _log(world), 60, lambda: _log(world))
        yield world.env["OLLAMA_HOST"]
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def ollama(world, monkeypatch):
    with serving(world) as host:
        monkeypatch.setenv("OLLAMA_HOST", host)
        yield host


def _log(world):
    return (world.home / "ollama.log").read_text()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(model=MODEL):
    from ollama import Client

    ready = STORE / f"{model.replace('/', '--')}.ready"
    if ready.exists():
        return
    with World() as world:
        world.env = dict(os.environ) | world.env
        with serving(world, model) as host:
            if world.start("tess", "setup", "--yes", "--no-voice", "--llm", model).wait():
                raise SystemExit(f"could not import {model}")
            if model == MODEL:  # its threads spin while they wait for each other, which crawls beside other tests
                Client(host, trust_env=False).create(model, from_=model, parameters={"num_thread": 1})
    ready.touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
