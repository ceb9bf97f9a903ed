"""`continuity hook NAME [ARGUMENT...]`: what the native git hooks run. Each imports only its own part."""

import os
import sys
from collections.abc import Callable, Sequence

from continuity_hooks.adapters.managers import framework
from continuity_hooks.base.errors import CannotCheck, describe
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import note

_USAGE = "usage: continuity hook NAME [ARGUMENT...], with the name and arguments of a git hook that we install"


def run(arguments: list[str]) -> int:
    framework.answer_probe()
    if arguments[:1] == ["post-checkout"] and len(arguments) == 4:
        return post_checkout(arguments[1], arguments[3])
    if arguments[:1] in (["pre-push"], ["pre-receive"]):
        with open_repository(allow_bare=True) as repo:
            return _push(repo, is_server=arguments[0] == "pre-receive")
    with open_repository() as repo:
        if arguments[:1] == ["pre-commit"]:
            index.start_reading(repo)
        from continuity_hooks.commands.hooks import commit_hooks

        match arguments:
            case ["pre-commit", *_]:
                return commit_hooks.pre_commit(repo)
            case ["commit-msg", message_file, *_]:
                commit_hooks.name_the_committer(repo, message_file)
            case ["post-commit", *_]:
                commit_hooks.post_commit(repo)
            case ["pre-merge-commit", *_]:
                return commit_hooks.pre_merge_commit(repo)
            case _:
                raise CannotCheck(_USAGE)
    return 0


def _push(repo: Repository, is_server: bool) -> int:
    from continuity_hooks.judging.pushes import Update, judge_push
    from continuity_hooks.reports.verdict import show_text

    rows = [os.fsdecode(line).split() for line in sys.stdin.buffer if line.strip()]
    # A server reads OLD NEW REF, and a clone LOCAL-NAME NEW REF OLD.
    updates = [
        Update(row[2], row[0], row[1]) if is_server else Update(row[-2], row[-1], row[-3])
        for row in rows
    ]
    status = 0
    for verdict in judge_push(repo, updates, is_server):
        if any(not finding.inherited for finding in verdict.findings):
            show_text(verdict)
        status |= verdict.failed
    repo.cache.save()
    return status


def post_checkout(
    old_head: str, flag: str, hidden_edits: Callable[[Repository], Sequence[str]] | None = None
) -> int:
    """Always 0: the checkout has happened, and this hook's status would become its own."""
    if flag != "1":
        return 0
    from continuity_hooks.reports import resume
    from continuity_hooks.status.summary import summarise

    try:
        with open_repository() as repo:
            is_new_worktree = not old_head.strip("0")
            if (
                (repo.checked_out_branch or is_new_worktree)
                and not repo.is_rebasing
                and not repo.is_bisecting
            ):
                summary = summarise(repo, hidden_edits(repo) if hidden_edits else ())
                if summary.is_active:
                    resume.show_text(summary)
    except Exception as error:  # Even a fault of ours must not fail a checkout.
        note(f"no summary: {describe(error)}")
    return 0
