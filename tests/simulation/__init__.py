"""A seeded team that works with real git and the real commands. `play.py` is the way in."""
