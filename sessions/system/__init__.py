"""The doorways to outside programs: tmux, git, gh, ssh, and the process table."""
