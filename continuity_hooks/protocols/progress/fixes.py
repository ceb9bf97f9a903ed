"""What `fix` mends in the progress tree: derived values, leftover `files:` blocks, shared ids."""

import re
from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.core.change import State
from continuity_hooks.core.model import apply_edits, edited_files
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.protocol_parts import Mend, Mending
from continuity_hooks.formats.markdown_writer import Page
from continuity_hooks.protocols.progress.claim_writer import remove_leftover_blocks
from continuity_hooks.protocols.progress.records.model import (
    REVIEW,
    Record,
    load_records,
    parse_records,
)
from continuity_hooks.protocols.progress.rollup import drift_to_mend
from continuity_hooks.protocols.progress.rules import leftover_files_block
from continuity_hooks.protocols.progress.specs.rules import unreadable_tracker
from continuity_hooks.protocols.progress.structure_rules import unreadable_progress_file
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.upkeep import date_edits, status_edits


def renumbered(mending: Mending) -> Iterator[Mend]:
    """Yields a mend for each file where records share an id, giving the later ones new ids."""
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
    """Returns the records that need a new id, because another record has theirs.

    The id stays with the record that the integration branch has, or else with the first. Two with
    one title are left alone: they may be a copy that went wrong, which only a person can tell.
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


def mends(mending: Mending) -> Iterator[Mend]:
    """Yields each progress file that `fix` rewrites, with its new bytes and a report."""
    _require_readable(mending.state)
    mended = {mend.path: mend for mend in _of_derived_values(mending)}
    yield from (mended | _following_the_merge(mending, mended)).values()
    if mending.is_tidying and mending.is_on("duplicate-record-id"):
        yield from renumbered(mending)


def _following_the_merge(mending: Mending, mended: dict[str, Mend]) -> dict[str, Mend]:
    """Returns the mends with the statuses and the date that a side branch left alone."""
    before = mending.before_merge
    if before is None:
        return {}
    tree = ProposedTree(
        mending.state.project.tree, {path: one.data for path, one in mended.items()}
    )
    files = edited_files(tree, status_edits(before, before.with_tree(tree)))
    after = before.with_tree(ProposedTree(tree, files))
    progress = after.load(load_progress)
    if any(after.tree.read(one.path) != before.tree.read(one.path) for one in progress.sheets):
        files |= edited_files(after.tree, date_edits(after, progress.index_path, mending.today))
    return {
        path: Mend(path, data, mended[path].report if path in mended else [])
        for path, data in files.items()
    }


def _of_derived_values(mending: Mending) -> Iterator[Mend]:
    project = mending.state.project
    drifts = drift_to_mend(project, mending.state.config)
    leftovers = _leftover_lines(mending)
    drifted_paths = [drift.edit.path for drift in drifts]
    for path in dict.fromkeys([*drifted_paths, *leftovers]):
        own_drifts = [drift for drift in drifts if drift.edit.path == path]
        edits = [drift.edit for drift in own_drifts]
        report = [str(drift) for drift in own_drifts]
        if lines := leftovers.get(path):
            edits += remove_leftover_blocks(project, path, lines)
            report += [f"{path}:{line}: removed a leftover `files:` block" for line in lines]
        yield Mend(path, apply_edits(project.tree.read(path) or b"", edits), report)


def _require_readable(state: State) -> None:
    """Raises Refused if a progress file is unreadable, since the counts would be wrong."""
    findings = [*unreadable_progress_file(state), *unreadable_tracker(state)]
    if findings:
        first = findings[0]
        raise Refused(f"nothing was mended: {first.path}:{first.line}: {first.message}", first.help)


def _leftover_lines(mending: Mending) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    if mending.is_tidying and mending.is_on("leftover-files-block"):
        for finding in leftover_files_block(mending.state):
            lines.setdefault(finding.path, []).append(finding.line or 0)
    return lines
