"""The verb table, and the path from words to a plan."""
