"""All sessions together: their rows, their news, and waiting for them."""
