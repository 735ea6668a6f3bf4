"""The parser that asks a local chat model."""
