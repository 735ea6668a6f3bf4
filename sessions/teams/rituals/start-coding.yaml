# An agent in a new worktree
agents:
- { name: agent, prompt: "{task}" }
