"""Verification runs, their proofs, and the stamp that records them."""
