"""The embedded parser's network and its weights."""
