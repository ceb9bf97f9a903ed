"""The quality baseline, and the context that a session leaves for the next."""
