"""The verbs of the quality protocol."""
