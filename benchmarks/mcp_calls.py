"""An MCP call beside the same verb at the prompt, with 3, 30 and 300 sessions that all belong to the client's task.

Each figure is a median in milliseconds. "prompt" is one exact command through the REPL's conversation, in this process.
"mcp" is a round trip from the SDK's client to a running `tess mcp`. The two take turns. The sessions are terminals.

    tests/sandbox python -m benchmarks.mcp_calls [SESSIONS...]
"""

import os
import statistics
import sys
import time

from tess.sessions import launch
from tess.sessions.spec import Spec
from tess.shell.conversation import Conversation
from tests.support.mcp_client import connect
from tests.support.user import ScriptedUser
from tests.support.world import World

ROUNDS = 15
CALLS = {
    "status": ("status", {}),
    "status s0": ("status", {"session": "s0"}),
    "pane s0": ("pane", {"session": "s0"}),
    "digest": ("digest", {}),
    "diff s0": ("diff", {"session": "s0"}),
    "receipts": ("receipts", {}),
}


def milliseconds(act, *arguments, **named):
    began = time.perf_counter()
    act(*arguments, **named)
    return (time.perf_counter() - began) * 1000


def grow(have, want):
    specs = [Spec(f"s{number}", "terminal", "cat", feature=".", owner="bench") for number in range(have, want)]
    assert not [row for row in launch.spawn_all(ScriptedUser(), specs) if isinstance(row, Exception)]


def compare(size, client):
    conversation = Conversation(ScriptedUser())
    for line, (tool, arguments) in CALLS.items():
        assert client.call(tool, **arguments)["outcome"] == "done"
        assert conversation.take(line).code == 0
        pairs = [
            (milliseconds(conversation.take, line), milliseconds(client.call, tool, **arguments)) for _ in range(ROUNDS)
        ]
        prompt, mcp = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {size} | {line} | {prompt:.1f} | {mcp:.1f} | {mcp - prompt:+.1f} |", flush=True)


def main(sizes):
    with World() as world:
        os.environ.clear()
        os.environ.update(world.env)
        os.chdir(world.repo)
        token_file = world.json("mcp", "token", "bench")["token_file"]
        began = time.perf_counter()
        with connect(world, "--token-file", token_file) as client:
            client.tools()
            print(f"from starting the server to its list of tools: {(time.perf_counter() - began) * 1000:.0f} ms\n")
            print("| sessions | verb | prompt | mcp | difference |\n| --- | --- | --- | --- | --- |")
            for have, size in zip([0, *sizes], sizes, strict=False):
                grow(have, size)
                compare(size, client)


if __name__ == "__main__":
    main(sorted(map(int, sys.argv[1:])) or [3, 30, 300])
