"""Verbs for running agents: starting, watching, steering and paying for them."""
