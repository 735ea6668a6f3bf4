"""What waits for a yes, and how the question is worded."""
