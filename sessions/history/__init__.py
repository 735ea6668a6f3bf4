"""Past conversations of every agent: their readers, the index, ranking and answers."""
