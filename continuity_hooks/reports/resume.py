"""The resume summary: about 20 lines of text, or all of it as JSON."""

from collections.abc import Iterator

from continuity_hooks.base.wording import count, shorten, some
from continuity_hooks.core.items import Item
from continuity_hooks.core.protocol_parts import Row
from continuity_hooks.core.tasks import Claim
from continuity_hooks.protocols.progress.values import COMPLETE, Tally
from continuity_hooks.protocols.snapshot.ledgers import LIVE_STATES, task_counts
from continuity_hooks.protocols.snapshot.worker_notes import WorkerNote
from continuity_hooks.reports.meter import bar
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.stamp.baseline import HOW_TO_SET_COMMAND
from continuity_hooks.stamp.freshness import FAILING, FRESH, Freshness
from continuity_hooks.status.summary import Phase, Session, Summary

_LABEL_WIDTH = 14
_MOST_CHARACTERS = 200
_MOST_PROGRESS_LINES = 3
_HEADING = "Where work stands on"


def show_text(summary: Summary) -> None:
    for line in text_lines(summary):
        show(line, mark=_mark(line, summary))


def _mark(line: str, summary: Summary) -> tuple[str, str] | None:
    """Returns the words of a line that stand out, and their style."""
    if not summary.is_active and not summary.has_notes:
        return None
    if line.startswith(_HEADING):
        return (line, "title")
    label = line[:_LABEL_WIDTH].strip()
    if label == "Baseline:":
        return (summary.baseline.status, summary.baseline.status)
    return (label, "title")


def text_lines(summary: Summary) -> Iterator[str]:
    """Yields the lines of the summary, without colour."""
    if not summary.is_active and not summary.has_notes:
        yield (
            "Nothing to resume: this branch has no progress tree and no snapshot. "
            "To start: continuity init"
        )
        return
    yield f"{_HEADING} {summary.branch or 'a detached HEAD'}"
    for row in _rows(summary):
        yield from _laid_out(row)


def _laid_out(row: Row) -> Iterator[str]:
    lines = list(row.lines[: row.most_lines])
    if row.may_be_cut:
        lines = [shorten(line, _MOST_CHARACTERS) for line in lines]
    if len(row.lines) > len(lines):
        lines[-1] += f" (and {len(row.lines) - len(lines)} more)"
    label = f"{row.label}:"
    for line in lines:
        yield label.ljust(_LABEL_WIDTH) + line
        label = ""


def _rows(summary: Summary) -> Iterator[Row]:
    if summary.goal:
        yield Row("Goal", [summary.goal])
    if summary.phases:
        yield Row("Progress", _progress(summary), _MOST_PROGRESS_LINES, may_be_cut=False)
        yield Row("Resume at", _position(summary), most_lines=2, may_be_cut=False)
    yield Row("Claims", _claims(summary), most_lines=4)
    if summary.session:
        yield Row("Last session", _last_session(summary.session), most_lines=2)
    for section in summary.sections.values():
        if section:
            yield from section.rows
    yield Row("Tasks", _tasks(summary), most_lines=2)
    yield Row("Leases", _leases(summary), most_lines=3)
    yield Row("Blocked", [str(item) for item in summary.blocked], most_lines=3)
    yield Row("Blockers", summary.blockers, most_lines=2)
    yield Row("Decisions", summary.decisions, most_lines=3)
    if summary.memory:
        yield Row("Memory", ["; ".join(summary.memory)])
    if summary.changelog:
        yield Row("Changelog", [summary.changelog])
    yield Row("Pause notes", summary.context[::-1], most_lines=4)  # `pause` adds to its end.
    yield Row(
        "Hand-overs", [f"{note.name}: {note.gist}" for note in summary.hand_overs], most_lines=4
    )
    yield Row("Next actions", summary.next_actions, most_lines=3)
    yield Row("Last commits", summary.commits, most_lines=3)
    yield Row("To merge", [some(summary.unmerged)] if summary.unmerged else [])
    yield Row("Uncommitted", [some(summary.uncommitted) or "nothing"], may_be_cut=False)
    yield Row("Baseline", _baseline(summary), most_lines=2, may_be_cut=False)
    yield Row("Problems", summary.problems, most_lines=5, may_be_cut=False)


def _fraction(tally: Tally) -> str:
    return f"{tally.done}/{tally.total} slices ({tally.percent}%)"


def _progress(summary: Summary) -> list[str]:
    unfinished = _unfinished_phases(summary)
    complete = len(summary.phases) - len(unfinished)
    phases = count(len(summary.phases), "phase")
    texts = [f"{_fraction(summary.overall)}, {complete} of {phases} complete"]
    tallies = [summary.overall]
    for phase in unfinished:
        title = shorten(phase.title) or f"Phase {phase.number}"
        texts.append(f"{title}: {_fraction(phase.tally)}")
        tallies.append(phase.tally)
    width = max(len(text) for text in texts[:_MOST_PROGRESS_LINES])
    return [
        f"{text:<{width}} {bar(tally.done, tally.total)}"
        for text, tally in zip(texts, tallies, strict=True)
    ]


def _unfinished_phases(summary: Summary) -> list[Phase]:
    """Returns the phases that are not complete, starting with the one where work resumes."""
    phases = [phase for phase in summary.phases if phase.tally.status != COMPLETE]
    current = summary.position.phase if summary.position else None
    return sorted(phases, key=lambda phase: phase.number != current)


def _position(summary: Summary) -> list[str]:
    position = summary.position
    if position is None:
        if summary.overall.done == summary.overall.total:
            return ["nothing is open"]
        return ["every open slice is blocked"]
    line = f"Phase {position.phase}, {shorten(position.title)}"
    if position.task:
        line += f", at {shorten(position.task)}"
    if position.subtask:
        line += f"; first open subtask: {shorten(position.subtask)}"
    return [line, f"{position.path}:{position.line}"]


def _claims(summary: Summary) -> list[str]:
    lines = [_claim(claim) for claim in summary.claims]
    if summary.has_unreadable_claims:
        lines.insert(0, "not all can be read; see Problems")
    return lines or ["none"]


def _claim(claim: Claim) -> str:
    return f"{claim.owner} holds {claim.address}: {some(claim.files, 3)}"


def _last_session(session: Session) -> list[str]:
    outcomes = []
    if session.accomplished:
        outcomes.append(f"accomplished {'; '.join(session.accomplished)}")
    if session.deferred:
        outcomes.append(f"deferred {'; '.join(session.deferred)}")
    first, *rest = outcomes or ["no outcome recorded"]
    return [f"{session.name}: {first}", *rest]


def _tasks(summary: Summary) -> list[str]:
    if summary.todos is None:
        return []
    counts = task_counts(summary.todos)
    lines = [f"{counts['done']}/{counts['total']} done, {counts['blocked']} blocked"]
    under_way = [todo for todo in summary.todos if todo.state not in ("active", "done")]
    if under_way:
        lines.append(some([f"{todo.text} ({todo.state})" for todo in under_way], 3))
    return lines


def _leases(summary: Summary) -> list[str]:
    orphaned = []
    merged = []
    live = []
    for lease in summary.leases:
        if lease.state == "orphaned":
            orphaned.append(lease.task)
        elif lease.state == "merged":
            merged.append(lease.task)
        elif lease.state in LIVE_STATES:
            live.append(f"{lease.task} ({lease.state})")
    groups = {"orphaned, to reclaim": orphaned, "merged, not to be redone": merged, "live": live}
    return [f"{label}: {some(tasks, 10)}" for label, tasks in groups.items() if tasks]


def _baseline(summary: Summary) -> list[str]:
    baseline = summary.baseline
    line = f"{baseline.status}: {shorten(baseline.detail, _MOST_CHARACTERS)}"
    if baseline.status == FRESH:
        return [line]
    if baseline.status != FAILING and baseline.baseline.exit_status:
        line += f"; that run failed ({shorten(baseline.baseline.result)})"
    if baseline.failures:
        names = [shorten(name) + (" (new)" if is_new else "") for name, is_new in baseline.failures]
        line += f": {some(names, 3)}"
    if baseline.command:
        command = shorten(baseline.command, _MOST_CHARACTERS)
        return [line, f"run `continuity verify`, which runs: {command}"]
    if summary.problems:  # The command may be in a file that cannot be read.
        return [line]
    return [line, f"no command is set; set one with: {HOW_TO_SET_COMMAND}"]


def claim_fields(claim: Claim) -> dict[str, object]:
    """Returns a claim as the fields of its JSON object."""
    return {
        "task": claim.address,
        "title": claim.task.title,
        "owner": claim.owner,
        "files": claim.files,
        "branch": claim.branch or None,
        "path": claim.path,
        "line": claim.task.line,
    }


def show_as_json(summary: Summary) -> None:
    phases = [
        {"phase": phase.number, "title": phase.title, **_tally_fields(phase.tally)}
        for phase in summary.phases
    ]
    leases = [
        {"task": lease.task, "builder": lease.builder, "state": lease.state}
        for lease in summary.leases
    ]
    sections = {
        key: section.fields if section else None for key, section in summary.sections.items()
    }
    show_json(
        {
            "branch": summary.branch or None,
            "baseline": _baseline_fields(summary.baseline),
            "progress": {**_tally_fields(summary.overall), "phases": phases},
            "resume_at": summary.position._asdict() if summary.position else None,
            "claims": [claim_fields(claim) for claim in summary.claims],
            "last_session": summary.session._asdict() if summary.session else None,
            "blocked": [_blocked_fields(item) for item in summary.blocked],
            "blockers": summary.blockers,
            "decisions": summary.decisions,
            "goal": summary.goal or None,
            "pause_context": summary.context,
            "next_actions": summary.next_actions,
            "hand_overs": [_hand_over_fields(note) for note in summary.hand_overs],
            "tasks": None if summary.todos is None else task_counts(summary.todos),
            "memory": summary.memory,
            "changelog": summary.changelog or None,
            "leases": leases,
            "agent": summary.agent or None,
            **sections,
            "last_commits": summary.commits,
            "unmerged_branches": summary.unmerged,
            "uncommitted": summary.uncommitted,
            "problems": summary.problems,
        }
    )


def _hand_over_fields(note: WorkerNote) -> dict[str, object]:
    return {
        "agent": note.name,
        "path": note.path,
        "goal": note.prose.goal or None,
        "context": note.prose.context,
        "next_actions": note.prose.next_actions,
    }


def _blocked_fields(item: Item) -> dict[str, object]:
    task = item.task
    return {"task": item.address, "title": task.title, "path": item.path, "line": task.line}


def _tally_fields(tally: Tally) -> dict[str, object]:
    return {"done": tally.done, "total": tally.total, "percent": tally.percent}


def _baseline_fields(freshness: Freshness) -> dict[str, object]:
    counts = freshness.counts
    failures = [{"name": name, "new": is_new} for name, is_new in freshness.failures or ()]
    return {
        "status": freshness.status,
        "detail": freshness.detail,
        "command": freshness.command or None,
        "result": freshness.baseline.result if freshness.baseline.is_run else None,
        "tests": counts._asdict() if counts else None,
        "failures": None if freshness.failures is None else failures,
    }
