"""Chat models, through ollama."""
