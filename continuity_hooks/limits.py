"""Limits on what we read. Each is far above real use."""

MAX_FILE_BYTES = 16 * 2**20
MAX_DEPTH = 64
TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 2**20} MB"


def oversized() -> bytes:
    """What a file past the limit is read as. Every parser refuses it by its length, and every writer too."""
    return bytes(MAX_FILE_BYTES + 1)
