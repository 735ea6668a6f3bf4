"""How tests/run gets its tools."""
