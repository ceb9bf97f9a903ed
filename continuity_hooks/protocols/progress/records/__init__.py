"""Blockers, patterns, decisions and session logs."""
