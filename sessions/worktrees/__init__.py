"""Features: one worktree in each of their repositories, from making to keeping."""
