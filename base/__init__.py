"""Settings, paths, errors and the other things that every layer needs."""
