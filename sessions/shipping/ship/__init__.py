"""`ship`: from a worktree to a merged pull request."""
