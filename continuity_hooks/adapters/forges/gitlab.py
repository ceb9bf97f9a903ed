"""GitLab, and its CI."""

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

_JOB = """\
continuity:
  image: python:3.13
  inherit: {{default: false}}
  stage: {stage}
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: {on_branch}
  variables:
    GIT_DEPTH: "0"
{source}  script:
    - |
      pip install {install}
      git fetch --quiet origin '+refs/heads/*:refs/remotes/origin/*'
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
    """A pipeline that is there gets a file to include."""
    pipeline = tree.read(_PIPELINE_PATH) or b""
    variable = f"    {SOURCE_VARIABLE}: {json.dumps(source)}\n" if source else ""
    condition = f"$CI_COMMIT_BRANCH == {json.dumps(branch, ensure_ascii=False)}"
    text = _JOB.format(
        stage=json.dumps(_stage_in(pipeline)),
        on_branch=json.dumps(condition),
        source=variable,
        install=SOURCE_ARGUMENT,
    )
    if not pipeline or b"continuity check" in pipeline:
        return JobFile(_PIPELINE_PATH, text.encode())
    advice = f"Add this to {_PIPELINE_PATH}: include: [{{local: {_INCLUDED_PATH}}}]"
    return JobFile(_INCLUDED_PATH, text.encode(), included_by=_PIPELINE_PATH, advice=(advice,))


def _stage_in(pipeline: bytes) -> str:
    """GitLab refuses a whole pipeline if one job names a stage that it lacks."""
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
    """The pipeline runs in the fork, unless a member of the target project has started it."""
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
    return Job(branch, base, commit, default_branch)
