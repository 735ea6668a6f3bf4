"""English for someone who listens: the gist of a message, and replies that steer the reading."""
