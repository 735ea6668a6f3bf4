"""Verbs for what agents made: worktrees, shipping and kept work."""
