import pytest

SHELLS = {
    "bash": (["bash", "--norc"], 'BASH_COMPAT=3.2; eval "$(tess completion bash)"'),
    "zsh": (["zsh", "-f"], 'eval "$(tess completion zsh)"'),
    "fish": (["fish", "--no-config"], "tess completion fish | source"),
}
COMPLETED = {
    "tess orchard-c": "tess orchard-check",
    "tess attach ": "tess attach webhook-fix",
    "tess claude x --role inv": "--role investigate",
    "tess ship x --mer": "ship x --merge",
    "tess team crew": "tess team crew.yaml",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_sessions_flags_and_files(world, shell):
    world.tess("terminal", "webhook-fix", "echo a:b; cat", cwd=world.repo)
    world.write(world.repo / "crew.yaml", "")
    world.write(".config/tess/commands/orchard-check", "#!/bin/sh\n# it's $(odd): very\n", 0o755)
    command, setup = SHELLS[shell]
    pane = world.terminal(*command)
    world.type(pane, f"{setup}; echo set''up")
    world.await_text(pane, "setup")
    for typed, whole in COMPLETED.items():
        world.tmux("send-keys", "-t", pane, "C-u", typed, "Tab")
        world.await_text(pane, whole)
