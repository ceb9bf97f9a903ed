"""Phase plans, and how they become the progress tree."""
