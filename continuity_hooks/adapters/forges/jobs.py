"""What GitHub Actions and GitLab CI say that a job is about."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck

UNKNOWN = "0" * 40


class Job(NamedTuple):
    """A push, or with a `target` a request to merge. With no `branch` there is nothing to judge."""

    branch: str
    base: (
        str  # The commit before a push, or the target's. Empty if the job has no range of its own.
    )
    tip: str
    default_branch: str
    target: str = ""
    merge: str = ""  # The merge that the forge has made on trial.


def current_job() -> Job:
    if os.environ.get("GITHUB_EVENT_NAME"):
        return _github(os.environ)
    if os.environ.get("GITLAB_CI") or os.environ.get("CI_COMMIT_SHA"):
        return _gitlab(os.environ)
    raise CannotCheck(
        "--ci found the variables of neither GitHub Actions nor GitLab CI", "use: --range BASE..TIP"
    )


def _github(variables: Mapping[str, str]) -> Job:
    event, kind = _event(variables.get("GITHUB_EVENT_PATH", "")), variables["GITHUB_EVENT_NAME"]

    def said(path: str, variable: str = "") -> str:
        value: Any = event
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) and value else variables.get(variable, "")

    default, commit = said("repository.default_branch"), variables.get("GITHUB_SHA") or "HEAD"
    if kind.startswith("pull_request"):
        branch, target = (
            said("pull_request.head.ref", "GITHUB_HEAD_REF"),
            said("pull_request.base.ref", "GITHUB_BASE_REF"),
        )
        if not branch or not target:
            raise CannotCheck("the pull request's event names no head or base branch")
        tip = said("pull_request.head.sha") or f"{commit}^2"
        return Job(branch, said("pull_request.base.sha"), tip, default, target, commit)
    if kind == "merge_group":
        target = said("merge_group.base_ref").removeprefix("refs/heads/")
        if not target or not said("merge_group.base_sha"):
            raise CannotCheck("the merge queue's event names no base")
        return Job(
            target,
            said("merge_group.base_sha"),
            said("merge_group.head_sha", "GITHUB_SHA"),
            default,
        )
    ref = said("ref", "GITHUB_REF") if kind == "push" else variables.get("GITHUB_REF", "")
    if not ref:
        raise CannotCheck(f"the {kind} event names no ref", "use: --range BASE..TIP")
    branch = (
        ref.removeprefix("refs/heads/")
        if ref.startswith("refs/heads/") and not event.get("deleted")
        else ""
    )
    if queue := re.fullmatch(r"gh-readonly-queue/(.+)/pr-\d+-([0-9a-f]{40,})", branch):
        return Job(queue[1], queue[2], commit, default)
    if kind == "push":
        return Job(branch, said("before") or UNKNOWN, said("after") or commit, default)
    return Job(branch, "", commit, default)


def _event(path: str) -> dict[str, Any]:
    try:
        event = json.loads(storage.read_file(path) or b"{}")
    except (ValueError, RecursionError) as error:
        raise CannotCheck(f"{path}, the event of this job, is not valid JSON: {error}") from None
    return event if isinstance(event, dict) else {}


def _gitlab(variables: Mapping[str, str]) -> Job:
    def request(name: str) -> str:
        return variables.get(f"CI_MERGE_REQUEST_{name}", "")

    default, commit = (
        variables.get("CI_DEFAULT_BRANCH", ""),
        variables.get("CI_COMMIT_SHA") or "HEAD",
    )
    if target := request("TARGET_BRANCH_NAME"):
        # The two branches' own commits are given only in a pipeline on a merged result.
        base, tip = (
            request("TARGET_BRANCH_SHA") or request("DIFF_BASE_SHA"),
            request("SOURCE_BRANCH_SHA") or commit,
        )
        return Job(request("SOURCE_BRANCH_NAME") or target, base, tip, default, target, commit)
    branch = variables.get("CI_COMMIT_BRANCH") or variables.get("CI_COMMIT_REF_NAME", "")
    if not branch and not variables.get("CI_COMMIT_TAG"):
        raise CannotCheck(
            "this pipeline names no branch, tag or merge request", "use: --range BASE..TIP"
        )
    is_push = variables.get("CI_PIPELINE_SOURCE", "push") == "push"
    base = variables.get("CI_COMMIT_BEFORE_SHA") or UNKNOWN
    return Job(
        "" if variables.get("CI_COMMIT_TAG") else branch, base if is_push else "", commit, default
    )
