"""Gives a new number to a record whose id another has, as when two clones each added one."""

import re
from collections.abc import Iterator

from continuity_hooks.core.mending import Mend, Mending
from continuity_hooks.formats.writing import Page
from continuity_hooks.protocols.progress.journal import (
    REVIEW,
    Record,
    load_records,
    parse_records,
)


def renumbered(mending: Mending) -> Iterator[Mend]:
    project = mending.state.project
    for path, records in project.load(load_records).items():
        if records.unreadable or not _latecomers(records.entries, set()):
            continue
        page = Page(path, project.tree.read(path) or b"")
        integrated = parse_records(mending.integrated(path)).entries
        known = {(record.id, record.title) for record in integrated}
        taken = _highest_number([page.data, *mending.versions(path)])
        report = []
        for number, record in enumerate(_latecomers(records.entries, known), taken + 1):
            new_id = record._replace(number=number).id
            for copy in record.copies:
                heading = page.text(copy.line, copy.line + 1)
                old_id = rf"(?i){record.kind}-\d+"
                page.splice(copy.line, copy.line + 1, re.sub(old_id, new_id, heading, count=1))
            report.append(
                f"{path}:{record.line}: {record.id} was used twice, so this one is now {new_id}; "
                f"see what meant it: git grep {record.id}"
            )
        yield Mend(path, page.data, report)


def _latecomers(records: tuple[Record, ...], integrated: set[tuple[str, str]]) -> list[Record]:
    """The id stays with the record that the integration branch has, or else with the first.

    Two with one title may be a copy that went wrong, which only a person can tell.
    """
    integrated_first = sorted(records, key=lambda one: (one.id, one.title) not in integrated)
    titles: dict[str, str] = {}
    latecomers = []
    for record in integrated_first:
        if record.kind == REVIEW or record.spelling:
            continue
        if titles.setdefault(record.id, record.title) != record.title:
            latecomers.append(record)
    return latecomers


def _highest_number(versions: list[bytes]) -> int:
    numbers = []
    for data in set(versions):
        numbers += [record.number for record in parse_records(data).entries]
    return max(numbers)
