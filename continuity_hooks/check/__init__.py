"""Verdicts on the index, the disk, a range, a push and a CI job."""
