"""The verbs that make, list and end claims."""
