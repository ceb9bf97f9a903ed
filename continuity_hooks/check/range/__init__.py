"""The verdict on a range of commits."""
