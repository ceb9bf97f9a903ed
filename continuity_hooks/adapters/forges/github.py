"""The adapter for GitHub and its Actions."""

import json
import re
from collections.abc import Mapping

from continuity_hooks.adapters.forges.model import (
    SOURCE_ARGUMENT,
    UNKNOWN,
    USE_A_RANGE,
    Fork,
    Job,
    JobFile,
)
from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import Commit

CI_NAME = "GitHub Actions"
WORKFLOWS = ".github/workflows"
JOB_NAME = "continuity.yml"
_BRANCHES = "refs/heads/"
# Such as "GitHub <noreply@github.com", or "GitHub Enterprise <noreply@" and a company's host.
_COMMITTER = r"(?i)<noreply@github\.com$|^github( enterprise)? <noreply@"
# The branch on which the merge queue tries a request out.
_QUEUE_BRANCH = r"gh-readonly-queue/(?P<target>.+)/pr-\d+-(?P<base>[0-9a-f]{40,})"

_JOB = """\
name: continuity

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]  # `edited` includes a new base.
  merge_group:
  push:
    branches: [{branch}]

permissions:
  contents: read

jobs:
  continuity:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install continuity-hooks
        env:
          CONTINUITY_SOURCE: {source}
        run: |
          pipx install {install}
      # To make this job's own test run the proof, install the project's dependencies in a step
      # here, and add --verify below. That runs the request's code, so give the job no secrets.
      - name: Judge the commits
        run: continuity check --ci --format github
"""

Event = dict[str, Any]


def has_made(commit: Commit) -> bool:
    return bool(re.search(_COMMITTER, commit.committer))


def merges_a_squash(merge: Commit) -> bool:
    return False  # It squashes or merges, never both.


def job_file(tree: Tree, branch: str, source: str) -> JobFile:
    text = _JOB.format(
        branch=json.dumps(branch_filter(branch)),
        source=source_value(source),
        install=SOURCE_ARGUMENT,
    )
    return JobFile(f"{WORKFLOWS}/{JOB_NAME}", text.encode())


def branch_filter(branch: str) -> str:
    """Returns a branch's name with `+` and `!` escaped, for a workflow's filter."""
    return branch.replace("+", "\\+").replace("!", "\\!")


def source_value(source: str) -> str:
    """Returns the YAML value for where pip finds us, or one for the user to fill in.

    It must stand in the file, since the run of a fork's request gets no CI variables.
    """
    if source:
        return json.dumps(source)
    return "${{ vars.CONTINUITY_SOURCE || '' }}  # Write git+URL@COMMIT between the quotes."


def job(variables: Mapping[str, str]) -> Job | None:
    kind = variables.get("GITHUB_EVENT_NAME")
    if not kind:
        return None
    event = _read_event(variables.get("GITHUB_EVENT_PATH", ""))
    default_branch = _field(event, "repository.default_branch")
    if kind.startswith("pull_request"):
        return _pull_request(event, variables, default_branch)
    if kind == "merge_group":
        return _merge_group(event, variables, default_branch)
    return _on_a_ref(kind, event, variables, default_branch)


def _pull_request(event: Event, variables: Mapping[str, str], default_branch: str) -> Job:
    branch = _field(event, "pull_request.head.ref") or variables.get("GITHUB_HEAD_REF")
    target = _field(event, "pull_request.base.ref") or variables.get("GITHUB_BASE_REF")
    if not branch or not target:
        raise CannotCheck("the pull request's event names no head or base branch")
    merge = variables.get("GITHUB_SHA") or "HEAD"
    base = _field(event, "pull_request.base.sha")
    tip = _field(event, "pull_request.head.sha") or f"{merge}^2"
    return Job(branch, base, tip, default_branch, target, merge, _fork(event))


def _fork(event: Event) -> Fork | None:
    source = _field(event, "pull_request.head.repo.full_name")
    target = _field(event, "pull_request.base.repo.full_name")
    if source == target:
        return None
    if not target and source == _field(event, "repository.full_name"):
        return None
    url = _field(event, "pull_request.head.repo.clone_url")
    return Fork(url, _field(event, "pull_request.base.repo.clone_url"))


def _merge_group(event: Event, variables: Mapping[str, str], default_branch: str) -> Job:
    target = _field(event, "merge_group.base_ref").removeprefix(_BRANCHES)
    base = _field(event, "merge_group.base_sha")
    if not target or not base:
        raise CannotCheck("the merge queue's event names no base")
    tip = _field(event, "merge_group.head_sha") or variables.get("GITHUB_SHA", "")
    return Job(target, base, tip, default_branch)


def _on_a_ref(kind: str, event: Event, variables: Mapping[str, str], default_branch: str) -> Job:
    """Returns the job for a push, or for a run that a schedule or a person started."""
    ref = variables.get("GITHUB_REF", "")
    if kind == "push":
        ref = _field(event, "ref") or ref
    if not ref:
        raise CannotCheck(f"the {kind} event names no ref", USE_A_RANGE)
    branch = ""
    if ref.startswith(_BRANCHES) and not event.get("deleted"):
        branch = ref.removeprefix(_BRANCHES)
    commit = variables.get("GITHUB_SHA") or "HEAD"
    if queue := re.fullmatch(_QUEUE_BRANCH, branch):
        return Job(queue["target"], queue["base"], commit, default_branch)
    if kind != "push":
        return Job(branch, "", commit, default_branch)
    base = _field(event, "before") or UNKNOWN
    tip = _field(event, "after") or commit
    return Job(branch, base, tip, default_branch)


def _read_event(path: str) -> Event:
    try:
        event = json.loads(storage.read_file(path) or b"{}")
    except (ValueError, RecursionError) as error:
        raise CannotCheck(f"{path}, the event of this job, is not valid JSON: {error}") from None
    return event if isinstance(event, dict) else {}


def _field(event: Event, dotted_path: str) -> str:
    """Returns the text at a dotted path in the event, or ""."""
    value: Any = event
    for key in dotted_path.split("."):
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    return value if isinstance(value, str) else ""
