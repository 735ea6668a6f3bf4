"""A second machine: a real sshd on loopback, whose one account lives in a world of its own."""

import os
import pwd
import shlex
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.platforms import TRUE_UID
from tests.support.world import World, free_port, until

ACCOUNT = pwd.getpwuid(TRUE_UID)


def ssh_host(world, name, port, more=""):
    """Add a host to the ssh configuration that tess is given, so that ssh never reads the real user's."""
    config = world.home / "ssh_config"
    with config.open("a") as out:
        out.write(f"Host {name}\nHostName 127.0.0.1\nPort {port}\nUser {ACCOUNT.pw_name}\nIdentitiesOnly yes\n")
        out.write(f"IdentityFile {world.home}/key\nUserKnownHostsFile {world.home}/known_hosts\n{more}\n")
    world.env |= {"TESS_SSH_CONFIG": str(config), "TESS_HOSTS": f"{world.env.get('TESS_HOSTS', '')} {name}"}


def serve(world, remote, name="build", shell="/bin/bash"):
    port = free_port()
    for key in (world.home / "key", remote.home / "host_key"):
        world.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    world.write("known_hosts", f"[127.0.0.1]:{port} {(remote.home / 'host_key.pub').read_text()}")
    # sshd takes the home and the shell from the password file, so a forced command swaps them.
    entry = f'#!/bin/sh\ncd "$HOME" && export SHELL={shell} && exec {shell} -c "$SSH_ORIGINAL_COMMAND"\n'
    variables = " ".join(f'"{key}={value}"' for key, value in remote.env.items() if key != "TERM")
    config = remote.write(
        "sshd_config",
        f"ListenAddress 127.0.0.1:{port}\nHostKey {remote.home}/host_key\nAuthorizedKeysFile {world.home}/key.pub\n"
        "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\n"
        f"SetEnv {variables}\nForceCommand {remote.write('entry', entry, 0o755)}\n",
    )
    sign_in(remote)
    sshd = shutil.which("sshd", path=world.env["PATH"])
    remote.start(*_as_the_true_user(), sshd, "-D", "-f", config, "-E", remote.home / "sshd.log")
    until(lambda: _listens(port), what=(remote.home / "sshd.log").read_text)
    ssh_host(world, name, port)


def _as_the_true_user():
    """As root, sshd wants a folder in /run and notes logins in /var/log. One that only seems to be root cannot work."""
    if not TRUE_UID:
        apart = 'mount -t tmpfs none /run && mount -t tmpfs none /var/log && mkdir /run/sshd && exec "$@"'
        return ["unshare", "-m", "sh", "-c", apart, "sh"]
    return [] if os.getuid() else ["unshare", f"--map-user={TRUE_UID}", f"--map-group={ACCOUNT.pw_gid}"]


def sign_in(remote):
    """Put the remote world's variables in its login script, which also talks, as real ones do."""
    exports = "".join(f"export {key}={shlex.quote(value)}\n" for key, value in remote.env.items() if key != "TERM")
    for script in (".profile", ".zprofile", ".config/fish/config.fish"):
        remote.write(script, f"{exports}printf 'Welcome\\nto the box'\n")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def machine(world, shell="/bin/bash"):
    """The host `build`, which has a repository where this world has its own."""
    with World() as other:
        assert other.repo.name == world.repo.name
        serve(world, other, shell=shell)
        try:
            yield other
        finally:
            # A shared connection overwrites its environment with its title, so no world would know it as its own.
            for shared in filter(Path.is_socket, (world.home / ".cache/tess/ssh").glob("*")):
                world.run("ssh", "-F", "/dev/null", "-S", shared, "-O", "exit", "127.0.0.1", code=None)


@pytest.fixture
def remote(world, request):
    with machine(world, getattr(request, "param", "/bin/bash")) as other:
        world.env["TESS_HOST_SECS"] = "30"  # a loaded machine is not a host that is down
        yield other
