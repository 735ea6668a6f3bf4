"""The user's own phrasings, nicknames and commands, which need no training."""
