"""Finds the counts in the summary that a runner prints. Only numbers leave this module."""

import re

from continuity_hooks.core.runs import Counts

# Colours and cursor moves (ESC [), titles and links (ESC ]), and the character set's reset.
_TERMINAL_CODES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)"
_SUMMARY_LINES = 40
_LONGEST_LINE = 300
_TOTAL = "total"
_KINDS = {
    **dict.fromkeys(("passed", "passing", "pass"), "passed"),
    **dict.fromkeys(("failed", "failing", "fail", "failures", "failure"), "failed"),
    **dict.fromkeys(("errors", "error"), "errors"),
    **dict.fromkeys(("skipped", "skip", "skips", "pending", "ignored", "xfailed"), "skipped"),
    **dict.fromkeys(("total", "tests", "test", "examples", "example", "runs", "run"), _TOTAL),
}
_WORDS = "|".join(_KINDS)
_PROSE = r" (?!(?:in|of|out|and|with|run|completed|passed|failed)\b)[a-z]"  # "3 failed logins"
# "3 passed" and "3 tests passed"; then "Passed: 3", "failures=3" and "# pass 3".
_NUMBER_FIRST = rf"(?<![\w.:/=-])(\d{{1,7}}) (?:tests? )?({_WORDS})\b(?![:=]|{_PROSE})"
_WORD_FIRST = rf"(?:\b|^[#ℹ] (?=\w+ \d+$))({_WORDS})(?:[:=] *| (?=\d+$))(\d{{1,7}})(?![\w/-]|\.\d)"
# What may come before the first count. Any other line is prose, such as a test's title or log.
_LEAD_WORDS = "tests?|results?|summary|ok|failed|passed|ran|executed|all"
_LEAD = rf"(?:\[\w+\]|(?:{_LEAD_WORDS})\b|[\W_])*+"


def plain_lines(output: bytes) -> list[str]:
    """Returns the lines of some output that are not blank, without terminal codes."""
    text = re.sub(_TERMINAL_CODES, "", output.decode(errors="replace"))
    return [line.strip() for line in text.splitlines() if line.strip()]


def counts_in_output(output: bytes) -> Counts | None:
    """Returns the counts of the last summary in some output, or None if it has none."""
    lines = [line.lower() for line in plain_lines(output)[-_SUMMARY_LINES:]]
    rows = [_numbers_in(line) for line in lines if len(line) <= _LONGEST_LINE]
    if any(line.startswith("test result:") for line in lines):
        numbers = _sum_of(rows)  # Cargo prints one summary for each target.
    else:
        numbers = _last_summary(rows)
    if not numbers.keys() & {"passed", _TOTAL, "failed"}:
        return None
    failed = numbers.get("failed", 0) + numbers.get("errors", 0)
    skipped = numbers.get("skipped", 0)
    passed = numbers.get("passed", max(numbers.get(_TOTAL, 0) - failed - skipped, 0))
    return Counts(passed, failed, skipped)


def _numbers_in(line: str) -> dict[str, int]:
    found = [(match.start(), match[2], match[1]) for match in re.finditer(_NUMBER_FIRST, line)]
    found += [(match.start(), match[1], match[2]) for match in re.finditer(_WORD_FIRST, line)]
    if not found or not re.fullmatch(_LEAD, line[: min(found)[0]]):
        return {}
    numbers = {_KINDS[word]: int(number) for _, word, number in sorted(found)}
    is_a_linters = numbers.keys() == {"errors"}
    return {} if is_a_linters else numbers


def _last_summary(rows: list[dict[str, int]]) -> dict[str, int]:
    """Joins the last lines that hold counts, until one repeats a kind."""
    summary: dict[str, int] = {}
    for row in reversed(rows):
        if row.keys() & summary.keys():
            break
        summary |= row
    return summary


def _sum_of(rows: list[dict[str, int]]) -> dict[str, int]:
    summaries = [row for row in rows if "passed" in row]
    return {kind: sum(row.get(kind, 0) for row in summaries) for kind in Counts._fields}
