"""Reads git, and builds the `Change` that the rules judge."""
