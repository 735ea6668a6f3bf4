"""Checking the set-up, and mending what is safe to mend."""
