"""Gitea, and its Actions, whose jobs get GitHub's variables and events."""

import json
import os
import re
from collections.abc import Mapping

from continuity_hooks.adapters.forges import github
from continuity_hooks.adapters.forges.model import SOURCE_ARGUMENT, Job, JobFile
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import Commit

CI_NAME = "Gitea Actions"
_WORKFLOWS = ".gitea/workflows"
_IN_A_JOB = "GITEA_ACTIONS"
# Such as "Merge pull request 'Add fares' (#1) from fares into main".
_MERGE_SUBJECT = r"Merge pull request '.*' \([#!]\d+\) from \S+ into \S+"
# Such as "Add fares (#1)".
_SQUASH_SUBJECT = r".* \([#!]\d+\)"
# The web form proposes the first. The second is there if the merger did not open the request.
_SQUASH_TRAILER = r"(?m)^(Reviewed-on: \S+/pulls/\d+\s*$|Co-committed-by: )"

# Gitea shows neither annotations nor a summary, so the job prints text. Its runners' usual image
# has no pipx.
_JOB = """\
name: continuity

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]  # `edited` includes a new base.
  push:
    branches: [{branch}]

permissions:
  contents: read

jobs:
  continuity:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install continuity-hooks
        env:
          CONTINUITY_SOURCE: {source}
        run: |
          python -m pip install {install}
      # To make this job's own test run the proof, install the project's dependencies in a step
      # here, and add --verify below. That runs the request's code, so give the job no secrets.
      - name: Judge the commits
        run: continuity check --ci
"""


def has_made(commit: Commit) -> bool:
    """Tells whether Gitea made a commit, by its message: it commits in the merger's name."""
    subject, _, _ = commit.message.partition("\n")
    if re.fullmatch(_MERGE_SUBJECT, subject) or re.search(_SQUASH_TRAILER, commit.message):
        return True
    # People end subjects with a number too, so that alone counts only on Gitea itself.
    return _IN_A_JOB in os.environ and bool(re.fullmatch(_SQUASH_SUBJECT, subject))


def merges_a_squash(merge: Commit) -> bool:
    return False  # It squashes or merges, never both.


def job_file(tree: Tree, branch: str, source: str) -> JobFile:
    text = _JOB.format(
        branch=json.dumps(github.branch_filter(branch)),
        source=github.source_value(source),
        install=SOURCE_ARGUMENT,
    )
    advice = "Gitea names the job's status check: continuity / continuity (pull_request)"
    return JobFile(f"{_folder_in_use(tree)}/{github.JOB_NAME}", text.encode(), advice=(advice,))


def _folder_in_use(tree: Tree) -> str:
    """Returns the folder of workflows that Gitea reads: only the first of the two that exists."""
    if tree.is_folder(github.WORKFLOWS) and not tree.is_folder(_WORKFLOWS):
        return github.WORKFLOWS
    return _WORKFLOWS


def job(variables: Mapping[str, str]) -> Job | None:
    return github.job(variables) if _IN_A_JOB in variables else None
