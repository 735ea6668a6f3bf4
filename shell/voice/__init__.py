"""Talking to tess aloud, and its spoken replies."""
