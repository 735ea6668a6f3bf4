"""The optional notes vault and macOS data."""
