"""Session contexts: one Markdown file for each session, and `LATEST_SESSION.md`."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.formats.markdown import Document, open_markdown, plain
from continuity_hooks.formats.markdown_writer import Page, gist, inline
from continuity_hooks.formats.text import is_subsequence
from continuity_hooks.protocols.quality import CONTEXT_FOLDER

LATEST = "LATEST_SESSION.md"
SECTIONS = ("Objectives", "Actions Taken", "Files Modified", "Decisions", "Next Steps")


class Context(NamedTuple):
    """What `resume` and the rules need from one session's context file."""

    description: str
    date: str
    session: str
    next_steps: list[str]
    problem: str


def latest_path(project: Project) -> str:
    return f"{project.layout[CONTEXT_FOLDER]}/{LATEST}"


def context_paths(project: Project) -> list[str]:
    """Returns the paths of the session context files, in order of name."""
    paths = project.tree.files(project.layout[CONTEXT_FOLDER])
    return [path for path in paths if path.lower().endswith("-session.md")]


def read_context(data: bytes) -> Context:
    document, fault = open_markdown(data)
    problem = ""
    if fault:
        _line, problem = fault
    return Context(
        description=_description(document),
        date=document.field_text("date"),
        session=document.field_text("session id"),
        next_steps=document.entries_under("next steps"),
        problem=problem,
    )


def latest_context(project: Project) -> tuple[str, Context] | None:
    """Returns the path and the content of the latest context, or None if there is none.

    That is what `LATEST_SESSION.md` holds or links to, or else the last context by name.
    """
    path = _path_of_latest_context(project)
    if path is None:
        return None
    return path, read_context(project.tree.read(path) or b"")


def is_of(data: bytes, session: str | None) -> bool:
    """Tells whether a context file carries this session's id."""
    return session is not None and gist(read_context(data).session) == gist(session)


def unsaved_latest(project: Project) -> bytes | None:
    """Returns `LATEST_SESSION.md` if no context file has its text, or else None."""
    latest = latest_path(project)
    data = project.tree.read(latest) or b""
    words = data.split()
    if len(words) < 2:  # It is empty, or a link.
        return None
    for path in reversed(project.tree.files(project.layout[CONTEXT_FOLDER])):
        if path == latest:
            continue
        other = project.tree.read(path) or b""
        if is_subsequence(words, other.split()):
            return None
    return data


def saved(
    path: str,
    old: bytes | None,
    description: str,
    fields: Mapping[str, str],
    sections: Mapping[str, Sequence[str]],
) -> bytes:
    """Returns a context file with a save written into it.

    A later save of one session adds to its sections, except that it replaces the next steps.
    """
    page = Page(path, old or f"# Session Context: {inline(description)}\n".encode())
    page.set_fields(fields)
    for title in SECTIONS:
        if title == "Next Steps" and sections[title]:
            page.replace_entries(title, sections[title])
        else:
            page.add_entries(title, sections[title])
    return page.data


def session_context_overwritten(change: Change) -> Iterator[Finding]:
    """One session's context file is replaced by another session's.

    A context file says what a session did and what comes next, and it carries that session's id. If
    the id changes, two sessions chose the same file name, and the earlier one's record would be
    lost. `continuity context save` avoids that by giving the second name a suffix.

    `LATEST_SESSION.md` is replaced on every save, so it is not judged.
    """
    for path in change.paths:
        if not _is_context_file(change.after, path):
            continue
        before = change.before.tree.read(path)
        after = change.after.tree.read(path)
        if before is None or after is None:
            continue
        old = read_context(before).session
        new = read_context(after).session
        if not old or new == old or _is_kept_elsewhere(change, path, before):
            continue
        successor = new or "a session without an id"
        message = f"it was the context of session {old}, and is now that of {successor}"
        advice = f"{change.undo(path)}, and use: continuity context save DESCRIPTION"
        yield Finding(path, None, message, advice)


def _is_context_file(project: Project, path: str) -> bool:
    folder, name = posixpath.split(path)
    return folder == project.layout[CONTEXT_FOLDER] and name.endswith(".md") and name != LATEST


def _is_kept_elsewhere(change: Change, path: str, data: bytes) -> bool:
    return any(change.after.tree.read(other) == data for other in change.paths if other != path)


def _description(document: Document) -> str:
    for heading in document.headings:
        title = plain(heading.text)
        if title.lower().startswith("session context"):
            _, _, description = title.partition(":")
            return description.strip()
    return ""


def _path_of_latest_context(project: Project) -> str | None:
    paths = context_paths(project)
    latest = (project.tree.read(latest_path(project)) or b"").strip()
    if not latest:
        return paths[-1] if paths else None
    # Where a system has no links, git writes one as a file that holds its target.
    target = posixpath.basename(latest)
    for path in paths:
        if posixpath.basename(path).encode() == target:
            return path
    return latest_path(project)
