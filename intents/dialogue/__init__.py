"""From words to a plan, with what the conversation remembers."""
