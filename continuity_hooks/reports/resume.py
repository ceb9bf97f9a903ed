"""The resume summary: about 20 lines of text, or all of it as JSON."""

from collections.abc import Iterator

from continuity_hooks.base.wording import count, shorten, some
from continuity_hooks.core.tasks import Claim
from continuity_hooks.protocols.progress.values import COMPLETE, Tally
from continuity_hooks.protocols.snapshot.ledgers import LIVE_STATES, task_counts
from continuity_hooks.reports import resume_sections
from continuity_hooks.reports.meter import bar
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.stamping.baseline import HOW_TO_SET_COMMAND
from continuity_hooks.stamping.freshness import FRESH
from continuity_hooks.status.summary import Summary

_LABEL_WIDTH = 14
_MOST_CHARACTERS = 200


def show_text(summary: Summary) -> None:
    for line in text_lines(summary):
        status = summary.baseline.status
        label = line if line.startswith("Where") else line[:_LABEL_WIDTH].strip()
        show(
            line,
            mark=(status, status)
            if label == "Baseline:"
            else (label, "title")
            if summary.is_active
            else None,
        )


def text_lines(summary: Summary) -> Iterator[str]:
    if not summary.is_active:
        yield "Nothing to resume: this branch has no progress tree and no snapshot. To start: continuity init"
        return
    yield f"Where work stands on {summary.branch or 'a detached HEAD'}"
    for label, lines, most in _parts(summary):
        if len(lines) > most:
            lines = [*lines[: most - 1], f"{lines[most - 1]} (and {len(lines) - most} more)"]
        yield from (
            f"{'' if at else f'{label}:':<{_LABEL_WIDTH}}{line}" for at, line in enumerate(lines)
        )


def _parts(summary: Summary) -> Iterator[tuple[str, list[str], int]]:
    def short(texts: list[str]) -> list[str]:
        return [shorten(text, _MOST_CHARACTERS) for text in texts]

    if summary.phases:
        yield "Progress", _progress(summary), 3
        yield "Resume at", _position(summary), 2
    claims = [
        f"{claim.owner} holds {claim.address}: {some(claim.files, 3)}" for claim in summary.claims
    ]
    yield "Claims", short(claims) or ["none"], 4
    if session := summary.session:
        outcomes = (("accomplished", session.accomplished), ("deferred", session.deferred))
        lines = [f"{verb} {'; '.join(entries)}" for verb, entries in outcomes if entries] or [
            "no outcome recorded"
        ]
        yield "Last session", short([f"{session.name}: {lines[0]}", *lines[1:]]), 2
    yield from (
        (label, short(lines) if label != "Read" else lines, most)
        for label, lines, most in resume_sections.parts(summary)
    )
    yield "Tasks", short(_tasks(summary)), 2
    yield "Leases", short(_leases(summary)), 3
    yield "Blockers", short(summary.blockers), 2
    yield "Decisions", short(summary.decisions), 3
    yield "Memory", short(["; ".join(summary.memory)] if summary.memory else []), 1
    yield "Changelog", short([summary.changelog] if summary.changelog else []), 1
    yield "Next actions", short(summary.next_actions), 3
    yield "Uncommitted", [some(summary.uncommitted) or "nothing"], 1
    yield "Baseline", _baseline(summary), 2
    yield "Problems", summary.problems, 5


def _fraction(tally: Tally) -> str:
    return f"{tally.done}/{tally.total} slices ({tally.percent}%)"


def _progress(summary: Summary) -> list[str]:
    unfinished = [phase for phase in summary.phases if phase.tally.status != COMPLETE]
    unfinished.sort(
        key=lambda phase: not summary.position or phase.number != summary.position.phase
    )
    complete = (
        f"{len(summary.phases) - len(unfinished)} of {count(len(summary.phases), 'phase')} complete"
    )
    lines = [
        f"{shorten(phase.title) or f'Phase {phase.number}'}: {_fraction(phase.tally)}"
        for phase in unfinished
    ]
    tallies = [summary.overall, *(phase.tally for phase in unfinished)]
    texts = [f"{_fraction(summary.overall)}, {complete}", *lines]
    width = max(map(len, texts[:3]))
    return [
        f"{text:<{width}} {bar(tally.done, tally.total)}"
        for text, tally in zip(texts, tallies, strict=True)
    ]


def _position(summary: Summary) -> list[str]:
    position, overall = summary.position, summary.overall
    if position is None:
        return [
            "nothing is open" if overall.done == overall.total else "every open slice is blocked"
        ]
    task = f", at {shorten(position.task)}" if position.task else ""
    return [
        f"Phase {position.phase}, {shorten(position.title)}{task}",
        f"{position.path}:{position.line}",
    ]


def _tasks(summary: Summary) -> list[str]:
    if summary.todos is None:
        return []
    counts = task_counts(summary.todos)
    under_way = [
        f"{todo.text} ({todo.state})"
        for todo in summary.todos
        if todo.state not in ("active", "done")
    ]
    return [
        f"{counts['done']}/{counts['total']} done, {counts['blocked']} blocked",
        *[some(under_way, 3)] * bool(under_way),
    ]


def _leases(summary: Summary) -> list[str]:
    groups = {
        "orphaned, to reclaim": [
            lease.task for lease in summary.leases if lease.state == "orphaned"
        ],
        "merged, not to be redone": [
            lease.task for lease in summary.leases if lease.state == "merged"
        ],
        "live": [
            f"{e.task} ({e.state})"
            for e in summary.leases
            if e.state in LIVE_STATES and e.state != "orphaned"
        ],
    }
    return [f"{label}: {some(tasks, 10)}" for label, tasks in groups.items() if tasks]


def _baseline(summary: Summary) -> list[str]:
    status, detail, command, _ = summary.baseline
    line = f"{status}: {shorten(detail, _MOST_CHARACTERS)}"
    if status == FRESH or (not command and summary.problems):
        return [line]
    if not command:
        return [line, f"no command is set; set one with: {HOW_TO_SET_COMMAND}"]
    return [line, f"run `continuity verify`, which runs: {shorten(command, _MOST_CHARACTERS)}"]


def claim_fields(claim: Claim) -> dict[str, object]:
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
    def numbers(tally: Tally) -> dict[str, object]:
        return {"done": tally.done, "total": tally.total, "percent": tally.percent}

    status, detail, command, baseline = summary.baseline
    result = baseline.result if baseline.is_run else None
    phases = [
        {"phase": phase.number, "title": phase.title, **numbers(phase.tally)}
        for phase in summary.phases
    ]
    show_json(
        {
            "branch": summary.branch or None,
            "baseline": {
                "status": status,
                "detail": detail,
                "command": command or None,
                "result": result,
            },
            "progress": {**numbers(summary.overall), "phases": phases},
            "resume_at": summary.position._asdict() if summary.position else None,
            "claims": list(map(claim_fields, summary.claims)),
            "last_session": summary.session._asdict() if summary.session else None,
            "blockers": summary.blockers,
            "decisions": summary.decisions,
            "next_actions": summary.next_actions,
            "tasks": None if summary.todos is None else task_counts(summary.todos),
            "memory": summary.memory,
            "changelog": summary.changelog or None,
            "leases": [
                {"task": e.task, "builder": e.builder, "state": e.state} for e in summary.leases
            ],
            **resume_sections.fields(summary),
            "uncommitted": summary.uncommitted,
            "problems": summary.problems,
        }
    )
