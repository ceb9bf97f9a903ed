"""`continuity refresh`"""

from argparse import Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.reports.terminal import note, show
from continuity_hooks.stamp.baseline import Runner, Subject, make_stamp
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.stamp.writer import stamp_working_file


def run(options: Namespace) -> int:
    with open_repository() as repo:
        subject = working_snapshot(repo)
        path = subject.config.layout[STATE_FILE]
        if repo.read_working(path) is None:
            raise CannotCheck(f"{path} is outside this sparse checkout")
        stamp = make_stamp(repo, subject, Runner(note, repo.environment_for_commands))
        with repo.snapshot_lock():
            stamp_working_file(repo, path, stamp, baseline_of(subject.front))
        repo.cache.save()
    show(f"stamped {path} at {stamp.state_head[:10]}: {stamp.baseline.result}")
    return 0


def working_snapshot(repo: Repository) -> Subject:
    """Returns the content on disk. Raises `CannotCheck` unless the snapshot is readable."""
    state = working_state(repo)
    path = state.project.layout[STATE_FILE]
    front = state.project.load(load_snapshot)
    if front.problem:
        raise CannotCheck(f"{path}:{front.problem_line}: {front.problem}", "repair it by hand")
    if front.end:
        return working_subject(repo, state.config, front)
    if state.project.tree.is_file(path):
        raise CannotCheck(f"{path} has no frontmatter on its first line", "continuity init")
    raise CannotCheck(f"{path} does not exist", "continuity init")
