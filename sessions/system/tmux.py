"""The doorway to tmux.

Commands that change something go through libtmux. `survey` runs tmux itself: it is most of `tess status`, which
cannot afford libtmux's import, and it needs standard input, which libtmux does not offer.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any, NamedTuple

from ...base import timeouts
from ...base.errors import TessError
from ...base.polling import ticks

TIMEOUT_SECONDS = 10
EXITING_SECONDS = 1
ANNOUNCE_SECONDS = 5  # or until a key is pressed
WIDTH, HEIGHT = 160, 48  # until somebody attaches
_NO_SERVER = ("no server running", "No such file or directory", "Connection refused")
UNREACHABLE = "see whether the tmux on your PATH is the version that started it, and whether its socket was deleted"
_FIELDS = ["pane_id", "pane_pid", "pane_dead", "pane_dead_status", "pane_dead_signal", "window_activity", "cursor_y"]
_FIELDS += ["pane_width", "pane_height"]
_TEXT_FIELDS = ("pane_current_command", "pane_start_command", "pane_title", "session_name")


class Pane(NamedTuple):
    id: str
    pid: int = 0
    dead: bool = False
    ending: str = ""  # "exit status 1" or "signal 9", when tmux knows
    activity: int = 0  # when it last wrote anything, in whole seconds
    cursor: int = 0  # the line that the cursor is on
    program: str = ""
    started_with: str = ""
    title: str = ""
    text: str = ""
    width: int = 0
    height: int = 0
    session: str = ""


def survey(
    socket: str, read: Iterable[str] = (), *, styled: bool = False, back: int = 0, beside: str = ""
) -> dict[str, Pane]:
    """Every pane of a server, with the text of those in `read`, in one call. No server has no panes.

    `beside` narrows that to the window of one pane. With hundreds of panes, listing all is most of the time.
    """
    mark = f"<{os.urandom(6).hex()}>"
    fields = mark.join(f"#{{{field}}}" for field in (*_FIELDS, *_TEXT_FIELDS))
    flags = ("-e " if styled else "") + (f"-J -S -{back} " if back else "")
    # A line each, so that a pane that has just closed fails alone.
    script = [f"list-panes {f'-t {shlex.quote(beside)}' if beside else '-a'} -F '{fields}{mark}'"]
    script += [f"display -p '{mark}:{pane[1:]}'\ncapture-pane -p {flags}-t '{pane}'" for pane in read if pane]
    output = _run_script(socket, "\n".join([*script, f"display -p '{mark}:'"]) + "\n", f"{mark}:\n")
    listing, *captures = re.split(f"(?m)^{mark}:", output)
    texts = {"%" + number: text for number, _, text in (capture.partition("\n") for capture in captures)}
    panes = (_pane(line.split(mark), texts) for line in listing.split(f"{mark}\n") if line)
    return {pane.id: pane for pane in panes}


def pulse(socket: str) -> dict[str, str]:
    """For each pane, a text that changes when it writes or ends."""
    script = "list-panes -a -F '#{pane_id} #{pane_pid} #{pane_dead} #{window_activity}'\ndisplay -p end\n"
    return {line.partition(" ")[0]: line for line in _run_script(socket, script, "end\n").splitlines()}


def open_pane(name: str, folder: str, command: Sequence[str]) -> tuple[str, str, int]:
    """Run a command in a new session of the user's server. Returns the socket, the pane and the process."""
    survey("")  # a server that hangs is found here, and is not left a session to open when it wakes
    name = name.replace(".", "_")
    where = ["-c", folder.replace("#", "##"), "-x", str(WIDTH), "-y", str(HEIGHT)]
    lines = _run(
        "",
        ["new-session", "-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}", "-s", name, *where, *command],
        ["set-option", "-p", "-t", f"={name}:", "remain-on-exit", "on"],
        ["set-option", "-t", f"={name}:", "destroy-unattached", "off"],
    )
    pane, pid, socket = lines[0].split(" ", 2)
    return socket, pane, int(pid)


def press(socket: str, pane: str, *keys: str, times: int = 1) -> None:
    """In this pane alone. tmux runs these commands in one go, so the user never finds `synchronize-panes` changed."""
    send = ["send-keys", "-t", pane, "-N", str(times), "--", *keys]
    option = f"-p -t '{pane}' synchronize-panes"
    was_on, is_off = (["if-shell", "-F", "-t", pane, test] for test in ("#{@tess-synced}", "#{?pane_synchronized,,1}"))
    apart = [["set-option", "-Fp", "-t", pane, "@tess-synced", "#{pane_synchronized}"], [*was_on, f"set {option} off"]]
    back = [[*was_on, f"set -u {option} ; {shlex.join([*is_off, f'set {option} on'])}"]]
    _run(socket, _leave_copy_mode(pane), *apart, send, *back, ["set-option", "-up", "-t", pane, "@tess-synced"])


@contextmanager
def enlarged(socket: str, pane: str, width: int, height: int) -> Iterator[None]:
    """The pane has at least this size within the block. Then its window is as it was."""
    asked = "#{window_width} #{window_height} #{pane_width} #{pane_height} #{window_zoomed_flag} #{window_layout}"
    sizes, *own = _run(socket, ["display", "-p", "-t", pane, asked], ["show", "-wqv", "-t", pane, "window-size"])
    *numbers, zoomed, layout = sizes.split()
    across, down, wide, tall = map(int, numbers)
    width, height = max(width, wide), max(height, tall)

    def resize(what: str, x: int, y: int) -> list[str]:
        return [f"resize-{what}", "-t", pane, "-x", str(x), "-y", str(y)]

    # Resizing a pane, or setting a layout, would end a zoom.
    grow, lay_out = [resize("pane", width, height)], [["select-layout", "-t", pane, layout]]
    option = ["set-option", "-w", *([] if own else ["-u"]), "-t", pane, "window-size", *own]
    try:
        _run(socket, resize("window", across + width - wide, down + height - tall), *([] if zoomed == "1" else grow))
        yield
    finally:
        with suppress(TessError):  # it may have closed
            _run(socket, resize("window", across, down), option, *([] if zoomed == "1" else lay_out))


def is_parent_of(pid: int) -> bool:
    """Whether a tmux server, which may not answer, runs this process."""
    return program_above(pid) is not None


def program_above(pid: int) -> str | None:
    """The file of the tmux server that runs this process, if one does. Empty when it cannot be told."""
    import psutil

    with suppress(psutil.Error):
        if (parent := psutil.Process(pid).parent()) and parent.name().startswith("tmux"):
            return str(parent.as_dict(["exe"])["exe"] or "")
    return None


def paste(socket: str, pane: str, pieces: Sequence[str]) -> None:
    """Each piece as one bracketed paste, so that none of it is read as keys."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="tess-") as folder:
        buffer, commands = os.path.basename(folder), [_leave_copy_mode(pane)]
        for number, piece in enumerate(pieces):
            with open(file := os.path.join(folder, str(number)), "wb") as out:
                out.write(piece.encode())
            commands.append(["load-buffer", "-b", buffer, file.replace("#", "##")])
            # A paste into a dead pane crashes the server of tmux 3.3, with every session in it.
            choices = [f"delete-buffer -b {buffer}", f"paste-buffer -b {buffer} -p -r -d -t '{pane}'"]
            commands.append(["if-shell", "-F", "-t", pane, "#{pane_dead}", *choices])
        for at in range(0, len(commands), 40):  # tmux takes about 16 KB of command at once
            _run(socket, *commands[at : at + 40])


def close(socket: str, panes: Iterable[str]) -> None:
    """Close panes, of which some may have gone already."""
    _run_script(socket, "".join(f"kill-pane -t '{pane}'\n" for pane in panes), "")


def rename(socket: str, pane: str, name: str) -> None:
    _run(socket, ["rename-session", "-t", pane, name.replace(".", "_")])


def announce(sockets: Iterable[str], text: str) -> None:
    """Show text in the status line of every client of these servers, once each."""
    listing = "list-clients -F '#{client_pid} #{client_control_mode} #{version} #{client_name}'\ndisplay -p end\n"
    clients = {line: socket for socket in sockets for line in _run_script(socket, listing, "end\n").splitlines()[:-1]}
    literal = " ".join(text.splitlines()).replace("#", "##").replace("%", "%%")
    for line, socket in clients.items():
        _, controlled, version, name = line.split(" ", 3)
        target = [] if version.startswith("3.2") else ["-c", name]  # 3.2 refuses it, and takes the client last used
        if controlled != "1":  # as a script, because other users can read a command line
            words = ["display-message", *target, "-d", str(ANNOUNCE_SECONDS * 1000), "--", literal]
            _run_script(socket, " ".join("'" + word.replace("'", r"'\''") + "'" for word in words) + "\n", "")


def load_ahead() -> None:
    """So that the first key to be pressed does not wait for that."""
    __import__("libtmux")


def own_socket() -> str:
    """The server that this process runs inside, if any."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def keys_for(socket: str, command: str) -> str:
    """How the user runs a command that the pattern matches, by their own bindings: `Ctrl-b then d`."""
    prefix, *bindings = _run(socket, ["show-options", "-gv", "prefix"], ["list-keys"])
    bound = [re.fullmatch(rf"bind-key +(?:-r +)?-T (prefix|root) +\\?(\S+) +{command}", line) for line in bindings]
    keys = next(([prefix] * (found[1] == "prefix") + [found[2]] for found in bound if found), [])
    names = (re.sub(r"\bM-", "Alt-", re.sub(r"\bC-", "Ctrl-", key)) for key in keys)
    return "" if "None" in keys else " then ".join(names)


def switch_to(socket: str, pane: str, note: str) -> None:
    _run(socket, ["switch-client", "-t", pane], _showing(note))


def attach_command(socket: str, pane: str, note: str) -> list[str]:
    return [*_program(socket), "attach-session", "-t", pane, ";", *_showing(note)]


def _showing(note: str) -> list[str]:
    """In the client's status line, until a key is pressed."""
    return ["display-message", "-d", str(ANNOUNCE_SECONDS * 1000), "--", note.replace("#", "##").replace("%", "%%")]


def _pane(values: list[str], texts: dict[str, str]) -> Pane:
    pane, pid, dead, status, signal, activity, cursor, width, height, program, started_with, title, session = values
    ending = f"exit status {status}" if status else f"signal {signal}" if signal else ""
    shown = program, started_with, title, texts.get(pane, ""), int(width or 0), int(height or 0), session
    return Pane(pane, int(pid or 0), dead == "1", ending, int(activity or 0), int(cursor or 0), *shown)


def _leave_copy_mode(pane: str) -> list[str]:
    return ["copy-mode", "-q", "-t", pane]


def _program(socket: str) -> list[str]:
    return ["tmux", "-u", *(["-S", socket] if socket else [])]


def _run_script(socket: str, script: str, ending: str) -> str:
    """The output of a script that got as far as printing `ending`; nothing when there is no server."""
    for _ in ticks(EXITING_SECONDS):
        with _answering():
            done = timeouts.run([*_program(socket), "source-file", "-"], TIMEOUT_SECONDS, script)
        if done.stdout.endswith(ending):
            return done.stdout
        if any(words in done.stderr for words in _NO_SERVER):
            return ""
        if "server exited" not in done.stderr:
            break
    else:  # a server that is ending says that only once. One of another version says it every time
        raise TessError(f"tmux cannot talk to its server; {UNREACHABLE}")
    raise TessError(f"tmux failed: {done.stderr.strip() or f'exit status {done.returncode}'}")


def _run(socket: str, *commands: Sequence[str]) -> list[str]:
    import libtmux  # whole: threads that each import a part of it meet it half loaded

    # A stuck server runs what it was sent when it wakes. It asks the client for this file first, so it stops there.
    commands = (["source-file", os.devnull], *commands)
    # tmux reads a word that ends in a semicolon as the end of a command.
    words = [word for command in commands for word in (*(re.sub(r";\Z", r"\\;", part) for part in command), ";")]
    with _answering(libtmux.exc.TmuxCommandNotFound):
        done = _timed_command()(*_program(socket)[1:], *words[:-1])
    if done.returncode:
        raise TessError(f"tmux failed: {' '.join(done.stderr)}")
    return list(done.stdout)


@cache
def _timed_command() -> Any:
    from libtmux.common import tmux_cmd

    class TimedCommand(tmux_cmd):
        """libtmux starts its process and waits for it in one go, so the limit is put on the process as it is stored.

        Killing it from a timer would not end that wait: tmux's client hands its output pipe to the server.
        """

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "process":
                value.communicate = partial(timeouts.communicate, value, TIMEOUT_SECONDS)
            super().__setattr__(name, value)

    return TimedCommand


@contextmanager
def _answering(missing: type[Exception] = FileNotFoundError) -> Iterator[None]:
    try:
        yield
    except missing:
        raise TessError("tmux is not installed; install it and try again") from None
    except subprocess.TimeoutExpired:
        raise TessError(f"tmux did not answer within {TIMEOUT_SECONDS} s; see whether its server is stuck") from None
