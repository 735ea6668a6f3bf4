"""What every adapter is made of: an Agent, with its screen, keyboard, hooks and meter."""
