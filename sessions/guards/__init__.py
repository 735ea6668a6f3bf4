"""What a session may not do, and what it may spend."""
