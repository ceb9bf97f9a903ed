"""Writes the Lease snapshot section: its counts, and a line for each live lease. Remarks stay."""

import re

from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.writing import Page, bullets, inline
from continuity_hooks.protocols.snapshot.ledger_rules import COUNTS, LEASE_LINE
from continuity_hooks.protocols.snapshot.ledgers import Lease, Ledger

_OVERDUE = " (past its deadline, so orphaned)"
_COUNTS_LABEL = r"(?i)\W*counts[*_]*:[*_]*(?P<none>\s*none\b)?"  # "**Counts:**", "Counts: none"
_BULLET = r"^\s*[-*+]\s"
_BARE_LEASE = r"[^:]+: \S+ [—–-]+ ?\w+"  # "T1: codex — building", and nothing more.


def with_leases(path: str, data: bytes, ledger: Ledger, now: float) -> bytes:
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
    """`lease` is None if it is no longer live. A line with someone's own words is never dropped."""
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
