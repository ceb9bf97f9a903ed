"""Times a guarded, stamped commit beside a commit with one no-op hook under pre-commit.

Run it with the Python that has continuity-hooks and pre-commit installed: python benchmarks/commit.py
"""

import sys
import tempfile
from pathlib import Path

from harness import Project, compare_commits, sealed_environment

YARDSTICK = "one no-op hook under pre-commit"
NO_OP_CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: no-op, name: no-op, entry: "true", language: system, pass_filenames: false, always_run: true}
"""


def main(folder: Path) -> None:
    environment = sealed_environment(folder)
    plain, framework, ours = (Project(folder / name, environment, claims=6) for name in ("plain", "framework", "ours"))
    framework.write(".pre-commit-config.yaml", NO_OP_CONFIG)
    framework.commit_all()
    framework.run(sys.executable, "-m", "pre_commit", "install")
    ours.adopt()
    ours.environment = environment | {"CONTINUITY_AGENT": "be-0"}
    compare_commits({"no hook": plain, YARDSTICK: framework, "continuity-hooks": ours}, YARDSTICK)
    if ours.run("git", "rev-parse", "HEAD^").strip() not in ours.run("git", "show", "HEAD:ops/STATE.md"):
        sys.exit("the last commit was not stamped, so these times mean nothing")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
