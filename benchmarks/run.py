"""Prints the table of docs/contributing/performance.md. Arguments choose some of its parts.

Run it with the Python that has continuity-hooks and its `benchmarks` extra:

    python benchmarks/run.py
"""

import itertools
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Action, medians, show_row
from projects import CONTINUITY, SLICES, TOOLS, Project
from pull_requests import CROWDED_SLICES, Team
from suites import SuiteProject
from task_lists import ListProject

MEGABYTE = 1_000_000
NO_OP = "One no-op hook under pre-commit"
_HOOK = {"language": "system", "pass_filenames": False, "always_run": True}
_ONE_ID = {"all": "pre-commit"}
_THREE_IDS = {"check": "pre-commit", "refresh": "pre-commit", "trailer": "commit-msg"}
_VERBS = {
    "claim": "6.{n}.BE --files new{n}.py",
    "done": "5.{n}.4",
    "note": "4.{n} text",
    "blocker add": "title --slice 3.{n} --impact text --needs text",
    "session close": "",
    "pause": "",
}
_READERS = {"next": "", "status": "", "task add": "2.{n} Title"}


def under_runner(folder: Path, runner: str, ours: dict[str, str]) -> Project:
    """`ours` gives the stage of each hook. With none, there is one hook that does nothing."""
    project = Project(folder / f"{runner}-{len(ours)}")
    hooks = [{"id": "no-op", "entry": "true", "stages": ["pre-commit"]}]
    if ours:
        project.adopt(True, "--no-install")
        hooks = [
            {"id": id_, "entry": f"continuity framework-hook {id_}", "stages": [s]}
            for id_, s in ours.items()
        ]
    listed = [{**hook, "name": hook["id"], **_HOOK} for hook in hooks]
    project.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": listed}]})
    )
    project.commit_all()
    stages = {"pre-commit", *ours.values()}
    project.run(str(TOOLS / runner), "install", *(f"--hook-type={stage}" for stage in stages))
    return project.as_worker()


def commit(folder: Path) -> None:
    five = Project(folder / "five").adopt().as_worker()
    two = Project(folder / "two").adopt(has_all_five=False).as_worker()
    noting = Project(folder / "noting").adopt().as_worker()
    alone = Project(folder / "alone", claims=0).adopt().as_nameless_agent()
    team = Team(folder / "team", slices=SLICES)
    team.add_claims(live=6)
    no_op, native, nameless, fewer, with_phase, in_request = medians(
        60,
        under_runner(folder, "pre-commit", {}).commit(),
        five.commit(),
        alone.commit(),
        two.commit(),
        noting.commit_with_phase_edit(),
        team.as_worker().commit(),
    )
    peak = f", {five.commit().peak_megabytes():.0f} MB"
    for project in (five, alone, two, noting):
        project.require_stamp()
    team.require_trailer()
    show_row("A guarded, stamped commit, all five protocols", native, NO_OP, no_op, 0.40, peak)
    show_row("The same", native, "With progress and snapshot alone", fewer, 1.2)
    show_row("The same, by an agent with no name", nameless, NO_OP, no_op, 0.40)
    show_row("A commit that also edits the phase file", with_phase, NO_OP, no_op, 0.48)
    show_row("A worker's commit in the pull-request flow", in_request, NO_OP, no_op, 0.45)


def runners(folder: Path) -> None:
    listed = [("prek", _ONE_ID), ("pre-commit", _ONE_ID), ("pre-commit", _THREE_IDS)]
    ours = [under_runner(folder, runner, ids) for runner, ids in listed]
    projects = [under_runner(folder, "pre-commit", {}), *ours]
    no_op, prek, one_id, three_ids = medians(30, *(project.commit() for project in projects))
    for project in ours:
        project.require_stamp()
    show_row("The id `continuity` under prek", prek, NO_OP, no_op)
    show_row("The id `continuity` under pre-commit", one_id, NO_OP, no_op, 1.7)
    show_row("Three separate ids under pre-commit", three_ids, NO_OP, no_op)


def check(folder: Path) -> None:
    project = Project(folder / "small").adopt().as_worker()
    project.stage_edits()
    passing = project.before_edit("src/part0/file0.py")
    refused = project.before_edit("src/part1/file1.py")._replace(status=2)
    yardstick = project.action(str(TOOLS / "no-commit-to-branch"), "--branch", "other")
    bare = project.action(sys.executable, "-c", "pass")
    stop = project.agent_hook("Stop")
    staged = project.action(CONTINUITY, "check")
    times = medians(60, staged, yardstick, passing, refused, bare, stop)
    show_row("`check`, staged", times[0], "`no-commit-to-branch`", times[1], 1.5)
    show_row("`agent-hook`, a write that passes", times[2], "`python -c pass`", times[4], 3.5)
    show_row("`agent-hook`, a write that is refused", times[3], "`python -c pass`", times[4], 5)
    show_row("`agent-hook`, a stop with changed code", times[5], "`python -c pass`", times[4], 6)


def size(folder: Path) -> None:
    small, ignoring = Project(folder / "small").adopt(), Project(folder / "ignoring", logs=1000)
    large = Project(folder / "large", files=100_000, tree_bytes=5 * MEGABYTE, logs=1000).adopt()
    ignoring.write(".gitignore", "node_modules/\n")
    for number in range(100_000):
        ignoring.write(f"node_modules/package{number // 50}/file{number}.js", "")
    projects = [project.as_worker() for project in (small, large, ignoring.adopt())]
    times = medians(
        20,
        *(p.commit(*off) for p in projects for off in (("-c", f"core.hooksPath={os.devnull}"), ())),
    )
    for project in projects:
        project.require_stamp()
    added = [hooked - bare for bare, hooked in zip(times[::2], times[1::2], strict=True)]
    usual = "In the small project"
    show_row(
        "What hooks add with 100,000 files, a 5 MB tree and 1,000 logs",
        added[1],
        usual,
        added[0],
        3,
    )
    show_row("What hooks add with 100,000 ignored files and 1,000 logs", added[2], usual, added[0])


def undo(folder: Path) -> None:
    def before(project: Project, command: str) -> Action:
        return project.agent_hook("PreToolUse", tool_name="Bash", tool_input={"command": command})

    small = Project(folder / "small").adopt().as_worker()
    harmless, bare = medians(
        60, before(small, "ls src"), small.action(sys.executable, "-c", "pass")
    )
    show_row("`agent-hook`, a harmless command", harmless, "`python -c pass`", bare, 2)
    large = Project(folder / "large", files=100_000).adopt().as_worker()
    saving = before(large, "git reset --hard")._replace(prepare=large.make_edits)
    rounds = 15
    saved, status = medians(rounds, saving, large.action("git", "status"))
    if large.run(CONTINUITY, "checkpoint", "list").count("auto-") != rounds + 1:
        sys.exit("not every round saved a checkpoint, so the times mean nothing")
    show_row("`agent-hook`, a checkpoint among 100,000 files", saved, "`git status`", status, 3)


def tree(folder: Path) -> None:
    def cold(project: Project) -> Action:
        cache = project.root / ".git/continuity/cache"
        return project.action(CONTINUITY, "check", "--all")._replace(
            prepare=lambda: cache.unlink(missing_ok=True)
        )

    large, small = (
        Project(folder / str(size), tree_bytes=size).adopt()
        for size in (5 * MEGABYTE, MEGABYTE // 2)
    )
    times = medians(5, cold(large), cold(small))
    show_row("`check --all`, no cache, 5 MB", times[0], "The same on 0.5 MB", times[1], 10)

    def verb(name: str) -> Action:
        command, numbers = [CONTINUITY, *name.split()], itertools.count(2)
        arguments = (_VERBS | _READERS)[name]

        def on_the_next_slice() -> None:
            command[len(name.split()) + 1 :] = arguments.format(n=next(numbers)).split()

        return Action(command, large.root, large.environment, on_the_next_slice)

    unit, *times = medians(7, large.action(CONTINUITY, "check", "--all"), *map(verb, _VERBS))
    slowest, name = max(zip(times, _VERBS, strict=True))
    show_row(
        f"The slowest of {len(_VERBS)} verbs on 5 MB, `{name}`", slowest, "`check --all`", unit, 2
    )
    unit, *times = medians(7, large.action(CONTINUITY, "check", "--all"), *map(verb, _READERS))
    for name, seconds in zip(_READERS, times, strict=True):
        show_row(f"`{name}` on 5 MB", seconds, "`check --all`", unit, 3)


def history(folder: Path) -> None:
    short, long = (Project(folder / name).adopt() for name in ("short", "long"))
    short.add_history(1000)
    long.add_history(10_000)
    short.as_worker().stage_edits()
    cache = short.root / ".git/continuity/cache"
    cold = short.action(CONTINUITY, "check", "--range", "HEAD~1000..HEAD")._replace(
        prepare=cache.unlink
    )
    staged = short.action(CONTINUITY, "check")
    times = medians(7, cold, staged._replace(prepare=staged.seconds))
    show_row(
        "`check --range`, no cache, 1,000 commits", times[0], "One staged `check`", times[1], 25
    )
    for commits in (10, 1000):
        span = f"HEAD~{commits}..HEAD"
        review = short.action(CONTINUITY, "review", span)
        times = medians(7, review, short.action(CONTINUITY, "check", "--range", span))
        show_row(f"`review`, {commits:,} commits", times[0], "`check --range`", times[1], 2)
    cache.unlink()
    audits = [project.action(CONTINUITY, "audit") for project in (long, short)]
    times = medians(3, *audits)
    peak = f", {audits[0].peak_megabytes():.0f} MB"
    show_row("`audit`, 10,000 commits", times[0], "The same on 1,000", times[1], 11, peak)


def worktrees(folder: Path) -> None:
    def team(size: int) -> Project:
        project = Project(folder / f"team-of-{size}", claims=size).adopt()
        for number in range(size):
            project.run(
                "git",
                "worktree",
                "add",
                "-q",
                "-b",
                f"be-{number}",
                str(folder / f"{size}-be-{number}"),
            )
        project.root = folder / f"{size}-be-0"
        return project

    projects = [team(32), team(1)]
    many, one = medians(40, *(project.commit() for project in projects))
    for project in projects:
        project.require_trailer()
    show_row("A commit among 32 worktrees and 32 claims", many, "With one of each", one, 1.5)
    many, one = medians(10, *(project.action(CONTINUITY, "status") for project in projects))
    show_row("`status` among 32 worktrees and 32 claims", many, "With one of each", one, 6)


def neighbours(folder: Path, rounds: int = 40) -> None:
    def among(worktrees: int) -> Action:
        project = Project(folder / f"among-{worktrees}", claims=0).adopt().as_nameless_agent()
        project.add_busy_worktrees(worktrees)
        return project.before_edit("src/part0/file0.py")

    many, one = medians(rounds, among(8), among(1))
    show_row("`agent-hook`, a write among 8 busy worktrees", many, "With one", one, 1.3)
    old, none = (Project(folder / name).adopt() for name in ("old", "none"))
    for project in (old, none):
        project.add_history(300)
    old.add_old_branches(300)
    many, one = medians(rounds, *(project.action(CONTINUITY, "status") for project in (old, none)))
    show_row("`status` with 300 old branches", many, "With none", one, 1.5)


def requests(folder: Path, rounds: int = 40) -> None:
    team = Team(folder / "team")
    team.add_entries(1000)
    team.add_claims(live=100)
    team.as_worker()
    direct = Project(folder / "direct", claims=100, slices=CROWDED_SLICES).adopt()
    # As in the other flow, a commit on a worker's branch is not stamped.
    config = (direct.root / ".continuity.toml").read_text(encoding="utf-8")
    direct.write(".continuity.toml", f'{config}\n[state]\nrefresh = "integration"\n')
    direct.run("git", "commit", "-q", "--no-verify", "-am", "Stamp on main only")
    direct.run("git", "switch", "-q", "-c", "be-0")
    ours, unit = medians(rounds, team.commit(), direct.commit())
    team.require_trailer()
    direct.require_trailer()
    measure = "A worker's commit among 100 live claims and 1,000 waiting entries"
    show_row(measure, ours, "The same in the direct flow", unit, 1.3)


def race(folder: Path, rounds: int = 3) -> None:
    team = Team(folder / "team", files=200, slices=10)
    crowd = statistics.median(team.race(20) for _ in range(rounds))
    alone = statistics.median(team.race(1) for _ in range(rounds))
    show_row("20 clones claim different tasks at once", crowd, "One", alone, more=", all succeed")


def claims(folder: Path, rounds: int = 30) -> None:
    def checks(ended: int) -> list[Action]:
        team = Team(folder / f"ended-{ended}", slices=10)
        team.add_claims(live=6, ended=ended)
        team.as_worker().stage_edits()
        check = team.action(CONTINUITY, "check")
        cache = team.root / ".git/continuity/cache"
        return [check._replace(prepare=lambda: cache.unlink(missing_ok=True)), check]

    long_cold, long, short_cold, short = medians(rounds, *checks(10_000), *checks(1000))
    show_row("`check`, 10,000 commits on the claims branch", long, "With 1,000", short, 1.1)
    show_row("The same, no cache", long_cold, "With 1,000", short_cold, 1.1)


def lists(folder: Path, rounds: int = 40) -> None:
    many = ListProject(folder / "many", lists=200)
    one = ListProject(folder / "one", lists=1)
    times = medians(
        rounds, many.commit(), one.commit(), many.commit_with_tick(), one.commit_with_tick()
    )
    many.require_stamp()
    one.require_stamp()
    among_many, alone, ticking_among_many, ticking_alone = times
    show_row("A commit among 200 task lists", among_many, "With one", alone, 1.15)
    show_row("The same, with a tick", ticking_among_many, "With one", ticking_alone, 1.15)


def suites(folder: Path, rounds: int = 7) -> None:
    real = SuiteProject(folder / "real", 5000, uses_pytest=True)
    committing, bare = medians(rounds, real.commit(), real.bare_suite())
    real.require_counts()
    show_row("An agent's commit that runs 5,000 tests", committing, "pytest alone", bare, 1.15)
    many = SuiteProject(folder / "many", 50_000, uses_pytest=False)
    few = SuiteProject(folder / "few", 5000, uses_pytest=False)
    with_many, with_few = medians(rounds, many.commit(), few.commit())
    most, least = (project.commit().peak_megabytes() for project in (many, few))
    many.require_counts()
    few.require_counts()
    memory = f", {most:.0f} MB ({most / least:.1f} times the memory)"
    show_row("Our part of a commit with 50,000 tests", with_many, "5,000", with_few, 10, memory)


_IN_ORDER = (
    *(commit, runners, check, undo, size, tree, history, worktrees, neighbours),
    *(requests, race, claims, lists, suites),
)
PARTS = {part.__name__: part for part in _IN_ORDER}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"usage: python benchmarks/run.py [{'|'.join(PARTS)}]...")
    print("| Measure | Against | Ratio | Reach |\n|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as temporary:
            PARTS[name](Path(temporary))
