"""The engine: sessions, their worktrees, their agents and their history."""
