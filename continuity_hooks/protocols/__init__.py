"""Models and rules. Nothing here imports git, the clock or another protocol."""
