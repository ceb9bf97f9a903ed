"""Session modes: what kind of work a worktree is in, and the handoffs between them."""
