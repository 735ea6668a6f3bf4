"""The first program in a session's pane. It becomes the agent, with no shell to read the task or the environment."""

import marshal
import os
import signal
import sys

OF_THE_PANE = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


def main(file: str) -> None:
    with open(file, "rb") as source:
        argv, env, folder, stdin, beside = marshal.load(source)
    os.unlink(file)  # the environment may hold keys
    env |= {name: os.environ[name] for name in OF_THE_PANE if name in os.environ}
    sys.path.append(os.path.join(os.path.dirname(__file__), "system"))
    __import__("brand").put(env["TESS_SESSION"])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.chdir(folder)
        if beside:
            quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
            os.posix_spawn(beside[0], beside, env, file_actions=quiet)
        if stdin:
            os.dup2(os.open(stdin, os.O_RDONLY), 0)
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        sys.exit(f"cannot run {argv[0]}: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
