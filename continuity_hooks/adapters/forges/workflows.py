"""The CI jobs that `init --ci` writes."""

import json
from importlib import metadata
from urllib.parse import urlsplit

from continuity_hooks.core.model import Tree

FORGES = ("github", "gitlab")
SOURCE_VARIABLE = "CONTINUITY_SOURCE"
GITHUB_PATH, GITLAB_PATH, GITLAB_INCLUDE = (
    ".github/workflows/continuity.yml",
    ".gitlab-ci.yml",
    ".gitlab/continuity.yml",
)
_INSTALL = (
    f'"${{{SOURCE_VARIABLE}:?set it to where pip finds continuity-hooks, such as git+URL@COMMIT}}"'
)

_GITHUB = """\
name: continuity

on:
  pull_request:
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
      - name: Judge the commits
        run: continuity check --ci --format github
"""
_GITLAB = """\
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


def workflow(forge: str, tree: Tree, branch: str) -> tuple[str, bytes]:
    """Its path and content. A GitLab pipeline that is there gets a file to include."""
    source = own_source()
    if forge == "github":
        pattern = "".join(f"\\{char}" if char in "+!" else char for char in branch)
        given = json.dumps(source) if source else "${{ vars.CONTINUITY_SOURCE }}"
        return GITHUB_PATH, _GITHUB.format(
            branch=json.dumps(pattern), source=given, install=_INSTALL
        ).encode()
    variable = f"    {SOURCE_VARIABLE}: {json.dumps(source)}\n" if source else ""
    condition = json.dumps(f"$CI_COMMIT_BRANCH == {json.dumps(branch, ensure_ascii=False)}")
    is_taken = b"continuity check" not in (tree.read(GITLAB_PATH) or b"continuity check")
    text = _GITLAB.format(
        stage=json.dumps(_stage(tree.read(GITLAB_PATH) or b"")),
        on_branch=condition,
        source=variable,
        install=_INSTALL,
    )
    return GITLAB_INCLUDE if is_taken else GITLAB_PATH, text.encode()


def _stage(pipeline: bytes) -> str:
    """GitLab refuses a whole pipeline if one job names a stage that it lacks."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        listed = [
            stage
            for part in YAML(typ="base").load_all(pipeline)
            for stage in part.get("stages", ())
        ]
    except (YAMLError, AttributeError, RecursionError):
        listed = []
    stages = [stage for stage in listed if isinstance(stage, str) and not stage.startswith(".")]
    return "test" if "test" in stages or not stages else stages[0]


def own_source() -> str:
    """The URL and commit that this copy was installed from, if a runner can reach that without a secret."""
    try:
        origin = json.loads(
            metadata.distribution("continuity-hooks").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        return ""
    url = urlsplit(origin.get("url", ""))
    is_public = "vcs_info" in origin and url.scheme == "https" and "@" not in url.netloc
    return f"git+{url.geturl()}@{origin['vcs_info']['commit_id']}" if is_public else ""
