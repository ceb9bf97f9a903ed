"""The verbs that make, change and end claims."""
