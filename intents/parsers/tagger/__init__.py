"""The embedded parser, and its training."""
