"""From the words for a session to the session itself."""
