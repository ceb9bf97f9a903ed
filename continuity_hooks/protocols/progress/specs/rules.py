"""Rules on the spec tracker."""

from collections.abc import Iterator

from continuity_hooks.base.wording import some
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import OFF, Finding, Project
from continuity_hooks.protocols.progress.drift_rules import findings_of
from continuity_hooks.protocols.progress.specs import model as spec_model
from continuity_hooks.protocols.progress.specs.model import (
    LAYERS,
    Shard,
    load_tracker,
    spec_files,
    unwritten_specs,
    usual_path,
)
from continuity_hooks.protocols.progress.tree import load_progress


def spec_total_drift(state: State) -> Iterator[Finding]:
    """`**Overall**` in `spec-pipeline.md` does not match the table of specs.

    That is the table with the columns `IA Spec`, `BE Spec` and `FE Spec`. A spec counts as done if
    its cell has ✅ or says `complete`. The total is checked only if it is written as `N/M specs`.
    """
    return findings_of(state, "spec-total-drift", "the table gives")


def spec_completion_drift(state: State) -> Iterator[Finding]:
    """The list of finished shards in `spec-pipeline.md` does not match its table.

    A shard is one part of the product. The section Spec Completion Tracking should list just those
    shards that have all three of their specs. A file without that section is not judged.
    """
    return findings_of(state, "spec-completion-drift", "the table gives")


def spec_not_written(change: Change) -> Iterator[Finding]:
    """A spec is marked done in `spec-pipeline.md`, but its file is missing or blank.

    The next step would be planned from a spec that nobody wrote. It is looked for under the wiki's
    `specs/ia`, `specs/be` or `specs/fe`, in a file or folder that starts with the shard's number or
    has its name.

    Only a new mark is judged, or the removal of a marked spec. A project with no file in those
    folders keeps its specs elsewhere, and is not judged. Nor is a folder whose files are all named
    in some other way, or a cell that says `n/a`.
    """
    if not change.before.load(load_tracker).shards:
        return
    for shard, layer in unwritten_specs(change.after):
        if any(_was_only_marked(state, shard, layer) for state in change.known_states):
            continue
        path = usual_path(change.after, shard, layer)
        message = f"the {layer.upper()} spec of {shard.name} is marked done, and is not written"
        advice = f"write {path} first, or leave the cell open"
        yield Finding(spec_model.tracker_path(change.after), shard.line, message, advice)


def _was_only_marked(project: Project, shard: Shard, layer: str) -> bool:
    """Tells whether a spec was marked done in an earlier state, with no text there either."""
    for old in project.load(load_tracker).shards:
        if old.key == shard.key or old.name == shard.name:
            files = spec_files(project, old, layer)
            return old.is_done(layer) and not spec_model.has_text(project, files)
    return False


def closed_gate(project: Project, config: Config) -> tuple[str, str] | None:
    """Returns why no phase may be planned yet, and what to do. None if the specs are done."""
    if incomplete := project.load(load_tracker).incomplete:
        advice = "finish each with: continuity spec done SHARD ia|be|fe"
        return f"these shards lack a spec: {some(incomplete)}", advice
    if config.levels.get("spec-not-written") == OFF:
        return None
    if paths := [usual_path(project, *spec) for spec in unwritten_specs(project)]:
        advice = 'write them; if they are kept elsewhere, set `spec-not-written = "off"` in [rules]'
        return f"these specs are marked done, and are not written: {some(paths)}", advice
    return None


def phase_planned_before_specs(change: Change) -> Iterator[Finding]:
    """A phase is added before all the specs are done.

    `spec-pipeline.md` lists the parts of the product, called shards, and each needs three specs. A
    plan that is made from half the specs has to be made again. A spec that is marked done counts
    only if it is written. A project without that file is not judged.
    """
    gate = closed_gate(change.after, change.config)
    if not gate:
        return
    if change.standing.is_adoption and not change.before.load(load_tracker).shards:
        return
    known = _phase_numbers(change.before)
    if change.upstream:
        known |= _phase_numbers(change.upstream.tip)
    reason, advice = gate
    for phase in change.after.load(load_progress).phases:
        if phase.phase not in known:
            message = f"phase {phase.phase} is planned while {reason}"
            yield Finding(phase.path, None, message, advice)


def _phase_numbers(project: Project) -> set[str]:
    return {phase.phase for phase in project.load(load_progress).phases}


def unresolved_ambiguity(state: State) -> Iterator[Finding]:
    """A spec is marked done while it still holds TBD, TODO or `{{…}}`.

    Whoever works from the spec would have to guess. Such a marker inside code does not count.

    A shard's specs are looked for in the wiki's folders `specs/ia`, `specs/be` and `specs/fe`. The
    file is the one that starts with the shard's number, or has its name.
    """
    for shard in state.project.load(load_tracker).shards:
        for layer in LAYERS:
            if shard.is_done(layer):
                yield from open_markers(state.project, shard, layer)


def open_markers(project: Project, shard: Shard, layer: str) -> Iterator[Finding]:
    """Yields a finding for each TBD, TODO or `{{…}}` in a shard's specs for one layer."""
    for path in spec_files(project, shard, layer):
        markers = project.tree.parse(path, spec_model.parse_markers) or ()
        for marker in markers:
            message = f"the {layer.upper()} spec of {shard.name} still holds {marker.text}"
            yield Finding(path, marker.line, message, "settle it in the spec")


def unreadable_tracker(state: State) -> Iterator[Finding]:
    note = state.project.load(load_tracker).unreadable
    if note:
        path = spec_model.tracker_path(state.project)
        facts = ("unreadable", path, note.detail)
        yield Finding(path, note.line, note.text, "repair it by hand", facts)
