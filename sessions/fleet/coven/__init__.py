"""Sessions that a Coven daemon runs. tess stores nothing of them but messages that wait."""
