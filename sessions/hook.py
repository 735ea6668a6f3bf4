"""What an agent's hooks run, as `hook_command() [SESSION LAUNCH]` with the payload on standard input.

An agent waits for this before each tool call, so the service does the work where it can.
"""

import os
import sys

from .system import warm


def main() -> None:
    arguments = [os.urandom(8).hex(), sys.stdin.buffer.read().decode(errors="replace"), *sys.argv[1:]]
    if sys.platform == "linux":  # elsewhere the service cannot see that it runs behind the same walls as the agent
        code = warm.run(warm.HOOKS, "tess.sessions.hook_events:main", arguments)
        if code is not None:
            os._exit(code)
    from . import hook_events

    code = hook_events.main(*arguments)
    warm.start(warm.HOOKS, warm.HOOKS)
    sys.exit(code)


if __name__ == "__main__":  # as the agents that an earlier tess started run it
    main()
