"""Rules on who may write which file of the memory, and how."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import and_

from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Skipped
from continuity_hooks.formats.subsequence import is_within
from continuity_hooks.protocols.team import ROSTER
from continuity_hooks.protocols.team.memory import DECISIONS, REGISTRY, memory_at, owner_of
from continuity_hooks.protocols.team.registry import registry_in
from continuity_hooks.protocols.team.writes import (
    ADD_LINES,
    APPEND,
    NONE,
    PHASE,
    ROWS,
    SECTION,
    Line,
    Write,
    assignees,
    keys,
    lines_of,
    writes_of,
)

_PHASE_FIELD = re.compile(
    r"(?i)(\*\*|__)(phase|phase name|status|last updated|updated by)(\1 ?:|: ?\1)"
)
_DAMAGE = r"^(?:<{7}|={7}|>{7}|\|{7}|```|~~~|<!--(?!.*-->))|[\0\ufffd]"
_LIMITS = {ROWS: " beyond its rows", PHASE: " beyond the phase and its status"}


def write_by_non_owner(change: Change) -> Iterator[Finding]:
    """The ownership table of the team memory forbids this write, which includes any in another agent's folder.

    Each file has one owner, and being a lead gives no extra right here. The first run, which adds `INDEX.md`, may
    create everyone's files. `team.delegate_phase` in the config lets team-lead set the phase.
    """
    for write in writes_of(change):
        if _is_beyond_right(write):
            owner = " and ".join(sorted(assignees(change, write.name))) or owner_of(write.name)
            message = f"it belongs to {owner}, and {change.actor.name} may not change it{_LIMITS.get(write.right, '')}"
            yield Finding(
                write.path,
                None,
                message,
                f"{change.undo(write.path)}, and leave it to {owner}",
                _facts(write),
            )


def append_only_rewritten(change: Change) -> Iterator[Finding]:
    """Someone who may only append changed earlier text, or anyone did so in `decisions.md`.

    White space and the kind of bullet do not count, and the damaged lines of an unreadable file may be repaired.
    In notes that several workers share, each may edit its own section. A merge must keep what both sides appended.
    """
    for write in writes_of(change):
        if write.right in (APPEND, SECTION, ADD_LINES) and _compare(change, write)[0]:
            who = "anyone" if write.name == DECISIONS else change.actor.name
            fault = memory_at(write.path, write.new).fault
            what = (
                "it was deleted"
                if write.new is None
                else fault[1]
                if fault
                else "earlier text was changed or lost"
            )
            advice = (
                "keep what both sides wrote"
                if write.conflict
                else f"{change.undo(write.path)}, and append instead"
            )
            yield Finding(
                write.path, None, f"{what}, and {who} may only append to it", advice, _facts(write)
            )


def missing_append_marker(change: Change) -> Iterator[Finding]:
    """An append does not start with `<!-- Appended by NAME on DATE -->`, or its marker names someone else.

    The marker is how a reader learns who wrote what. In shared notes, a `## NAME` heading does the same.
    `continuity team decide` and `continuity team note` write them.
    """
    agent = change.actor.name.lower()
    for write in writes_of(change):
        if write.right not in (APPEND, SECTION):
            continue
        is_rewritten, appended = _compare(change, write)
        if not appended or is_rewritten:
            continue
        advice = f"start it with: <!-- Appended by {agent or 'NAME'} on YYYY-MM-DD -->"
        if forged := next(
            (line for line in appended if agent and line.signer not in ("", agent)), None
        ):
            message = f"the marker names {forged.signer}, and the committer is {agent}"
            yield Finding(write.path, forged.number, message, advice, _facts(write))
        elif not appended[0].signer:
            yield Finding(
                write.path, appended[0].number, "this append has no marker", advice, _facts(write)
            )


def unanswerable(change: Change) -> Iterator[Skipped]:
    for write in writes_of(change):
        by_row = ("foreign-row-edited", "row-created-by-non-lead", "status-set-by-wrong-role") * (
            write.name == REGISTRY
        )
        for rule in (
            ("write-by-non-owner", *by_row)
            if owner_of(write.name) and not change.actor.name
            else ()
        ):
            yield Skipped(rule, "nobody is named as the committer")
        if write.is_repair:
            for rule in (*by_row, "registry-reordered", "invalid-status-transition"):
                yield Skipped(rule, "the parent's registry is unreadable")


def _facts(write: Write) -> tuple[object, ...]:
    return ("memory", write.path)


def _is_beyond_right(write: Write) -> bool:
    if write.right == ROWS:
        new, *others = (
            registry_in(memory_at(write.path, d))
            for d in (write.new, *(write.conflict or [write.old]))
        )
        is_table_lost = (
            bool(others[0].tables) and not new.tables
        )  # That is registry-reordered's to explain.
        if write.conflict:
            return not set(new.prose) <= {line for other in others for line in other.prose}
        return new.prose != others[0].prose and not is_table_lost
    if write.right not in (NONE, PHASE):
        return False
    if write.conflict:
        return bool(_novel(write))
    rests = [
        keys(line for line in lines_of(d) if not _PHASE_FIELD.match(line.text))
        for d in (write.old, write.new)
    ]
    return write.right == NONE or rests[0] != rests[1]


def _compare(change: Change, write: Write) -> tuple[bool, list[Line]]:
    """Whether earlier text is lost, and the lines that were appended."""
    old, new = lines_of(write.old), lines_of(write.new)
    if write.conflict:
        kept, base, *sides = (
            Counter(keys(lines_of(data))) for data in (write.new, *write.conflict)
        )
        novel = _novel(write)
        wanted = [reduce(and_, sides), *(side - base for side in sides if base <= side)]
        is_lost = not all(lines <= kept for lines in wanted)
        return is_lost, [line for line in new if line.key in novel]
    if memory_at(
        write.path, write.old
    ).fault:  # A repair may take out what is damaged, and no more.
        return not is_within(
            keys(line for line in old if not re.search(_DAMAGE, line.text)), keys(new)
        ), []
    if write.right == ADD_LINES:
        return not is_within(keys(old), keys(new)), []
    if write.right == SECTION:
        names = {*assignees(change, write.name), *change.config[ROSTER]}
        old, new = (_not_by(change.actor.name.lower(), names, lines) for lines in (old, new))
    return keys(new[: len(old)]) != keys(old) or write.new is None, new[len(old) :]


def _novel(write: Write) -> set[str]:
    return set(keys(lines_of(write.new))).difference(
        *(keys(lines_of(data)) for data in write.conflict)
    )


def _not_by(agent: str, names: set[str], lines: list[Line]) -> list[Line]:
    author, others = "", []
    for line in lines:
        heading = re.match(r"#{1,6} \W*(\w[\w.-]*)", line.text.lower())
        author = line.signer or (heading[1] if heading and heading[1] in names else author)
        if author != agent:
            others.append(line)
    return others
