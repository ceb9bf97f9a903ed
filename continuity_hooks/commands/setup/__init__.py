"""The verbs that set a repository or a clone up."""
