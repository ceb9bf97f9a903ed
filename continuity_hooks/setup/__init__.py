"""Setting up a project, a clone and its coding agents, and checking that set-up."""
