"""Rules on `ops/STATE.md`."""

import re
from collections.abc import Iterator

from continuity_hooks.base.wording import shorten
from continuity_hooks.core.change import DRIFT, FROZEN, WORKER, Change, Rule, State
from continuity_hooks.core.model import WARNING, Finding
from continuity_hooks.protocols.snapshot import STATE_FILE, ledger_rules
from continuity_hooks.protocols.snapshot.model import (
    BASELINE,
    COMMAND,
    FIELDS,
    SECTIONS,
    baseline_of,
    command_of,
    load_snapshot,
)
from continuity_hooks.protocols.snapshot.sections import parse_prose

_VALUE = r' (?:"(?:[^"\\\x00-\x1f]++|\\["\\nt])*+"|none)(?=\r?\n)'
_STAMPED = (
    rf"(?m)^(saved|state_head|state_content|  (?:command|result|commit|content)):{_VALUE}".encode()
)


def malformed_state(state: State) -> Iterator[Finding]:
    """The frontmatter of `ops/STATE.md` is not valid YAML, repeats a key, or was removed.

    Such a file cannot be stamped or resumed from. Missing fields and sections only warn. A file that never had
    frontmatter on its first line is another tool's, and is left alone until `continuity init`.
    """
    path, front = state.project.layout[STATE_FILE], state.project.load(load_snapshot)
    if front.problem:
        yield Finding(path, front.problem_line, front.problem, "repair it by hand")
    if not front.end:
        return
    if missing := [field for field in FIELDS if not front.find(field)]:
        message = f"the frontmatter has no {', '.join(missing)}"
        yield Finding(path, 1, message, "add what applies, or `none`", severity=WARNING)
    prose = state.project.tree.parse(path, parse_prose)
    headings = prose.headings if prose else ()
    if missing := [
        name for name in SECTIONS if not any(name.lower() in heading for heading in headings)
    ]:
        message = f"these sections are missing: {', '.join(missing)}"
        yield Finding(path, None, message, "add each as a `##` heading", severity=WARNING)


def state_removed(change: Change) -> Iterator[Finding]:
    before, after = change.before.load(load_snapshot), change.after.load(load_snapshot)
    path = change.after.layout[STATE_FILE]
    if (before.end or before.problem) and not (after.end or after.problem):
        if change.after.tree.is_file(path):
            message = "the frontmatter was removed, or its `---` is no longer the first line"
        else:
            message = "the file was removed, and the frontmatter with it"
        advice = f'{change.undo(path)}; to retire the file, first commit `malformed-state = "off"` under [rules]'
        yield Finding(path, None, message, advice)


def verification_command_edited(change: Change) -> Iterator[Finding]:
    if change.actor.role != WORKER or (not change.merge and is_only_stamped(change)):
        return
    before, after = change.before.load(load_snapshot), change.after.load(load_snapshot)
    if before.problem or after.problem:
        return
    accepted = [
        before,
        *(parent.load(load_snapshot) for parent in (change.merge.parents if change.merge else ())),
    ]
    is_conflicted = (
        change.merge is not None and change.after.layout[STATE_FILE] in change.merge.conflicted
    )
    if command_of(after) not in map(command_of, accepted if is_conflicted else accepted[:1]):
        value = after.find(COMMAND)
        message = (
            f"{COMMAND} is frozen for all but a lead, and the committer is {change.actor.name}"
        )
        advice = f"put back `{command_of(before) or 'none'}`, and ask the lead to change it"
        yield Finding(
            change.after.layout[STATE_FILE], value.line if value else None, message, advice
        )


def is_only_stamped(change: Change) -> bool:
    """Nearly every commit of a range is, and this spares each a YAML parse."""
    old, new = (
        side.tree.read(side.layout[STATE_FILE]) or b"" for side in (change.before, change.after)
    )
    return re.sub(_STAMPED, rb"\1: ...", old) == re.sub(_STAMPED, rb"\1: ...", new)


def impossible_task_counts(state: State) -> Iterator[Finding]:
    """Under `tasks:`, `done` and `blocked` add up to more than `total`.

    At least one of the three is wrong. A value that is not a whole number is not judged.
    """
    front = state.project.load(load_snapshot)
    texts = [front.text(key, "tasks").strip() for key in ("total", "done", "blocked")]
    total, done, blocked = (
        int(text) if text.isdecimal() and len(text) < 20 else None for text in texts
    )
    tasks = front.find("tasks")
    if tasks and total is not None and (done or 0) + (blocked or 0) > total:
        message = f"{done or 0} done and {blocked or 0} blocked are more than the total of {total}"
        yield Finding(state.project.layout[STATE_FILE], tasks.line, message, "correct the counts")


def baseline_not_green(change: Change) -> Iterator[Finding]:
    """`require_green` is set, and the baseline that a commit is stamped with is failing or unverified.

    Commits of only bookkeeping or config are spared, and so are those that get no stamp. Without
    `require_green`, a failing run is recorded and blocks nothing, because red tests come first.
    """
    is_code = any(
        not change.is_bookkeeping(path) and path not in _CONFIG_FILES for path in change.paths
    )
    if change.config.require_green and change.green is False and is_code:
        message = "require_green is set, and no passing run is recorded for this content"
        advice = "make the working tree match the commit and pass: continuity verify"
        yield Finding(change.after.layout[STATE_FILE], None, message, advice)


def baseline_not_repeatable(change: Change) -> Iterator[Finding]:
    """The baseline claims a pass, and `check --verify` cannot repeat it.

    A baseline claims a pass if it says `exit 0`, and is for this content or was written in the range. Either it was
    typed, or the tests depend on the machine, or on what a pull request is merged with.
    """
    if change.rerun and not re.match(r"exit 0\b", change.rerun):
        front = change.after.load(load_snapshot)
        value, claimed = front.find(BASELINE), baseline_of(front).result
        message = f"the baseline says `{shorten(claimed)}`, and a run now gives `{shorten(change.rerun, 200)}`"
        advice = "mend the code or the tests, then: continuity verify"
        yield Finding(
            change.after.layout[STATE_FILE], value.line if value else None, message, advice
        )


_CONFIG_FILES = (".continuity.toml", ".gitattributes", ".pre-commit-config.yaml")


RULES = (
    Rule(
        FROZEN,
        of_change=(verification_command_edited,),
        part_of="frozen-file-edited",
    ),
    Rule(DRIFT, (malformed_state,), of_net_change=(state_removed,)),
    Rule(DRIFT, (impossible_task_counts,)),
    Rule(DRIFT, (ledger_rules.task_count_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, (ledger_rules.lease_snapshot_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, of_change=(ledger_rules.merged_lease_reopened,)),
    Rule(DRIFT, of_change=(baseline_not_green,)),
    Rule(DRIFT, of_change=(baseline_not_repeatable,), is_on_request=True),
)
