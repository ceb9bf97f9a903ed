"""The verbs of the team memory."""
