"""Who gets in: where the page listens, pairing, and the checks on each request."""
