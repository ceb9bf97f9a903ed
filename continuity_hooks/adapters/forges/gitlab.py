"""The adapter for GitLab and its CI."""

import json
import re
from collections.abc import Mapping

from continuity_hooks.adapters.forges.model import (
    SOURCE_ARGUMENT,
    SOURCE_VARIABLE,
    UNKNOWN,
    USE_A_RANGE,
    Fork,
    Job,
    JobFile,
)
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import Commit

CI_NAME = "GitLab CI"
_PIPELINE_PATH = ".gitlab-ci.yml"
_INCLUDED_PATH = ".gitlab/continuity.yml"
_DEFAULT_STAGE = "test"
_MERGE_LINE = "\nSee merge request "
# Such as "GitLab <noreply@gitlab.com", or "GitLab <noreply@" and a company's host.
_COMMITTER = r"(?i)<noreply@gitlab\.com$|^gitlab( enterprise)? <noreply@"
# A credential helper. The shell reads the token, so no command line or message holds it.
_LOGIN = '!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'

# With this, a job that has no rules of its own runs in a merge request's pipeline too.
_WORKFLOW = """\
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

"""
_IN_REQUESTS = '$CI_PIPELINE_SOURCE == "merge_request_event"'
# In a rule, or in the name of GitLab's template for such a workflow.
_NAMES_REQUESTS = r"(?i)merge_?request"
_COMMENT = r"(?m)(?:^|\s)#.*"
_ON_BRANCHES = (
    "Your jobs run in branch pipelines, so ours does too: a merge request pipeline with ours alone "
    "would hide their failures. If you turn those on with `workflow: rules`, give our job "
    f"the rule: if: {_IN_REQUESTS}"
)
_NEEDS_TAGS = "Your jobs choose their runners with `tags`. Give ours some too, if it needs them."

_JOB = """\
continuity:
  image: python:3.13
  inherit: {{default: [tags]}}
  stage: {stage}
  needs: []
  rules:
{rules}  variables:
    GIT_DEPTH: "0"
{source}  script:
    - |
      pip install {install}
      git fetch --quiet origin '+refs/heads/*:refs/remotes/origin/*'
      # To make this job's own test run the proof, install the project's dependencies here, and
      # add --verify below. That runs the request's code, so give the job no secrets.
      continuity check --ci --format gitlab > continuity-report.json
  artifacts:
    when: always
    reports:
      codequality: continuity-report.json
"""


def has_made(commit: Commit) -> bool:
    return _MERGE_LINE in commit.message or bool(re.search(_COMMITTER, commit.committer))


def merges_a_squash(merge: Commit) -> bool:
    return _MERGE_LINE in merge.message


def job_file(tree: Tree, branch: str, source: str) -> JobFile:
    """Returns our job as a whole pipeline, or as a file to include if the project has one."""
    pipeline = tree.read(_PIPELINE_PATH) or b""
    is_alone = not pipeline or b"continuity check" in pipeline
    settings = re.sub(_COMMENT, "", pipeline.decode("utf-8-sig", errors="replace"))
    has_request_pipelines = is_alone or _has_request_pipelines(settings)
    conditions = ["$CI_COMMIT_BRANCH"]
    if has_request_pipelines:
        on_branch = f"$CI_COMMIT_BRANCH == {json.dumps(branch, ensure_ascii=False)}"
        conditions = [_IN_REQUESTS, json.dumps(on_branch)]
    text = _JOB.format(
        stage=json.dumps(_stage_in(pipeline)),
        rules="".join(f"    - if: {condition}\n" for condition in conditions),
        source=f"    {SOURCE_VARIABLE}: {json.dumps(source)}\n" if source else "",
        install=SOURCE_ARGUMENT,
    )
    if is_alone:
        return JobFile(_PIPELINE_PATH, (_WORKFLOW + text).encode())
    advice = [f"Add this to {_PIPELINE_PATH}: include: [{{local: {_INCLUDED_PATH}}}]"]
    if not has_request_pipelines:
        advice.append(_ON_BRANCHES)
    if "tags:" in settings and "tags:" not in _section(settings, "default"):
        advice.append(_NEEDS_TAGS)
    return JobFile(_INCLUDED_PATH, text.encode(), _PIPELINE_PATH, tuple(advice))


def _has_request_pipelines(settings: str) -> bool:
    """Tells whether the project's jobs run in merge request pipelines.

    Only a workflow brings all the jobs into them. One job's rule may be there to stay out.
    """
    chosen = _section(settings, "workflow") or _section(settings, "include")
    rules = [rule for rule in re.split(r"(?m)^\s*- ", chosen) if "never" not in rule]
    return any(re.search(_NAMES_REQUESTS, rule) for rule in rules)


def _section(settings: str, key: str) -> str:
    """Returns a top-level key and the lines under it, or ""."""
    found = re.search(rf"(?m)^{key}:.*(?:\n(?:[ \t-].*|\r?))*", settings)
    return found[0] if found else ""


def _stage_in(pipeline: bytes) -> str:
    """Returns a stage that the pipeline has. GitLab refuses one that names any other."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    listed: list[object] = []
    try:
        for document in YAML(typ="base").load_all(pipeline):
            listed += document.get("stages", ())
    except (YAMLError, AttributeError, RecursionError):
        return _DEFAULT_STAGE
    stages = [stage for stage in listed if isinstance(stage, str) and not stage.startswith(".")]
    if not stages or _DEFAULT_STAGE in stages:
        return _DEFAULT_STAGE
    return stages[0]


def job(variables: Mapping[str, str]) -> Job | None:
    if not variables.get("GITLAB_CI") and not variables.get("CI_COMMIT_SHA"):
        return None
    default_branch = variables.get("CI_DEFAULT_BRANCH", "")
    commit = variables.get("CI_COMMIT_SHA") or "HEAD"
    if variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"):
        return _merge_request(variables, commit, default_branch)
    return _on_a_ref(variables, commit, default_branch)


def _merge_request(variables: Mapping[str, str], commit: str, default_branch: str) -> Job:
    def request(name: str) -> str:
        return variables.get(f"CI_MERGE_REQUEST_{name}", "")

    target = request("TARGET_BRANCH_NAME")
    branch = request("SOURCE_BRANCH_NAME") or target
    # The two branches' own commits are given only in a pipeline on a merged result.
    base = request("TARGET_BRANCH_SHA") or request("DIFF_BASE_SHA")
    tip = request("SOURCE_BRANCH_SHA") or commit
    return Job(branch, base, tip, default_branch, target, commit, _fork(variables))


def _fork(variables: Mapping[str, str]) -> Fork | None:
    """Returns the fork that a merge request comes from, if any.

    The pipeline runs in the fork, unless a member of the target project has started it.
    """
    runs_the_job = _is_other_than_target(variables, "CI_PROJECT")
    if not runs_the_job and not _is_other_than_target(variables, "CI_MERGE_REQUEST_SOURCE_PROJECT"):
        return None
    url = variables.get("CI_MERGE_REQUEST_SOURCE_PROJECT_URL", "")
    target_url = variables.get("CI_MERGE_REQUEST_PROJECT_URL", "")
    login: tuple[str, ...] = ()
    if target_url.startswith(("https://", "http://")):
        target_url += ".git"
        login = ("-c", f"credential.{target_url}.helper={_LOGIN}")
    return Fork(url, target_url, runs_the_job, login)


def _is_other_than_target(variables: Mapping[str, str], project: str) -> bool:
    for part in ("ID", "PATH", "URL"):
        own = variables.get(f"{project}_{part}")
        target = variables.get(f"CI_MERGE_REQUEST_PROJECT_{part}")
        if own and target:
            return own != target
    return False


def _on_a_ref(variables: Mapping[str, str], commit: str, default_branch: str) -> Job:
    branch = variables.get("CI_COMMIT_BRANCH") or variables.get("CI_COMMIT_REF_NAME", "")
    if variables.get("CI_COMMIT_TAG"):
        branch = ""
    elif not branch:
        raise CannotCheck("this pipeline names no branch, tag or merge request", USE_A_RANGE)
    base = ""
    if variables.get("CI_PIPELINE_SOURCE", "push") == "push":
        base = variables.get("CI_COMMIT_BEFORE_SHA") or UNKNOWN
    has_request = bool(variables.get("CI_OPEN_MERGE_REQUESTS"))
    return Job(branch, base, commit, default_branch, has_request=has_request)
