"""The `sync` verb: folds the waiting entries into the files, recounts and stamps."""

from collections.abc import Callable

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.core.entries import FOLDED, INBOX, entry_id_of, is_entry, waiting_paths
from continuity_hooks.core.folding import fold_entries
from continuity_hooks.core.model import Project
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.stamping.baseline import Runner, make_stamp
from continuity_hooks.stamping.freshness import working_subject
from continuity_hooks.stamping.writer import Unstampable, stamped

_MOST_REPORTED = 50


def propose_fold(repo: Repository, proposal: Proposal) -> Proposal:
    project = proposal.change.before
    waiting = waiting_paths(project)
    fold = fold_entries(project, waiting, is_final=True)
    folded = [path for path in waiting if path not in fold.stuck]
    # With those that were folded before, and that a stacked branch has brought back.
    spent = [
        path for path in project.tree.files(INBOX) if is_entry(path) and path not in fold.stuck
    ]
    proposal = proposal.with_files(fold.files).saying(*fold.report[:_MOST_REPORTED]).rolled_up()
    proposal = proposal.with_files({FOLDED: folded_with(project, folded), **dict.fromkeys(spent)})
    proposal = proposal.saying(f"entries folded: {len(folded)}")
    for path, reason in fold.stuck.items():
        proposal = proposal.saying(f"left {path}: {reason}")
    return proposal.touching(*_left_uncommitted(repo, project)).with_subject("Fold the inbox in")


def folded_with(project: Project, paths: list[str]) -> bytes | None:
    if not paths:
        return project.tree.read(FOLDED)
    data = project.tree.read(FOLDED) or b""
    newline = "\r\n" if b"\r\n" in data else "\n"
    if data and not data.endswith(b"\n"):
        data += newline.encode()
    lines = "".join(entry_id_of(path) + newline for path in paths)
    return data + lines.encode(errors="surrogateescape")


def _left_uncommitted(repo: Repository, project: Project) -> list[str]:
    """What an earlier run folded, and did not commit."""
    uncommitted = uncommitted_paths(repo)
    if FOLDED not in uncommitted:
        return []
    layout = project.layout
    patterns = [FOLDED]
    for protocol in layout.protocols:
        if protocol.fold:
            patterns += protocol.bookkeeping(layout)
    written = PathSet(patterns)
    removed = [path for path in uncommitted if is_entry(path) and not project.tree.is_file(path)]
    return [*removed, *(path for path in uncommitted if path in written)]


def with_stamp(repo: Repository, proposal: Proposal, say: Callable[[str], None]) -> Proposal:
    """A snapshot that cannot be stamped does not hold the fold up."""
    project = proposal.change.before
    path = project.layout[STATE_FILE]
    data = repo.read_working(path)
    if data is None or proposal.change.config.refresh == "never":
        return proposal
    front = project.load(load_snapshot)
    subject = working_subject(repo, proposal.change.config, front)
    stamp = make_stamp(repo, subject, Runner(say, repo.environment_for_commands))
    if stamp.baseline.content == subject.digest:
        judged = proposal.change.with_diff(result=lambda: stamp.baseline.result)
        proposal = proposal._replace(change=judged)
    old = baseline_of(front)
    is_same_run = old.content == subject.digest and old.exit_status == stamp.baseline.exit_status
    is_still_unverified = not old.is_run and not stamp.baseline.is_run
    is_stamped = front.text("state_content") == subject.digest
    if is_stamped and not proposal.files and (is_same_run or is_still_unverified):
        return proposal.touching(path)  # With nothing new, there is nothing to send.
    try:
        proposal = proposal.with_files({path: stamped(repo, path, data, stamp)})
    except Unstampable as error:
        return proposal.saying(f"not stamped: {error.message}")
    return proposal.saying(f"baseline: {stamp.baseline.result}")
