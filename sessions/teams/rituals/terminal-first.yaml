# A terminal in a new worktree
agents:
- { name: shell, tool: terminal }
