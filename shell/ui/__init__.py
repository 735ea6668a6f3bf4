"""Drawing on a terminal, and asking there."""
