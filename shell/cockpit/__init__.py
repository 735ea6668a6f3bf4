"""The full-screen view of the fleet. It shows and asks; whatever it does, a verb does."""
