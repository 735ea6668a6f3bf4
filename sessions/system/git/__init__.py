"""The doorways to git and gh, and what tess asks of a repository."""
