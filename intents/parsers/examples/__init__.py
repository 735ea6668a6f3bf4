"""Matching a sentence to a verb's example phrasings, or to the user's own."""
