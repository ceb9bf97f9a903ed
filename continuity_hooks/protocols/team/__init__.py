"""Team memory: files with one owner each, a task registry, and a handoff for every role."""
