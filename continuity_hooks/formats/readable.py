"""Whether a Markdown file can be trusted."""

import re

from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.markdown import Document

_BOX_OR_ROW = re.compile(r"\[.\] |\|")  # `[x] ` or a table's `|`
_CONFLICT_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7})")
_HIDDEN = "a code fence or comment opens here, never closes, and hides what follows"


def open_markdown(data: bytes) -> tuple[Document, tuple[int, str] | None]:
    """The document as far as it can be read, and the line and cause if it cannot be trusted."""
    document = Document(data)
    return document, _fault(data, document)


def _fault(data: bytes, document: Document) -> tuple[int, str] | None:
    if len(data) > MAX_FILE_BYTES:
        return 1, TOO_LARGE
    try:
        data.decode()
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        return number, "it is not UTF-8 text"
    if b"\0" in data:
        return 1, "it is not UTF-8 text: it holds NUL bytes"
    if marked := document.line_matching(_CONFLICT_MARKER):
        return marked, "it holds a conflict marker"
    for number, hidden in document.unclosed:
        if _BOX_OR_ROW.search(hidden):
            return number, _HIDDEN
    return None
