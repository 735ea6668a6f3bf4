"""The ways in, and the only layer that prints or asks."""
