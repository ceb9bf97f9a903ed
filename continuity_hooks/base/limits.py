"""Limits on what we read. Each is far above real use."""

MAX_FILE_BYTES = 16 * 2**20
MAX_DEPTH = 64
TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 2**20} MB"


def oversized(identity: object) -> bytes:
    """Returns the bytes that stand in for a file past the size limit.

    They are too long for any parser or writer, and equal to no other file's.
    """
    return ascii(identity).encode().ljust(MAX_FILE_BYTES + 1, b"\0")
