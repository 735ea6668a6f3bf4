"""Verbs for past sessions."""
