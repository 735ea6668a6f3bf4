"""A session's dev server: finding its command, and running it on the session's port."""
