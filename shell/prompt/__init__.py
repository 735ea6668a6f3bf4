"""The ways in that take typed words: the prompt, `ask`, `parse` and `local`."""
