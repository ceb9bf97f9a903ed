"""Puts trailers at the end of a commit message, and changes no other byte of it.

`git interpret-trailers` would respell what it takes for a trailer, such as a link.
"""

import re

# Such as "Reviewed-by: A", and not "https://a.example" or "std::vector".
_STARTS_TRAILERS = rb"[A-Za-z0-9-]+: |\(cherry picked from commit "
# Also "Key:value", and the indented rest of a long value.
_CONTINUES_TRAILERS = rb"[A-Za-z0-9-]+ ?:|[ \t]|\(cherry picked from commit "


def with_trailers(message: bytes, trailers: list[bytes], comment: bytes) -> bytes:
    """Returns a commit message with trailers added at its end.

    They go above any closing lines that start with `comment`, if that is not empty.
    """
    lines = message.removesuffix(b"\n").split(b"\n")
    written = [at for at, line in enumerate(lines) if not _is_comment(line, comment)]
    end = max(at for at in written if lines[at].strip()) + 1
    if _ends_in_trailers([lines[at] for at in written if at < end]):
        lines[end:end] = trailers
    elif end < len(lines) and not lines[end].strip():
        lines[end + 1 : end + 1] = trailers
    else:
        lines[end:end] = [b"", *trailers]
    return b"\n".join(lines) + b"\n"


def _is_comment(line: bytes, comment: bytes) -> bool:
    return bool(comment) and line.startswith(comment)


def _ends_in_trailers(lines: list[bytes]) -> bool:
    paragraphs = re.split(rb"\n\s*\n", b"\n".join(lines).strip())
    if len(paragraphs) == 1:  # The title, even if it reads "fix: this".
        return False
    first, *others = paragraphs[-1].split(b"\n")
    if not re.match(_STARTS_TRAILERS, first):
        return False
    return all(re.match(_CONTINUES_TRAILERS, line) for line in others)
