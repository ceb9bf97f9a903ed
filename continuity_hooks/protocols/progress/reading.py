"""What the readers of the index and of the checklists share."""

import re
import zlib
from urllib.parse import unquote

from continuity_hooks.formats.markdown import Document
from continuity_hooks.formats.readable import open_markdown
from continuity_hooks.protocols.progress.model import Note, Spot


def open_document(data: bytes) -> tuple[Document, Note | None]:
    """The document as far as it can be read, and why it cannot be trusted, if so."""
    document, fault = open_markdown(data)
    return document, Note(*fault, detail=str(zlib.crc32(data))) if fault else None


def field(document: Document, key: str) -> Spot | None:
    cell = document.field(key)
    return Spot(*cell) if cell else None


def local_links(document: Document) -> tuple[Note, ...]:
    targets = ((line, re.split("[#?]", url)[0]) for line, url in document.links)
    is_elsewhere = re.compile(r"^[a-zA-Z][\w+.-]*:|^//|{{").search
    return tuple(
        Note(line, unquote(target))
        for line, target in targets
        if target and not is_elsewhere(target)
    )
