"""Turns what git holds (the index, the disk, a range) into changes for the engine."""
