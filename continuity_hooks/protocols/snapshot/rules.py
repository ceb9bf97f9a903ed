"""Rules on `ops/STATE.md`."""

import re
from collections.abc import Iterator

from continuity_hooks.base.wording import shorten
from continuity_hooks.claims.permissions import is_kept_from_checks
from continuity_hooks.claims.write_rules import how_to_unfreeze, who_commits
from continuity_hooks.core.change import DRIFT, FROZEN, Change, Rule, State
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import WARNING, Finding, Project
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.protocols.snapshot import STATE_FILE, ledger_rules
from continuity_hooks.protocols.snapshot.model import (
    BASELINE,
    COMMAND,
    FIELDS,
    LAST_PHASE,
    SECTIONS,
    Prose,
    baseline_of,
    command_of,
    has_snapshot,
    load_snapshot,
    parse_prose,
)

_CONFIG_FILES = (".continuity.toml", ".gitattributes", ".pre-commit-config.yaml")
_MOST_DIGITS = 19
# A value as a stamp writes it: quoted on one line, or `none`.
_VALUE = r' (?:"(?:[^"\\\x00-\x1f]++|\\["\\nt])*+"|none)(?=\r?\n)'
# A line of the stamp, such as `saved: "2026-04-09"` or `  commit: none`.
_STAMPED = (
    rf"(?m)^(saved|state_head|state_content|  (?:command|result|commit|content)):{_VALUE}".encode()
)


def malformed_state(state: State) -> Iterator[Finding]:
    """The frontmatter of `ops/STATE.md` is not valid YAML, repeats a key or is gone.

    The frontmatter is the block between the two `---` lines at the top. Without it, a commit cannot
    record its test result there, and a session cannot resume from the file. A missing field or
    section only warns. So does a phase above 6, or one that the section Current phase contradicts.

    A file that never had frontmatter on its first line is taken to be another tool's. It is left
    alone until you run `continuity init`.
    """
    path = state.project.layout[STATE_FILE]
    front = state.project.load(load_snapshot)
    if front.problem:
        yield Finding(path, front.problem_line, front.problem, "repair it by hand")
    if not front.end:
        return
    missing_fields = [field for field in FIELDS if not front.find(field)]
    if missing_fields:
        message = f"the frontmatter has no {', '.join(missing_fields)}"
        yield Finding(path, 1, message, "add what applies, or `none`", severity=WARNING)
    prose = state.project.tree.parse(path, parse_prose) or Prose()
    missing_sections = [name for name in SECTIONS if not prose.has_section(name)]
    if missing_sections:
        message = f"these sections are missing: {', '.join(missing_sections)}"
        yield Finding(path, None, message, "add each as a `##` heading", severity=WARNING)
    if fault := _fault_of_phase(front.text("phase").strip(), prose.phase):
        advice = "set both with: continuity pause --phase N"
        yield Finding(path, _line_of(front, "phase"), fault, advice, severity=WARNING)


def _fault_of_phase(recorded: str, in_section: str) -> str:
    if not recorded.isdecimal() or len(recorded) > _MOST_DIGITS:
        return ""
    if int(recorded) > LAST_PHASE:
        return f"the phase is {recorded}, not 0 to {LAST_PHASE}"
    if in_section and int(in_section) != int(recorded):
        return f"the phase is {recorded} here, and {in_section} under Current phase"
    return ""


def state_removed(change: Change) -> Iterator[Finding]:
    if not has_snapshot(change.before) or has_snapshot(change.after):
        return
    path = change.after.layout[STATE_FILE]
    if change.after.tree.is_file(path):
        message = "the frontmatter was removed, or its `---` is no longer the first line"
    else:
        message = "the file was removed, and the frontmatter with it"
    retiring = 'to retire the file, first commit `malformed-state = "off"` under [rules]'
    yield Finding(path, None, message, f"{change.undo(path)}; {retiring}")


def verification_command_edited(change: Change) -> Iterator[Finding]:
    if not is_kept_from_checks(change):
        return
    if not change.merge and is_only_stamped(change):
        return
    before = change.before.load(load_snapshot)
    after = change.after.load(load_snapshot)
    if before.problem or after.problem:
        return
    path = change.after.layout[STATE_FILE]
    accepted = [command_of(before)]
    if change.merge and change.is_conflicted(path):
        accepted += [command_of(parent.load(load_snapshot)) for parent in change.merge.parents]
    if command_of(after) in accepted:
        return
    message = f"{COMMAND} is frozen for all but a lead, and {who_commits(change)}"
    advice = f"put back `{command_of(before) or 'none'}`"
    ways = (f"or {how_to_unfreeze(change, path)}",)
    yield Finding(path, _line_of(after, COMMAND), message, advice, more_help=ways)


def _line_of(front: Frontmatter, key: str) -> int | None:
    value = front.find(key)
    return value.line if value else None


def is_only_stamped(change: Change) -> bool:
    """Tells whether a change leaves `STATE.md` as it was, apart from the stamp.

    Nearly every commit of a range does, and this spares each a YAML parse.
    """
    return _without_stamp(change.before) == _without_stamp(change.after)


def _without_stamp(project: Project) -> bytes:
    data = project.tree.read(project.layout[STATE_FILE]) or b""
    return re.sub(_STAMPED, rb"\1: ...", data)


def impossible_task_counts(state: State) -> Iterator[Finding]:
    """`ops/STATE.md` counts more tasks as done or blocked than there are.

    Under `tasks:`, `done` and `blocked` add up to more than `total`, so at least one of the three
    is wrong. A value that is not a whole number is not judged.
    """
    front = state.project.load(load_snapshot)
    tasks = front.find("tasks")
    total = _task_count(front, "total")
    if not tasks or total is None:
        return
    done = _task_count(front, "done") or 0
    blocked = _task_count(front, "blocked") or 0
    if done + blocked > total:
        message = f"{done} done and {blocked} blocked are more than the total of {total}"
        yield Finding(state.project.layout[STATE_FILE], tasks.line, message, "correct the counts")


def _task_count(front: Frontmatter, key: str) -> int | None:
    text = front.text(key, "tasks").strip()
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    return None


def baseline_not_green(change: Change) -> Iterator[Finding]:
    """Code arrives with no passing test run on record, and `require_green` is set.

    By default, a failing run is recorded and blocks nothing, because failing tests are written
    before the code. With `verify.require_green` in the config, these need a passing run:

    - each commit that gets a stamp in `ops/STATE.md`;
    - every commit or merge on the integration branch;
    - a push of that branch, and a request to merge into it. These are judged by the content that
      they end with, which catches a fast-forward, a cherry-pick and a rebase.

    A commit that changes only the protocols' own files or the config is spared. So is a request
    that finishes a RED task, whose job is to add failing tests.
    """
    if not change.config.require_green or change.green is not False or not brings_code(change):
        return
    message = "require_green is set, and no passing run is recorded for this content"
    advice = "make the working tree match the commit and pass: continuity verify"
    yield Finding(change.after.layout[STATE_FILE], None, message, advice)


def brings_code(change: Change) -> bool:
    """Tells whether a change touches more than the protocols' own files and the config.

    A merge into the integration branch answers for all that it brings.
    """
    paths = change.paths
    if change.merge and change.integration_branch in ("", change.branch):
        paths = change.merge.brought
    return not all(change.is_bookkeeping(path) or path in _CONFIG_FILES for path in paths)


def needs_no_run(path: str, layout: Layout) -> bool:
    """Tells whether a path is bookkeeping or config, whose change needs no test run."""
    return path in layout.bookkeeping or path in _CONFIG_FILES


def baseline_not_repeatable(change: Change) -> Iterator[Finding]:
    """The tests are recorded as passing, but fail under `continuity check --verify`.

    The baseline is the test result that is recorded in `ops/STATE.md`. It claims a pass if it says
    `exit 0`, and either is for this content or was written in the range of commits that is checked.
    A `done` entry claims one too, if it says `exit 0` for this content.

    There are three likely causes. Someone typed the result, the tests depend on the machine, or
    they depend on what a pull request is merged with.
    """
    if not change.rerun or re.match(r"exit 0\b", change.rerun):
        return
    front = change.after.load(load_snapshot)
    claimed = shorten(baseline_of(front).without_output().result)
    message = f"the baseline says `{claimed}`, and a run now gives `{shorten(change.rerun, 200)}`"
    advice = "mend the code or the tests, then: continuity verify"
    yield Finding(change.after.layout[STATE_FILE], _line_of(front, BASELINE), message, advice)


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
