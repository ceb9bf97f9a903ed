"""Session contexts: one Markdown file for each session, and `LATEST_SESSION.md`."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.formats.markdown import Document, plain
from continuity_hooks.formats.readable import open_markdown
from continuity_hooks.formats.subsequence import is_within
from continuity_hooks.formats.writing import Page, gist, inline
from continuity_hooks.protocols.quality import CONTEXT_FOLDER

LATEST = "LATEST_SESSION.md"
SECTIONS = ("Objectives", "Actions Taken", "Files Modified", "Decisions", "Next Steps")


class Context(NamedTuple):
    description: str
    date: str
    session: str
    next_steps: list[str]
    problem: str


def latest_path(project: Project) -> str:
    return f"{project.layout[CONTEXT_FOLDER]}/{LATEST}"


def context_paths(project: Project) -> list[str]:
    return [
        path
        for path in project.tree.files(project.layout[CONTEXT_FOLDER])
        if path.lower().endswith("-session.md")
    ]


def read_context(data: bytes) -> Context:
    document, fault = open_markdown(data)
    titles = [plain(heading.text) for heading in document.headings]
    title = next(
        (text.partition(":")[2] for text in titles if text.lower().startswith("session context")),
        "",
    )
    date, session = (_field(document, key) for key in ("date", "session id"))
    return Context(
        title.strip(),
        date,
        session,
        document.entries_under("next steps"),
        fault[1] if fault else "",
    )


def latest_context(project: Project) -> tuple[str, Context] | None:
    """What `LATEST_SESSION.md` holds or links to; without one, the context whose name sorts last."""
    paths = context_paths(project)
    latest = project.tree.read(latest_path(project)) or b""
    # Where a system has no links, git writes one as a file that holds its target.
    linked = [
        path
        for path in paths
        if posixpath.basename(path).encode() == posixpath.basename(latest.strip())
    ]
    for path in linked or ([latest_path(project)] if latest.strip() else paths[-1:]):
        return path, read_context(project.tree.read(path) or b"")
    return None


def is_of(data: bytes, session: str | None) -> bool:
    return session is not None and gist(read_context(data).session) == gist(session)


def unsaved_latest(project: Project) -> bytes | None:
    """`LATEST_SESSION.md`, if no context file has its text."""
    data = project.tree.read(latest_path(project)) or b""
    others = (
        path
        for path in project.tree.files(project.layout[CONTEXT_FOLDER])[::-1]
        if path != latest_path(project)
    )
    words = data.split()
    is_saved = len(words) < 2 or any(
        is_within(words, (project.tree.read(path) or b"").split()) for path in others
    )
    return None if is_saved else data


def saved(
    path: str,
    old: bytes | None,
    description: str,
    fields: Mapping[str, str],
    sections: Mapping[str, Sequence[str]],
) -> bytes:
    """A later save of one session adds to its file, and replaces only the next steps."""
    page = Page(path, old or f"# Session Context: {inline(description)}\n".encode())
    page.set_fields(fields)
    for title in SECTIONS:
        if title == "Next Steps" and sections[title]:
            page.replace_entries(title, sections[title])
        else:
            page.add_entries(title, sections[title])
    return page.data


def session_context_overwritten(change: Change) -> Iterator[Finding]:
    """A session's context file is replaced by one with another session id.

    Two sessions chose one name, and the earlier one's record would be lost. `continuity context save` gives the
    second a suffix. `LATEST_SESSION.md` is replaced on every save, and is not judged.
    """
    folder = change.after.layout[CONTEXT_FOLDER]
    for path in change.paths:
        if (
            posixpath.dirname(path) != folder
            or not path.endswith(".md")
            or posixpath.basename(path) == LATEST
        ):
            continue
        before, after = change.before.tree.read(path), change.after.tree.read(path)
        old, new = (read_context(data or b"").session for data in (before, after))
        elsewhere = (change.after.tree.read(other) for other in change.paths if other != path)
        if old and after is not None and new != old and before not in elsewhere:
            message = f"it was the context of session {old}, and is now that of {new or 'a session without an id'}"
            yield Finding(
                path,
                None,
                message,
                f"{change.undo(path)}, and use: continuity context save DESCRIPTION",
            )


def _field(document: Document, key: str) -> str:
    cell = document.field(key)
    return plain(cell.text) if cell else ""
