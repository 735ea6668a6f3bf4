"""Work that outlives its worktree, so that `reopen` can bring it back."""
