"""Writes the snapshot's sections, counts and leases, for `pause` and `fix`. Other prose stays."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.change import StateCheck
from continuity_hooks.core.protocol_parts import Mend, Mending
from continuity_hooks.formats.frontmatter import (
    NONE,
    Frontmatter,
    Key,
    newline_of,
    parse_frontmatter,
    quoted,
    set_values,
)
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.markdown_writer import Page, bullets, inline
from continuity_hooks.formats.text import split_bom
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledger_rules import (
    COUNTS,
    LEASE_LINE,
    lease_snapshot_drift,
    task_count_drift,
)
from continuity_hooks.protocols.snapshot.ledgers import (
    Lease,
    Ledger,
    Todo,
    load_ledger,
    load_todos,
    task_counts,
)
from continuity_hooks.protocols.snapshot.model import COMMAND, SECTIONS
from continuity_hooks.protocols.snapshot.worker_notes import SAVED

_FRONTMATTER = """\
---
saved: {saved}
phase: 0
wave: none
tasks:
  total: 0
  done: 0
  blocked: 0
verification_baseline:
  command: none
  result: "not verified"
  commit: none
  content: none
verification_command: {command}
state_head: {head}
state_content: "none"
---
"""
_OVERDUE = " (past its deadline, so orphaned)"
_COUNTS_LABEL = r"(?i)\W*counts[*_]*:[*_]*(?P<none>\s*none\b)?"  # "**Counts:**", "Counts: none"
_BULLET = r"^\s*[-*+]\s"
_BARE_LEASE = r"[^:]+: \S+ [—–-]+ ?\w+"  # "T1: codex — building", and nothing more.
_BEGIN = "<!-- written by continuity pause; prose outside these marks stays -->\n"
_END = "<!-- end -->\n"
_WHOLE_NUMBER = r"0|[1-9]\d{0,8}"
_FRONT_DEFAULTS = {"phase": "0", "wave": "none", COMMAND: "none"}
_REVIEW_DEFAULTS = {"Cycle": "0 of 3", "Convergence mode": "standard", "Outstanding issues": "none"}
_LEASE_RULE = "lease-snapshot-drift"
_COUNT_RULE = "task-count-drift"
_CHECKS: dict[str, StateCheck] = {_LEASE_RULE: lease_snapshot_drift, _COUNT_RULE: task_count_drift}


def first_snapshot(body: str | None, saved: str, head: str, command: str) -> str:
    """Returns a new `STATE.md`: frontmatter above the body, or above empty sections if None."""
    if body is None:
        body = "# Session state\n" + "".join(f"\n## {section}\n" for section in SECTIONS)
    command_value = quoted(command) if command else NONE
    block = _FRONTMATTER.format(saved=quoted(saved), head=quoted(head), command=command_value)
    byte_order_mark, rest = split_bom(body)
    block = block.replace("\n", newline_of(body))
    return byte_order_mark + block + rest


def with_leases(path: str, data: bytes, ledger: Ledger, now: float) -> bytes:
    """Returns `STATE.md` with its Lease snapshot section brought up to the ledger."""
    page = Page(path, data)
    page.edit_section("Lease snapshot", lambda body: _section(body, ledger, now))
    return page.data


def _section(body: str, ledger: Ledger, now: float) -> str:
    pairs = [f"{inline(state)}={number}" for state, number in ledger.counts.items()]
    counts = ", ".join(pairs) or "none"
    unlisted = {plain(inline(lease.task)): lease for lease in ledger.live}
    builders = {plain(inline(lease.task)): plain(inline(lease.builder)) for lease in ledger.entries}
    lines = []
    end_of_ours = 0
    has_counts = False
    for line in body.splitlines(keepends=True):
        if re.match(_COUNTS_LABEL, line):
            lines.append(_with_counts(line, counts))
            has_counts = True
        elif listed := re.match(LEASE_LINE, _words(line)):
            lease = unlisted.pop(listed["task"], None)
            lines.append(_updated(line, listed, lease, builders.get(listed["task"], ""), now))
        else:
            lines.append(line)
            continue
        end_of_ours = len(lines)
    lines.insert(end_of_ours, bullets([_lease_line(lease, now) for lease in unlisted.values()]))
    if not has_counts:
        lines.insert(0, f"Counts: {counts}\n")
    return "".join(lines)


def _words(line: str) -> str:
    return plain(re.sub(_BULLET, "", line))


def _with_counts(line: str, counts: str) -> str:
    label = re.match(_COUNTS_LABEL, line)
    assert label
    if label["none"]:
        return f"{line[: label.start('none')]} {counts}{line[label.end() :]}"
    if old := re.search(COUNTS, line):
        return line[: old.start()] + counts + line[old.end() :]
    return f"{line[: label.end()]} {counts}{line[label.end() :]}"


def _updated(
    line: str, listed: re.Match[str], lease: Lease | None, builder: str, now: float
) -> str:
    """Returns a lease's line brought up to date, or "" to drop it.

    `lease` is None if it is no longer live. A line with someone's own words is never dropped.
    """
    words = _words(line).replace(_OVERDUE, "")
    as_written = f"{listed['task']}: {builder} — {listed['state']}"
    is_all_ours = words == as_written or re.fullmatch(_BARE_LEASE, words)
    if is_all_ours and lease:
        bullet = re.match(_BULLET, line)
        prefix = bullet[0] if bullet else ""
        return f"{prefix}{_lease_line(lease, now)}\n"
    if is_all_ours:
        return ""
    line = line.replace(_OVERDUE, "").rstrip()
    if lease is None:
        return f"{line}; no longer live\n"
    state = rf"(?i)(\s[—–-]+[\s*_`]*){listed['state']}(?=[\s*_`]*(\(|$))"
    return re.sub(state, rf"\g<1>{lease.state}", line, count=1) + "\n"


def _lease_line(lease: Lease, now: float) -> str:
    line = f"{inline(lease.task)}: {inline(lease.builder)} — {lease.state}"
    if lease.state_at(now) != lease.state:
        line += _OVERDUE
    return line


class Pause(NamedTuple):
    """What `pause` writes: what is known, and what the user said.

    An empty value leaves its place as it is.
    """

    counts: Mapping[str, int]
    task_lines: Sequence[str]
    work_lines: Sequence[str]
    ledger: Ledger | None
    now: float
    suggested_next: str
    phase: str = ""
    wave: str = ""
    goal: str = ""
    context: Sequence[str] = ()
    next_actions: Sequence[str] = ()
    review: Mapping[str, str] = {}
    typed: frozenset[str] = frozenset()  # Lines that no commit has. These are never replaced.


def paused(path: str, data: bytes, pause: Pause) -> bytes:
    """Returns `STATE.md` with a pause written into its frontmatter and its sections."""
    front = parse_frontmatter(data)
    page = Page(path, _with_values(path, data, _front_values(front, pause)))
    edits: tuple[Callable[[str], str], ...] = (
        lambda body: _with_phase(body, pause.phase, front.text("phase")),
        lambda body: _with_goal(body, pause.goal),
        lambda body: _between_marks(body, _listed(pause.task_lines)),
        lambda body: _between_marks(body, _listed(pause.work_lines)),
        lambda body: _with_context(body, pause.context),
        lambda body: _with_next_actions(body, pause),
        lambda body: _with_review(body, pause.review),
    )
    for title, edit in zip(SECTIONS, edits, strict=True):
        page.edit_section(title, partial(_keeping, pause.typed, edit))
    if pause.ledger:
        return with_leases(path, page.data, pause.ledger, pause.now)
    return page.data


def paused_by_worker(path: str, data: bytes | None, name: str, saved: str, pause: Pause) -> bytes:
    """Returns a worker's own hand-over file with a pause written into it."""
    page = Page(path, data or f"# Hand-over of {inline(name)}\n".encode())
    given = {SAVED: saved, "Phase": pause.phase, "Wave": pause.wave, **pause.review}
    page.set_fields({key: inline(value) for key, value in given.items() if value})
    edits: dict[str, Callable[[str], str]] = {
        "Active sprint": lambda body: _with_goal(body, pause.goal),
        "In-progress work": lambda body: _between_marks(body, _listed(pause.work_lines)),
        "Context": lambda body: _with_context(body, pause.context),
        "Next actions": lambda body: _with_next_actions(body, pause._replace(suggested_next="")),
    }
    for title, edit in edits.items():
        page.edit_section(title, partial(_keeping, pause.typed, edit))
    return page.data


def _keeping(typed: frozenset[str], edit: Callable[[str], str], body: str) -> str:
    """Returns an edited section, and below it any of the typed lines that the edit dropped."""
    new = edit(body)
    dropped = typed.difference(line.strip() for line in new.splitlines())
    lines = [line for line in body.splitlines(keepends=True) if line.strip() in dropped]
    return "".join([new, "\n", *lines]) if lines else new


def _front_values(front: Frontmatter, pause: Pause) -> dict[Key, str | int | None]:
    values = _count_values(pause.counts)
    given = {"phase": pause.phase, "wave": pause.wave}
    for key, default in _FRONT_DEFAULTS.items():
        text = given.get(key)
        if not text and not front.find(key):
            text = default
        if text:
            values["", key] = int(text) if re.fullmatch(_WHOLE_NUMBER, text) else text
    return values


def _count_values(counts: Mapping[str, int]) -> dict[Key, str | int | None]:
    return {("tasks", key): number for key, number in counts.items()}


def with_task_counts(path: str, data: bytes, todos: tuple[Todo, ...]) -> bytes:
    """Returns `STATE.md` with its `tasks:` counts taken from these tasks."""
    return _with_values(path, data, _count_values(task_counts(todos)))


def _with_values(path: str, data: bytes, values: Mapping[Key, str | int | None]) -> bytes:
    result, front = set_values(data, parse_frontmatter(data), values)
    if front.problem:
        raise Refused(
            f"{path}: the keys that are written must be plain `key: value` lines "
            "that no alias refers to"
        )
    return result


def _between_marks(body: str, text: str) -> str:
    """Returns a section's body with this text between our marks, and other prose kept."""
    marked = f"{_BEGIN}{text}{_END}"
    before, begin, rest = body.partition(_BEGIN)
    _old, end, after = rest.partition(_END)
    if begin and end:
        return before + marked + after
    return marked + body.replace(_BEGIN, "")


def _listed(texts: Sequence[str]) -> str:
    return bullets([inline(text) for text in texts])


def _with_phase(body: str, given: str, recorded: str) -> str:
    """Returns the Current phase section, with the given phase or else the recorded one.

    A new snapshot starts with `phase: 0`, so that alone does not say that work is in phase 0.
    """
    is_zero_stated = recorded == "0" and "Phase 0" in body
    if not given and not is_zero_stated and recorded in ("", "0", "none"):
        return _between_marks(body, "Not set\n")
    return _between_marks(body, f"Phase {inline(given or recorded)}\n")


def _with_goal(body: str, goal: str) -> str:
    return f"{inline(goal)}\n" if goal else body


def _with_context(body: str, context: Sequence[str]) -> str:
    return body + _listed([text for text in context if _listed([text]) not in body])


def _with_next_actions(body: str, pause: Pause) -> str:
    if not pause.next_actions:
        return _suggesting(body, pause.suggested_next)
    numbered = enumerate(pause.next_actions, 1)
    return "".join(f"{number}. {inline(text)}\n" for number, text in numbered)


def _suggesting(body: str, action: str) -> str:
    """Returns the Next actions section with our suggestion in it.

    A section that has only the user's own actions is left as it is.
    """
    if body.strip() and _BEGIN not in body:
        return body
    if action:
        return _between_marks(body, f"1. {inline(action)}\n")
    if body.strip():  # An earlier suggestion no longer holds.
        return _between_marks(body, "")
    return body


def _with_review(body: str, review: Mapping[str, str]) -> str:
    for label, default in _REVIEW_DEFAULTS.items():
        given = review.get(label)
        line = re.search(rf"(?im)^(?P<label>\W*{label}[*_]*:[*_]*).*$", body)  # "- **Cycle**: 1"
        if not line:
            body += f"- {label}: {inline(given or default)}\n"
        elif given:
            before = body[: line.end("label")]
            after = body[line.end() :]
            body = f"{before} {inline(given)}{after}"
    return body


def mends(mending: Mending) -> Iterator[Mend]:
    """Yields `STATE.md` with its task counts and its leases mended, if either has drifted."""
    project = mending.state.project
    path = project.layout[STATE_FILE]
    todos = project.load(load_todos)
    ledger = project.load(load_ledger)
    broken = [rule for rule in _CHECKS if _is_broken(mending, rule, path)]
    old = project.tree.read(path) or b""
    new = old
    if todos is not None and _COUNT_RULE in broken:
        new = with_task_counts(path, new, todos)
    if ledger and _LEASE_RULE in broken:
        new = with_leases(path, new, ledger, mending.now)
    if new != old:
        yield Mend(path, new, [f"{path}: mended {rule}" for rule in broken])


def _is_broken(mending: Mending, rule: str, path: str) -> bool:
    if not mending.is_on(rule):
        return False
    return any(finding.path == path for finding in _CHECKS[rule](mending.state))
