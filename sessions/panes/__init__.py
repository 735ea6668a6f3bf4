"""One session's terminal: reading its state, typing messages, and answering its dialogs."""
