"""A run that says less than the last one is not a better one."""

import json

import pytest

from continuity_hooks.protocols.quality.tool_reports import Unusable, read_report

from support import CONFIG

STATE = ".claude/quality-dna/current-state.json"


def suite(passed, failed):
    cases = ['<testcase name="holds"/>'] * passed
    cases += ['<testcase name="breaks"><failure/></testcase>'] * failed
    return f"<testsuite>{''.join(cases)}</testsuite>"


def test_lost_tests_raise_the_score_only_on_a_leads_word(plain):
    def measure(report, *verb, status=0):
        plain.write("report.xml", report)
        plain.continuity("quality", *verb, agent="lead", status=status)
        return json.loads(plain.read(STATE))["quality_score"]

    plain.append(CONFIG, '\n[quality.commands]\ntests = "cat report.xml; exit 1"\n')
    assert measure(suite(5, 5), "measure") == 50
    assert measure(suite(4, 1), "measure", status=1) == 50
    assert measure(suite(1, 3), "measure", status=1) == 50
    assert measure(suite(4, 5), "measure") == 44
    assert measure(suite(6, 3), "measure") == 66
    assert measure(suite(4, 1), "accept", "--reason", "The old gate is gone") == 80


def test_a_test_file_that_does_not_load_is_no_measurement():
    case = '<testcase classname="gate.spec.ts" name="gate.spec.ts"><failure/></testcase>'
    with pytest.raises(Unusable, match=r"could not load gate\.spec\.ts"):
        read_report("tests", f"<testsuite>{case}</testsuite>".encode(), 1)


def test_a_type_checkers_report_counts_each_error():
    text = "a.py:1: error: One\na.py:1: note: See this\nb.py:2:4: error: Two\nb.py:9: error: Three"
    case = f'<testcase name="all"><failure>{text}</failure></testcase>'
    values = read_report("types", f'<testsuite name="mypy">{case}</testsuite>'.encode(), 1)
    assert (values["violation_counts"], values["quality_score"]) == ({"types": 3}, 97)
    assert "total_tests" not in values
