"""Spoken replies, and the status line."""
