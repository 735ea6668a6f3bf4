"""Giving a new checkout whatever makes the main checkout work."""
