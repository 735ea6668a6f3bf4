"""English as data, and the small readers of it: replies, numbers and sounds."""
