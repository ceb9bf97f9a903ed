"""Rules on who may write which file of the memory, and how."""

import re
from collections import Counter
from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import as_argument
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Skipped
from continuity_hooks.formats.text import is_subsequence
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
    keys_in,
    lines_of,
    writes_of,
)

# `**Phase**:` or `**Phase:**`, and the fields that change with it.
_PHASE_FIELD = re.compile(
    r"(?i)(\*\*|__)(phase|phase name|status|last updated|updated by)(\1 ?:|: ?\1)"
)
# A conflict marker, a code fence, a comment that stays open, or bytes that are not text.
_DAMAGE = r"^(?:<{7}|={7}|>{7}|\|{7}|```|~~~|<!--(?!.*-->))|[\0\ufffd]"
_LIMITS = {ROWS: " beyond its rows", PHASE: " beyond the phase and its status"}
_HEADING = r"#{1,6} \W*(\w[\w.-]*)"  # With its first word: "## **web-dev** notes"
_RULES_ON_WHO_WRITES_A_ROW = (
    "foreign-row-edited",
    "row-created-by-non-lead",
    "status-set-by-wrong-role",
)
_RULES_ON_ROWS = (*_RULES_ON_WHO_WRITES_A_ROW, "registry-reordered", "invalid-status-transition")


class _Comparison(NamedTuple):
    is_text_lost: bool
    appended: list[Line]


def write_by_non_owner(change: Change) -> Iterator[Finding]:
    """An agent changes a file of the team memory that it may not write.

    Each file has one owner, and the team's ownership table says who else may write it. Nobody may
    write in another agent's folder. Being a lead gives no extra right here. There are a few
    exceptions:

    - The first run, which adds `INDEX.md`, may create everyone's files.
    - project-owner may add the empty task registry later.
    - Someone who may append to a file may also create it, if `INDEX.md` lists it.
    - team-lead may set the project's phase, if `team.delegate_phase` is set in the config.

    An agent with no name owns nothing. A person with no name is not judged.
    """
    for write in writes_of(change):
        if not _is_beyond_right(write):
            continue
        owner = " and ".join(sorted(assignees(change, write.name))) or owner_of(write.name)
        limit = _LIMITS.get(write.right, "")
        writer = change.actor.name or "an agent with no role"
        message = f"it belongs to {owner}, and {writer} may not change it{limit}"
        advice = f"{change.undo(write.path)}, and leave it to {owner}"
        finding = _finding(write, None, message, advice)
        yield finding if change.actor.name else finding._replace(more_help=_without_a_role(write))


def _without_a_role(write: Write) -> tuple[str, ...]:
    waive = f"continuity waive write-by-non-owner {as_argument(write.path)} --reason 'TEXT'"
    return (
        f"or, if it was written in that role, by you or a subagent: {waive}",
        "an agent has its role if it is started with CONTINUITY_AGENT=ROLE",
    )


def append_only_rewritten(change: Change) -> Iterator[Finding]:
    """Someone who may only add to a file changes its earlier text.

    In the team's `decisions.md`, that holds for everyone. In notes that several workers share, each
    may edit its own section. A merge must keep what both sides added.

    Changing white space or the kind of bullet does not count. If a file cannot be read, its damaged
    lines may be repaired.
    """
    for write in writes_of(change):
        if write.right not in (APPEND, SECTION, ADD_LINES):
            continue
        if not _compare(change, write).is_text_lost:
            continue
        who = "anyone" if write.name == DECISIONS else change.actor.name
        message = f"{_loss(write)}, and {who} may only append to it"
        if write.conflict:
            advice = "keep what both sides wrote"
        else:
            advice = f"{change.undo(write.path)}, and append instead"
        yield _finding(write, None, message, advice)


def missing_append_marker(change: Change) -> Iterator[Finding]:
    """Text that is added to a shared file does not say who wrote it.

    It must start with the marker `<!-- Appended by NAME on DATE -->`, and the name must be the
    committer's. That is how a reader learns who wrote what. In shared notes, a `## NAME` heading
    does the same job.

    `continuity team decide` and `continuity team note` write these for you.
    """
    agent = change.actor.name.lower()
    advice = f"start it with: <!-- Appended by {agent or 'NAME'} on YYYY-MM-DD -->"
    for write in writes_of(change):
        if write.right not in (APPEND, SECTION):
            continue
        is_text_lost, appended = _compare(change, write)
        if is_text_lost or not appended:
            continue
        first = appended[0]
        if forged := _forged_marker(agent, appended):
            message = f"the marker names {forged.signer}, and the committer is {agent}"
            yield _finding(write, forged.number, message, advice)
        elif not first.signer:
            yield _finding(write, first.number, "this append has no marker", advice)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Reports the rules that are skipped for an unnamed committer or an unreadable registry."""
    for write in writes_of(change):
        if owner_of(write.name) and not change.actor.name:
            rules = [] if change.actor.is_agent else ["write-by-non-owner"]
            if write.name == REGISTRY:
                rules += _RULES_ON_WHO_WRITES_A_ROW
            for rule in rules:
                yield Skipped(rule, "nobody is named as the committer")
        if write.is_repair:
            for rule in _RULES_ON_ROWS:
                yield Skipped(rule, "the parent's registry is unreadable")


def _finding(write: Write, line: int | None, message: str, advice: str) -> Finding:
    return Finding(write.path, line, message, advice, ("memory", write.path))


def _loss(write: Write) -> str:
    if write.new is None:
        return "it was deleted"
    return memory_at(write.path, write.new).problem or "earlier text was changed or lost"


def _forged_marker(agent: str, lines: list[Line]) -> Line | None:
    if not agent:
        return None
    for line in lines:
        if line.signer not in ("", agent):
            return line
    return None


def _is_beyond_right(write: Write) -> bool:
    if write.right == ROWS:
        return _changes_more_than_rows(write)
    if write.right not in (NONE, PHASE):
        return False
    if write.conflict:
        return bool(_novel(write))
    if write.right == PHASE:
        return _without_phase(write.old) != _without_phase(write.new)
    return True


def _changes_more_than_rows(write: Write) -> bool:
    new = registry_in(memory_at(write.path, write.new))
    if write.conflict:
        known: set[str] = set()
        for side in write.conflict:
            known.update(registry_in(memory_at(write.path, side)).prose)
        return not known.issuperset(new.prose)
    old = registry_in(memory_at(write.path, write.old))
    if old.tables and not new.tables:
        return False  # That is registry-reordered's to explain.
    return new.prose != old.prose


def _without_phase(data: bytes | None) -> list[str]:
    return keys(line for line in lines_of(data) if not _PHASE_FIELD.match(line.text))


def _compare(change: Change, write: Write) -> _Comparison:
    if write.conflict:
        return _compare_with_parents(write)
    old = lines_of(write.old)
    new = lines_of(write.new)
    if memory_at(write.path, write.old).fault:
        # A repair may take out what is damaged, and no more.
        sound = [line for line in old if not re.search(_DAMAGE, line.text)]
        return _Comparison(not is_subsequence(keys(sound), keys(new)), [])
    if write.right == ADD_LINES:
        return _Comparison(not is_subsequence(keys(old), keys(new)), [])
    if write.right == SECTION:
        agent = change.actor.name.lower()
        names = {*assignees(change, write.name), *change.config[ROSTER]}
        old = _not_by(agent, names, old)
        new = _not_by(agent, names, new)
    is_text_lost = write.new is None or keys(new[: len(old)]) != keys(old)
    return _Comparison(is_text_lost, new[len(old) :])


def _compare_with_parents(write: Write) -> _Comparison:
    """Returns whether a resolved conflict lost text, and which of its lines are new.

    A merge must keep what all parents have, and the additions of each that only appended.
    """
    base, *parents = (Counter(keys_in(side)) for side in write.conflict)
    common = parents[0].copy()
    for parent in parents:
        common &= parent
    additions = [parent - base for parent in parents if base <= parent]
    kept = Counter(keys_in(write.new))
    is_text_lost = not all(lines <= kept for lines in [common, *additions])
    novel = _novel(write)
    return _Comparison(is_text_lost, [line for line in lines_of(write.new) if line.key in novel])


def _novel(write: Write) -> set[str]:
    """Returns the keys of the lines that no side of a conflict has, so its resolver wrote."""
    novel = set(keys_in(write.new))
    for side in write.conflict:
        novel -= set(keys_in(side))
    return novel


def _not_by(agent: str, names: set[str], lines: list[Line]) -> list[Line]:
    """Returns the lines that others than this agent wrote.

    A line is by whoever the last marker, or the last heading with one of the names, says.
    """
    author = ""
    others = []
    for line in lines:
        heading = re.match(_HEADING, line.text.lower())
        if line.signer:
            author = line.signer
        elif heading and heading[1] in names:
            author = heading[1]
        if author != agent:
            others.append(line)
    return others
