"""The merge driver of the progress tree and its records."""
