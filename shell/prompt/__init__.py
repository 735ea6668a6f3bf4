"""The ways in that take typed words: the prompt, `parse` and `local`."""
