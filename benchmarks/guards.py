"""What the guards add to a shell command: the hook that judges it, and the way into the sandbox.

tests/sandbox python -m benchmarks.guards [RUNS]
"""

import json
import os
import sys

from benchmarks.timing import median_ms
from tests.support.world import World

SCRIPTS = {"test": "npm run build && make check", "build": "tsc"}


def main(runs):
    from tess.base.program import hook_command
    from tess.sessions import agents
    from tess.sessions.guards.deploys import denied
    from tess.sessions.guards.sandbox import setup
    from tess.sessions.store import records

    with World() as world:
        os.environ.update(world.env)
        world.commit(world.repo, "package.json", json.dumps({"scripts": SCRIPTS}))
        world.commit(world.repo, "Makefile", "check:\n\tpytest\n")
        world.git("push", "-q")
        world.tess("terminal", "one")
        record = records.update(records.get("one"), agent="claude")

        def report(what, *command, stdin=""):
            print(f"{what}: {median_ms(lambda: world.run(*command, cwd=record.dir, stdin=stdin), runs):.0f} ms")

        report("a bare shell", "bash", "-c", "true")
        for flag in ("auto", "readonly"):
            guards = {"auto": False, "readonly": False, flag: True}
            record = records.update_guards(record, deploy_deny="\n".join(denied.BUILT_IN), **guards)
            plan, _ = setup.prepare(record, agents.get("claude"))
            report(f"--{flag}, a shell in the sandbox", plan.wrapper, "-c", "true")
            for tool, line in (("Read", ""), ("Bash", "git status"), ("Bash", "npm test")):
                call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": line}}
                hook = (*hook_command(), record.id, record.launch.mark)
                report(f"--{flag}, the hook for {line or tool}", *hook, stdin=json.dumps(call))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
