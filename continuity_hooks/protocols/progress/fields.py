"""Reads the fields and links that the index, the checklists and the spec tracker all have."""

import zlib
from functools import lru_cache

from continuity_hooks.base.lazy import regex
from continuity_hooks.formats.markdown import Document, Item, open_markdown
from continuity_hooks.protocols.progress.model import Note, Spot

# "https://…", "mailto:…", "//host/…" or a template's "{{…}}"
_ELSEWHERE = regex(r"^[a-zA-Z][\w+.-]*:|^//|{{")


def open_document(data: bytes) -> tuple[Document, Note | None]:
    """Parses Markdown as far as it can be read. Also returns why it is unreadable, if it is."""
    document, fault = open_markdown(data)
    if not fault:
        return document, None
    return document, Note(*fault, detail=str(zlib.crc32(data)))


@lru_cache(maxsize=1)  # A file's summary, its tasks and an edit of it are asked for in turn.
def open_checklist(data: bytes) -> tuple[Document, Note | None, tuple[Item, ...]]:
    """Returns what `open_document` does, and the list items. Callers must not change them."""
    document, unreadable = open_document(data)
    return document, unreadable, tuple(document.items())


def field(document: Document, key: str) -> Spot | None:
    """Returns the spot of the value of a field such as `**Status**`, or None."""
    cell = document.field(key)
    return Spot(*cell) if cell else None


def local_links(document: Document) -> tuple[Note, ...]:
    """Returns the line and target of each link to a local path, without anchor or query."""
    links = []
    for line, url in document.links:
        address, _, _anchor = url.partition("#")
        target, _, _query = address.partition("?")
        if target and not _ELSEWHERE.search(target):
            links.append(Note(line, _unescaped(target)))
    return tuple(links)


def _unescaped(target: str) -> str:
    if "%" not in target:
        return target
    from urllib.parse import unquote  # It takes longer to import than a phase file does to read.

    return unquote(target)
