"""An agent's turns: what it is doing, a checkpoint around each, and undo."""
