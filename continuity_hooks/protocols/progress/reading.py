"""What the readers of the index and of the checklists share."""

import re
import zlib
from urllib.parse import unquote

from continuity_hooks.formats.markdown import Document
from continuity_hooks.protocols.progress.model import Note, Spot

MAX_BYTES = 16 * 2**20


def open_document(data: bytes) -> tuple[Document, Note | None]:
    """The document as far as it can be read, and why it cannot be trusted, if so."""
    document = Document(data if len(data) <= MAX_BYTES else b"")
    fault = _fault(data, document)
    return document, Note(*fault, detail=str(zlib.crc32(data))) if fault else None


def _fault(data: bytes, document: Document) -> tuple[int, str] | None:
    if len(data) > MAX_BYTES:
        return 1, f"it is larger than {MAX_BYTES // 2**20} MB"
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return data.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text"
    if b"\0" in data:
        return 1, "it is not UTF-8 text: it holds NUL bytes"
    for line in document.lines:
        if line.text.startswith(("<<<<<<<", ">>>>>>>")):
            return line.number, "it holds a conflict marker"
    for number, hidden in document.unclosed:
        if re.search(r"\[.\] |\|", hidden):
            return number, "a code fence or comment opens here, never closes, and hides what follows"
    return None


def field(document: Document, key: str) -> Spot | None:
    cell = document.field(key)
    return Spot(*cell) if cell else None


def local_links(document: Document) -> tuple[Note, ...]:
    targets = ((line, re.split("[#?]", url)[0]) for line, url in document.links)
    is_elsewhere = re.compile(r"^[a-zA-Z][\w+.-]*:|^//|{{").search
    return tuple(Note(line, unquote(target)) for line, target in targets if target and not is_elsewhere(target))
