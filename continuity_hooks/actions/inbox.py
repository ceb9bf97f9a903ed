"""Adds entries to the inbox, and folds them into the files for `sync`."""

import secrets
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime

from continuity_hooks.actions import own_edits
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.claims.adjacent_boxes import AdjacentBoxes
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.applied_entries import fold_entries, stuck_entries
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import (
    DAY,
    FOLDED,
    INBOX,
    NOTE_KIND,
    TIME_FORMAT,
    Entry,
    entry_id_of,
    entry_path,
    is_entry,
    is_tick,
    readable_entries,
    render_entry,
    short_name_of,
    waiting_paths,
)
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.formats.text import newline_of
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.protocols.task_lists.model import load_list
from continuity_hooks.stamp.baseline import Runner, make_stamp
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.stamp.writer import Unstampable, stamped
from continuity_hooks.tasks.outline import Outline

_LETTERS_AND_DIGITS = string.ascii_lowercase + string.digits
_MOST_REPORTED = 50


def new_entry(
    proposal: Proposal,
    kind: str,
    today: str,
    fields: Mapping[str, str],
    task: Anchor | None = None,
    taken: Iterable[str] = (),
) -> Entry:
    """Returns a new entry with a random id, whose short name is not among `taken`."""
    now = datetime.now(UTC)
    taken = set(taken)
    entry_id = _random_id(now, kind)
    while short_name_of(entry_id) in taken:
        entry_id = _random_id(now, kind)
    time = now.strftime(TIME_FORMAT)
    name = proposal.change.actor.name
    return Entry(entry_id, kind, time, name, task, fields={DAY: today, **fields})


def _random_id(now: datetime, kind: str) -> str:
    """Returns a new entry id.

    Its random part starts with a letter, so that a short id is never taken for a number.
    """
    first = secrets.choice(string.ascii_lowercase)
    rest = "".join(secrets.choice(_LETTERS_AND_DIGITS) for _ in range(5))
    return f"{now:%Y%m%dT%H%M%SZ}-{kind}-{first}{rest}"


def with_entries(proposal: Proposal, entries: Iterable[Entry]) -> Proposal:
    """Returns the proposal with the entries' files added. Refuses any that cannot apply."""
    files = {entry_path(entry.id): render_entry(entry) for entry in entries}
    proposal = proposal.with_files(files)
    stuck = stuck_entries(proposal.change.after)
    for path in files:
        if path in stuck:
            raise Refused(stuck[path], "settle that first; nothing was written")
    return proposal


def propose_fold(repo: Repository, proposal: Proposal) -> Proposal:
    """Proposes applying the waiting entries to the files, and removing the applied ones."""
    project = proposal.change.before
    waiting = waiting_paths(project)
    held_back = _held_back(repo, proposal.change, waiting)
    fold = fold_entries(project, [path for path in waiting if path not in held_back], is_final=True)
    fold.stuck.update(held_back)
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


def require_ticks_in_commit(repo: Repository, proposal: Proposal) -> None:
    """Refuses a commit that would take an entry away, while its tick is only an unstaged edit."""
    before, after = proposal.change.before, proposal.change.after
    staged = staged_tree(repo)
    ticks = [path for path in proposal.paths if is_tick(path) and not after.tree.is_file(path)]
    versions = own_edits.versions_to_commit(repo, proposal, before.tree)
    committed = own_edits.as_committed(proposal, staged, versions)
    entries = {path: staged.read(path) or before.tree.read(path) for path in ticks}
    with_entries = ProposedTree(committed.tree, {**entries, FOLDED: staged.read(FOLDED)})
    project = committed.with_tree(with_entries)
    waiting = [path for path in waiting_paths(project) if path in entries]
    for path, data in fold_entries(project, waiting, is_final=True).files.items():
        if data != committed.tree.read(path):
            raise own_edits.needs_staging(path)


def _held_back(repo: Repository, change: Change, waiting: Sequence[str]) -> dict[str, str]:
    """Returns the entries whose edit of a list would conflict with an open request, and why.

    A note waits while a line beside it is claimed. A tick waits only if that line is ticked on the
    claim's branch, since `done` ticks no box that touches an open one.
    """
    project = change.before
    outline = project.load(Outline)
    adjacent = AdjacentBoxes(change, project)
    reasons = {}
    for entry in readable_entries(project, waiting):
        item = outline.follow(entry.task) if entry.task else None
        if item is None or not item.stands_alone:
            continue
        if entry.kind == NOTE_KIND:
            line = load_list(project, item.path).box_on(item.task.line).last_line
            held = adjacent.held_among(item.path, (line, line + 1))
        else:
            beside = adjacent.held_among(item.path, (item.task.line - 1, item.task.line + 1))
            held = [(box, claim) for box, claim in beside if _is_ticked(repo, project, box, claim)]
        for box, claim in held:
            reasons[entry_path(entry.id)] = f"it waits for {claim.owner}'s work on {box.address}"
    return reasons


def _is_ticked(repo: Repository, project: Project, box: Item, claim: Claim) -> bool:
    """Tells whether a box is ticked on a claim's branch, as last fetched."""
    anchor = project.load(Outline).anchor_of(box)
    for tip in refs.branch_tips(repo, claim.branch):
        there = project.with_tree(repo.tree(tip.commit)).load(Outline).follow(anchor)
        if there and there.task.mark == DONE != box.task.mark:
            return True
    return False


def folded_with(project: Project, paths: list[str]) -> bytes | None:
    """Returns the bytes of the list of folded entries, with the entries at `paths` added."""
    if not paths:
        return project.tree.read(FOLDED)
    data = project.tree.read(FOLDED) or b""
    newline = newline_of(data).decode()
    if data and not data.endswith(b"\n"):
        data += newline.encode()
    lines = "".join(entry_id_of(path) + newline for path in paths)
    return data + lines.encode(errors="surrogateescape")


def _left_uncommitted(repo: Repository, project: Project) -> list[str]:
    """Returns the paths that an earlier run folded and did not commit."""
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
    """Returns the proposal with the snapshot stamped for the working tree.

    A snapshot that cannot be stamped does not hold the fold up.
    """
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
