"""Times a worker's commit among 32 worktrees and 32 live claims, beside one with a single claim."""

import sys
import tempfile
from pathlib import Path

from harness import Project, compare_commits, sealed_environment


def team(folder: Path, environment: dict[str, str], size: int) -> Project:
    project = Project(folder / f"team-of-{size}", environment, claims=size)
    project.adopt()
    for number in range(size):
        project.run("git", "worktree", "add", "-q", "-b", f"be-{number}", str(folder / f"{size}-be-{number}"))
    project.root = folder / f"{size}-be-0"
    return project


def main(folder: Path) -> None:
    environment = sealed_environment(folder)
    projects = {
        "1 worktree, 1 claim": team(folder, environment, 1),
        "32 worktrees, 32 claims": team(folder, environment, 32),
    }
    compare_commits(projects, "1 worktree, 1 claim")
    if not all("Continuity-Agent: be-0" in project.run("git", "log", "-1") for project in projects.values()):
        sys.exit("the hooks did not judge the last commit as be-0's, so these times mean nothing")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
