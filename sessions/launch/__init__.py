"""Starting, restarting and stopping agents."""
