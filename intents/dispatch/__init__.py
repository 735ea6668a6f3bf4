"""Running a step: with whose rights, and on which machine."""
