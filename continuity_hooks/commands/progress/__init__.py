"""The verbs of the progress tree and its records."""
