"""The parsers around the embedded model: typed commands, example phrasings and ollama."""
