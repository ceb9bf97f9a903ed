"""What the editing verbs share: a checked edit, history, the other worktrees, the remote."""
