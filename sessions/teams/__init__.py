"""Several sessions at once: team files, rituals, and a lead agent."""
