"""Each case of fixtures/rules gets one verdict: staged, on disk, in the hook and in a range."""

import re
import tomllib

import pytest

from continuity_hooks.engine.protocols import all_rules

import support

CASES = [
    case
    for file in sorted((support.FIXTURES / "rules").glob("*.toml"))
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
]


def is_about_files(finding):
    return bool(all_rules()[finding.split()[1]].of_state)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_mode_agrees(repo, case):
    agent, expected = case.get("agent"), sorted(case.get("expect", []))
    if "uses" in case:
        repo.use(case["uses"])
    if "given" in case:
        repo.apply(case["given"])
        repo.bypass()
    base = repo.id()
    repo.apply(case["edits"])
    if "session" in case:
        repo.write(support.SESSION, case["session"])
        repo.write(".git/info/exclude", "session.json\n")
    repo.git("add", "-A")

    assert repo.findings(agent=agent) == expected
    assert repo.findings("--all") == case.get("on_disk", list(filter(is_about_files, expected)))

    is_rejected = any(finding.startswith("error") for finding in expected)
    hook = repo.commit(agent=agent, status=int(is_rejected))
    assert sorted(re.findall(r"(?m)^(\w+)\[([\w-]+)\]", hook.output)) == [
        tuple(f.split()[:2]) for f in expected
    ]
    if is_rejected:
        repo.bypass(agent)
    assert repo.findings("--range", f"{base}..HEAD") == ([] if "session" in case else expected)


def test_every_rule_has_a_case():
    covered = {finding.split()[1] for case in CASES for finding in case.get("expect", [])}
    assert all_rules().keys() - covered == {
        "baseline-not-green",  # These three need a run.
        "tick-without-proof",
        "baseline-not-repeatable",
        "tests-lost",  # It needs two: see stamp/test_lost_tests.py.
        "tick-moved",  # It needs a merge: see tasks/test_new_plans.py.
        "stale-claim",  # It needs a clock.
        "claimed-task-lost",  # It needs a claims branch: see editing/test_branch_claims.py.
        "done-after-release",  # So do these two: see editing/test_entries.py.
        "ticked-by-hand",
        "planned-by-hand",  # See editing/test_plan_edits_in_requests.py.
    }
