"""Our job joins the pipelines that a project has, and starts none that would hide its tests."""

import pytest
from ruamel.yaml import YAML

REQUESTS = '- if: $CI_PIPELINE_SOURCE == "merge_request_event"'
UNIT = "unit: {script: make}\n"


@pytest.mark.parametrize(
    ("pipeline", "is_in_requests"),
    [
        (UNIT, False),
        (f"# No merge_request pipelines.\n{UNIT}", False),
        (f"{UNIT}review:\n  rules:\n    {REQUESTS}\n", False),
        (f"workflow:\n  rules:\n    {REQUESTS}\n      when: never\n    - when: always\n", False),
        (f"workflow:\n  rules:\n    {REQUESTS}\n{UNIT}", True),
        (f"\ufeffworkflow:\r\n\r\n  rules:\r\n    {REQUESTS}\r\n", True),
        ("include:\n- template: Workflows/MergeRequest-Pipelines.gitlab-ci.yml\n", True),
    ],
)
def test_the_job_runs_where_the_projects_jobs_do(plain, pipeline, is_in_requests):
    plain.write(".gitlab-ci.yml", pipeline)
    advice = plain.continuity("init", "--no-install", "--ci", "gitlab").stdout
    job = YAML().load(plain.read(".gitlab/continuity.yml"))["continuity"]
    assert ("merge_request_event" in str(job["rules"])) == is_in_requests
    assert ("workflow: rules" in advice) != is_in_requests
    assert job["inherit"] == {"default": ["tags"]}


def test_a_new_pipeline_brings_later_jobs_into_requests(plain):
    plain.continuity("init", "--no-install", "--ci", "gitlab")
    assert "merge_request_event" in str(YAML().load(plain.read(".gitlab-ci.yml"))["workflow"])
