"""The pull request of each session: remembering it, finding it, and keeping up with it."""
