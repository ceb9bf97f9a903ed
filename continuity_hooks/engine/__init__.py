"""Lists the protocols, reads the config and runs the rules. It never talks to git."""
