"""`continuity hook NAME [ARGUMENT...]`: what the native git hooks run."""

import os
import sys
from collections.abc import Callable, Sequence

from continuity_hooks.config import Config
from continuity_hooks.errors import CannotCheck, describe
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.installing import framework, trailer
from continuity_hooks.judging.policy import is_active, project_of, usable_config
from continuity_hooks.judging.staged import judge_staged, read_staged, standing
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import show_findings, show_text
from continuity_hooks.stamping.attempt import STAMP, copy_stamp_to_index, unfinished_path_commit
from continuity_hooks.stamping.baseline import Runner
from continuity_hooks.stamping.commit import finish_commit

_USAGE = "usage: continuity hook NAME [ARGUMENT...], with the name and arguments of a git hook that we install"


def run(arguments: list[str]) -> int:
    framework.answer_probe()
    if arguments[:1] == ["post-checkout"] and len(arguments) == 4:
        return post_checkout(arguments[1], arguments[3])
    with open_repository(allow_bare=arguments[:1] in (["pre-push"], ["pre-receive"])) as repo:
        match arguments:
            case ["pre-commit", *_]:
                return pre_commit(repo)
            case ["commit-msg", message_file, *_]:
                name_the_committer(repo, message_file)
            case ["post-commit", *_]:
                _post_commit(repo)
            case ["pre-merge-commit", *_]:
                return _pre_merge_commit(repo)
            case ["pre-push" | "pre-receive" as hook, *_]:
                return _push(repo, is_server=hook == "pre-receive")
            case _:
                raise CannotCheck(_USAGE)
    return 0


def pre_commit(repo: Repository) -> int:
    staged = read_staged(repo)
    verdict = judge_staged(staged)
    show_findings(verdict)
    if not verdict.failed:  # The guards go first, so that a rejection leaves no stamp.
        trailer.leave_name_for_shim(repo, staged.change.actor.name if staged else "")
        runner = Runner(note, repo.environment_for_commands)
        verdict = finish_commit(repo, staged, runner, lambda path: framework.obstacle_under_lefthook(repo, path))
        show_findings(verdict)
    repo.cache.save()
    return int(verdict.failed)


def _post_commit(repo: Repository) -> None:
    for kind, attempt, entry in unfinished_path_commit(repo):
        if kind == STAMP:
            copy_stamp_to_index(repo, attempt, entry)
        else:
            from continuity_hooks.stamping.measured_commit import copy_measurement_to_index

            copy_measurement_to_index(repo, attempt, entry)


def _pre_merge_commit(repo: Repository) -> int:
    verdict = judge_staged(read_staged(repo))
    show_findings(verdict)
    return int(verdict.failed)


def _push(repo: Repository, is_server: bool) -> int:
    from continuity_hooks.judging.pushes import Update, judge_push

    rows = [os.fsdecode(line).split() for line in sys.stdin.buffer if line.strip()]
    # A server reads OLD NEW REF, and a clone LOCAL-NAME NEW REF OLD.
    updates = [Update(row[2], row[0], row[1]) if is_server else Update(row[-2], row[-1], row[-3]) for row in rows]
    status = 0
    for verdict in judge_push(repo, updates, is_server):
        if any(not finding.inherited for finding in verdict.findings):
            show_text(verdict)
        status |= verdict.failed
    repo.cache.save()
    return status


def name_the_committer(repo: Repository, message_file: str) -> None:
    head, tree = repo.tree(repo.head), staged_tree(repo)
    config = usable_config(head) or usable_config(tree) or Config()
    before, after = (project_of(side, config.layout) for side in (head, tree))
    if (is_active(before) or is_active(after)) and (name := standing(repo, before, config).actor.name):
        trailer.add_trailer(repo, message_file, name)


def post_checkout(old_head: str, flag: str, hidden_edits: Callable[[Repository], Sequence[str]] | None = None) -> int:
    """Always 0: the checkout has happened, and this hook's status would become its own."""
    if flag != "1":
        return 0
    from continuity_hooks.reports import resume
    from continuity_hooks.summary import summarise

    try:
        with open_repository() as repo:
            is_new_worktree = not old_head.strip("0")
            if (repo.checked_out_branch or is_new_worktree) and not repo.is_rebasing and not repo.is_bisecting:
                summary = summarise(repo, hidden_edits(repo) if hidden_edits else ())
                if summary.is_active:
                    resume.show_text(summary)
    except Exception as error:  # Even a fault of ours must not fail a checkout.
        note(f"no summary: {describe(error)}")
    return 0
