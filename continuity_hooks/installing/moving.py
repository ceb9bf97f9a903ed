"""How hooks and merge drivers find a checker that has moved with its checkout."""

import os


def way_to(file: str, start: str) -> str:
    """The relative path. The file itself stays unresolved: a venv's Python is a link out of it."""
    folder, name = os.path.split(file)
    return os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(start))
