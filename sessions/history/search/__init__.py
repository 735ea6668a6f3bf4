"""Finding and ranking past conversations in the index."""
