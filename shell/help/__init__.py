"""Help pages, completion, and the primer for agents."""
