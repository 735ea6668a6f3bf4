"""The sandbox around the shell commands of a session with --auto or --readonly."""
