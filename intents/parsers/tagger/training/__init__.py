"""Makes sentences from the phrase files, and trains the embedded model on them."""
