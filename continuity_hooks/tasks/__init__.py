"""Every task of a project, whichever protocol it comes from, and when two tasks are the same."""
