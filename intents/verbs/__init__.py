"""The verbs. A handler imports what it needs when it runs, so that listing them stays quick."""
