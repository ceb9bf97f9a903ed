"""Adds an entry to the inbox, for a verb that must not edit a shared file."""

import secrets
import string
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from continuity_hooks.base.errors import Refused
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.entries import (
    DAY,
    Entry,
    entry_path,
    render_entry,
    short_name_of,
)
from continuity_hooks.core.folding import stuck_entries
from continuity_hooks.editing.proposal import Proposal

_LETTERS_AND_DIGITS = string.ascii_lowercase + string.digits


def new_entry(
    proposal: Proposal,
    kind: str,
    today: str,
    fields: Mapping[str, str],
    task: Anchor | None = None,
    taken: Iterable[str] = (),
) -> Entry:
    """`taken` are short names that it must not get."""
    now = datetime.now(UTC)
    taken = set(taken)
    entry_id = _random_id(now, kind)
    while short_name_of(entry_id) in taken:
        entry_id = _random_id(now, kind)
    time = now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    name = proposal.change.actor.name
    return Entry(entry_id, kind, time, name, task, fields={DAY: today, **fields})


def _random_id(now: datetime, kind: str) -> str:
    """The random part starts with a letter, so that a short id is never taken for a number."""
    first = secrets.choice(string.ascii_lowercase)
    rest = "".join(secrets.choice(_LETTERS_AND_DIGITS) for _ in range(5))
    return f"{now:%Y%m%dT%H%M%SZ}-{kind}-{first}{rest}"


def with_entries(proposal: Proposal, entries: Iterable[Entry]) -> Proposal:
    files = {entry_path(entry.id): render_entry(entry) for entry in entries}
    proposal = proposal.with_files(files)
    stuck = stuck_entries(proposal.change.after)
    for path in files:
        if path in stuck:
            raise Refused(stuck[path], "settle that first; nothing was written")
    return proposal
