"""Audits real histories that have task lists, and counts what `tick-without-work` says.

    python benchmarks/ticks.py CLONE...

It prints each finding that says no work was done, for a reader to judge. It also replays some real
ticks with all of their commit's work taken out, and counts how many of those are reported.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter

LISTS = ("*/tasks.md", ":(icase)todo.md", ":(icase)docs/todo.md", ":(icase)tasks/todo.md")
MOST_REPLAYS = 4  # For each history, evenly spread.


def git(folder, *arguments):
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    command = ["git", "-C", folder, *author, *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode(errors="replace")


def findings(folder, span):
    command = [sys.executable, "-m", "continuity_hooks", "audit", span, "--format", "json"]
    audit = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    found = [finding for agent in audit["agents"] for finding in agent["findings"]]
    return [finding for finding in found if finding["rule"] == "tick-without-work"]


def ticking_commits(folder):
    """Returns the commits that remove an open box from a list and add a ticked one."""
    log = git(folder, "log", "--no-merges", "--format=%x00%H", "-p", "-U0", "--", *LISTS)
    signs = (r"(?m)^-\s*[-*] \[[ -]\]", r"(?mi)^\+\s*[-*] \[x\]")
    return [part[:40] for part in log.split("\0") if all(re.search(sign, part) for sign in signs)]


def without_its_work(folder, commit):
    """Returns a copy of a commit that changes only its lists, or None if it changes no code."""
    changed = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", commit)
    if all(path.endswith(".md") for path in git(folder, *changed).split("\0")[:-1]):
        return None
    git(folder, "read-tree", f"{commit}^")
    git(folder, "reset", "-q", commit, "--", *LISTS)
    tree = git(folder, "write-tree", "--missing-ok").strip()
    return git(folder, "commit-tree", tree, "-p", f"{commit}^", "-m", "Ticks alone").strip()


def measure(source, totals):
    with tempfile.TemporaryDirectory() as folder:
        git(".", "clone", "-q", "--shared", "--no-checkout", source, folder)
        commits = ticking_commits(folder)
        totals["commits with ticks"] += len(commits)
        for finding in findings(folder, "HEAD"):
            is_about_work = finding["message"].startswith("no work")
            totals["no work" if is_about_work else "missing file"] += 1
            if is_about_work:
                print(source, finding["commit"][:10], finding["message"])
        step = max(1, len(commits) // MOST_REPLAYS)
        for commit in commits[::step][:MOST_REPLAYS]:
            if copy := without_its_work(folder, commit):
                totals["replayed without work"] += 1
                totals["of those, reported"] += bool(findings(folder, f"{commit}^..{copy}"))


if __name__ == "__main__":
    totals = Counter()
    for clone in sys.argv[1:]:
        measure(clone, totals)
    print(dict(totals))
