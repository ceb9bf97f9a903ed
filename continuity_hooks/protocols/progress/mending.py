"""What `fix` mends in the progress tree: derived values, leftover `files:` blocks, shared ids."""

from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.core.change import State
from continuity_hooks.core.mending import Mend, Mending
from continuity_hooks.core.model import apply_edits
from continuity_hooks.protocols.progress.flag_rules import leftover_files_block
from continuity_hooks.protocols.progress.operations import remove_leftover_blocks
from continuity_hooks.protocols.progress.renumbering import renumbered
from continuity_hooks.protocols.progress.rollup import drift_to_mend
from continuity_hooks.protocols.progress.spec_rules import unreadable_tracker
from continuity_hooks.protocols.progress.structure_rules import unreadable_progress_file


def mends(mending: Mending) -> Iterator[Mend]:
    _require_readable(mending.state)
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
    if mending.is_tidying and mending.is_on("duplicate-record-id"):
        yield from renumbered(mending)


def _require_readable(state: State) -> None:
    """Counts that were derived from only some of the files would be wrong."""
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
