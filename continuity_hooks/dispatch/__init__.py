"""What the verbs of parallel work share: a checked edit, the other worktrees, the remote."""
