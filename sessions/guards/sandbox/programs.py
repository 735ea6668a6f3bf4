"""A plan in the words of bubblewrap on Linux, and of sandbox-exec on macOS."""

import json
import os
import stat
from contextlib import suppress

from .plan import Plan, lies_in

# Root keeps what a build needs of it, and loses what could undo a mount.
_OF_ROOT = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE")
_SSH_PARTS = "/etc/ssh/ssh_config.d"


def command(plan: Plan, folder: str) -> list[str]:
    """The words to put in front of a command."""
    if plan.program.endswith("sandbox-exec"):
        return [plan.program, "-p", _profile(plan)]
    return [plan.program, *_apart(plan), *_mounts(plan), *_without_sockets(plan), "--chdir", folder, "--"]


def _apart(plan: Plan) -> list[str]:
    words = ["--ro-bind", "/", "/", "--cap-drop", "ALL"]
    if os.getuid() == 0:
        words += [word for name in _OF_ROOT for word in ("--cap-add", f"CAP_{name}")]
    elif os.path.isdir(_SSH_PARTS):  # inside, root's files seem to be nobody's, and ssh refuses to start over these
        words += ["--tmpfs", _SSH_PARTS]
    if not plan.readonly:
        return [*words, "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"]
    words += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent"]
    words += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run"]
    links = (entry.path for entry in os.scandir("/run") if entry.is_symlink())  # NixOS has its programs behind one
    return [*words, *(word for link in links for word in ("--symlink", os.readlink(link), link))]


def _mounts(plan: Plan) -> list[str]:
    words: list[str] = []
    for place, access in plan.places:
        if not os.path.exists(place):
            continue
        if access == "hidden":
            words += ["--tmpfs", place]
        elif access == "kept" or (access == "open" and not plan.readonly):
            words += ["--bind", place, place]
        elif access == "open" and plan.overlays:
            words += ["--overlay-src", place, "--tmp-overlay", place]
        else:
            words += ["--ro-bind", place, place]
    return words


def _without_sockets(plan: Plan) -> list[str]:
    """A socket leads outside even from a read-only mount. With --auto, only tmux's is taken away."""
    sockets = {_tmux_socket()}
    if plan.readonly:
        with open("/proc/net/unix", errors="surrogateescape") as table:
            sockets |= {line[line.index(" /") + 1 : -1] for line in table if " /" in line}
    words = []
    for path in set(map(os.path.realpath, filter(None, sockets))) - {plan.door}:
        with suppress(OSError):
            gone = plan.access(path) == "hidden" or (plan.readonly and (lies_in(path, "/run") or lies_in(path, "/dev")))
            if not gone and stat.S_ISSOCK(os.stat(path).st_mode):
                words += ["--ro-bind", os.devnull, path]
    return words


def _tmux_socket() -> str:
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def _profile(plan: Plan) -> str:
    """The last rule that fits counts. With no overlays, a read-only session writes only to its scratch folder."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", '(allow file-write* (subpath "/dev"))']
    for place, access in plan.places:
        writes = access == "kept" or (access == "open" and not plan.readonly)
        rules.append(f"({'allow' if writes else 'deny'} file-write* (subpath {_quoted(place)}))")
        if access == "hidden":
            rules.append(f"(deny network-outbound (remote unix-socket (subpath {_quoted(place)})))")
    if socket := _tmux_socket():
        rules.append(f"(deny network-outbound (remote unix-socket (path-literal {_quoted(os.path.realpath(socket))})))")
    if plan.readonly:
        rules += ["(deny network-outbound)", "(deny appleevent-send)", "(deny lsopen)", "(deny user-preference-write)"]
        rules += ["(deny signal)", "(allow signal (target same-sandbox))"]
    rules.append(f"(allow network-outbound (remote unix-socket (subpath {_quoted(plan.folder)})))")
    return "\n".join(rules)


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
