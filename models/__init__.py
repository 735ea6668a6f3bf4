"""Local models, and how they are fetched."""
