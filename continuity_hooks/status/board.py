"""One board across worktrees and branches: each task's state, and the open blockers."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.claims.live import grants_in, grants_of, visible_claims, without
from continuity_hooks.context.idle_claims import last_changed
from continuity_hooks.core import tasks
from continuity_hooks.core.applied_entries import fold_entries
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import is_entry, is_tick, readable_entries, waiting_paths
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records import model as journal
from continuity_hooks.protocols.task_lists import PROTOCOL as LISTS
from continuity_hooks.protocols.task_lists.paths import list_paths, path_now
from continuity_hooks.status.workplaces import Workplace, survey
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.counterparts import Counterparts
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in

OPEN, CLAIMED, IN_REVIEW, BLOCKED, DONE = "open", "claimed", "in-review", "blocked", "done"


class Row(NamedTuple):
    """One task on the board, with its state and who works on it where."""

    address: str
    title: str
    state: str
    owner: str = ""
    branch: str = ""
    folder: str = ""
    last_activity: int = 0  # In seconds since 1970; 0 if none is known.
    uncommitted: Sequence[str] = ()


class Blocker(NamedTuple):
    heading: str
    unmerged_on: str  # A branch, or a detached worktree. Empty once it is merged.


class Board(NamedTuple):
    rows: list[Row]
    blockers: list[Blocker]


def read_board(repo: Repository, change: Change) -> Board:
    """Returns each task's state and the open blockers, across worktrees and branches.

    The tasks are those of the integration branch, from whichever worktree it is asked.
    """
    project = change.before
    if change.upstream and change.branch != change.integration_branch:
        project = change.upstream.tip
    places = survey(repo, change)
    rows = _planned_rows(project, change)
    unmerged = {} if project is change.before else _rows_of_unmerged_lists(change.before, project)
    rows |= unmerged
    for row in _claimed_rows(repo, change, project, places):
        rows[row.address, row.title] = row
    for place in places:
        marks = list(_marked_in(place, project))
        if unmerged:
            here = _marked_in(place, change.before)
            marks += [(item, state) for item, state in here if _key_of(item) in unmerged]
        for item, state in marks:
            key = _key_of(item)
            if key in rows and rows[key].state in (OPEN, CLAIMED):
                rows[key] = _as_marked(rows[key], state, place)
    return Board(list(rows.values()), _blockers(project, places))


def _key_of(item: Item) -> tuple[str, str]:
    return item.address, item.task.title


def _planned_rows(project: Project, change: Change) -> dict[tuple[str, str], Row]:
    outline = project.load(Outline)
    marks = {item.address: outline.mark_of(item) for item in outline.plan()}
    if change.upstream and change.upstream.tip is not project:  # Fetched, and not pulled yet.
        fetched = change.upstream.tip.load(Outline)
        here = Counterparts(fetched, outline)
        for item in filter(None, map(here.find, filter(fetched.is_done, fetched.plan()))):
            marks[item.address] = tasks.DONE
    rows = {}
    for item in outline.work():
        state = _state_by_marks(marks[item.address], marks.get(item.parent))
        rows[item.address, item.task.title] = Row(item.address, item.task.title, state)
    return rows


def _rows_of_unmerged_lists(here: Project, integration: Project) -> dict[tuple[str, str], Row]:
    """Returns the rows of the task lists that are here and not on the integration branch."""
    outline = here.load(Outline)
    rows = {}
    for path in list_paths(here):
        if not integration.tree.is_file(path_now(integration, path)):
            for item in outline.items_in(LISTS.name, path):
                state = _state_by_marks(outline.mark_of(item), None)
                rows[item.address, item.task.title] = Row(item.address, item.task.title, state)
    return rows


def _state_by_marks(own: str, above: str | None) -> str:
    if own == tasks.DONE:
        return DONE
    return BLOCKED if tasks.BLOCKED in (own, above) else OPEN


def _claimed_rows(
    repo: Repository, change: Change, project: Project, places: list[Workplace]
) -> Iterator[Row]:
    last_commits = _claims_with_times(repo, change, places)
    covered = PathSet({pattern for claim in last_commits for pattern in claim.files})
    busy = [place for place in places if place.uncommitted]
    for claim, last_commit in last_commits.items():
        row = Row("", "", CLAIMED, claim.owner, claim.branch, last_activity=last_commit)
        own = [place for place in places if _is_owners(place, claim)]
        if own:
            row = row._replace(
                branch=claim.branch or own[0].branch,
                folder=own[0].folder,
                last_activity=max(last_commit, *(place.time for place in own)),
            )
        files = PathSet(claim.files)
        for place in own or busy:
            paths = [path for path in place.uncommitted if path in files]
            if own:  # All in the owner's worktree is for this task, unless it is for another.
                paths += [path for path in place.uncommitted if path not in covered]
            row = _with_uncommitted(row, paths, place)
        for address, title in _shown_as(claim, project, change.before):
            yield row._replace(address=address, title=title)


def _claims_with_times(
    repo: Repository, change: Change, places: list[Workplace]
) -> dict[Claim, int]:
    """Returns when each claim was last worked on, including unmerged and uncommitted ones."""
    times = last_changed(repo, visible_claims(change), change.before, change.upstream)
    for place in places:
        if not place.changed:
            continue
        # What it merely inherited may have been revoked since.
        for claim in without(claims_in(place.current), grants_of(times) | grants_in(place.fork)):
            made = max(place.time, place.last_edit([claim.path]) if place.folder else 0)
            times[_with_earlier_files(claim, times, place)] = made
    return times


def _with_earlier_files(claim: Claim, known: dict[Claim, int], place: Workplace) -> Claim:
    """Returns a claim with the files of known claims on its task, as it was only widened."""
    files = claim.files
    for other in known:
        if other.task_id == claim.task_id:
            files += other.files
    return claim._replace(files=files, branch=claim.branch or place.branch)


def _shown_as(claim: Claim, project: Project, here: Project) -> list[tuple[str, str]]:
    """Returns the address and title of each task of a claim. If none is found, the claim's own."""
    for state in (project, here):
        if item := task_of(claim, state):
            is_done = state.load(Outline).is_done
            return [_key_of(box) for box in item.boxes if not (item.members and is_done(box))]
    return [(claim.address, claim.task.title)]


def _is_owners(place: Workplace, claim: Claim) -> bool:
    if claim.branch and place.branch:
        return place.branch == claim.branch
    return bool(place.agent) and claim.is_held_by(place.agent)


def _with_uncommitted(row: Row, paths: Sequence[str], place: Workplace) -> Row:
    return row._replace(
        uncommitted=sorted({*row.uncommitted, *paths}),
        last_activity=max(row.last_activity, place.last_edit(paths)),
    )


def _marked_in(place: Workplace, project: Project) -> Iterator[tuple[Item, str]]:
    """Yields each task that a workplace's own commits finished or blocked, with its state."""
    if not place.changed:
        return
    outline = project.load(Outline)
    for entry in readable_entries(place.committed, list(filter(is_tick, place.changed))):
        item = outline.follow(entry.task) if entry.task else None
        if item:
            yield item, IN_REVIEW
    there = place.committed.load(Outline)
    roots = {(item.protocol, item.root) for item in outline.work() if item.path in place.changed}
    at_fork = Counterparts(there, place.fork.load(Outline))
    on_the_board = Counterparts(there, outline)
    for protocol, root in sorted(roots):
        for marked in there.plan_in(protocol, root):
            mark = marked.task.mark
            if not marked.is_work or mark not in (tasks.DONE, tasks.BLOCKED):
                continue
            inherited = at_fork.find(marked)
            if inherited and inherited.task.mark == mark:
                continue
            if item := on_the_board.find(marked):
                yield item, IN_REVIEW if mark == tasks.DONE else BLOCKED


def _as_marked(row: Row, state: str, place: Workplace) -> Row:
    if row.state == CLAIMED:
        # A tick on the branch of an earlier owner says nothing of this one's work.
        is_owners = not row.branch or row.branch == place.branch
        return row._replace(state=state, branch=place.branch) if is_owners else row
    row = Row(row.address, row.title, state, place.agent, place.branch, place.folder, place.time)
    return _with_uncommitted(row, place.uncommitted, place)


def _blockers(project: Project, places: list[Workplace]) -> list[Blocker]:
    merged = _blocker_records(project, waiting_paths(project))
    found = [Blocker(record.heading, "") for record in merged if not record.is_resolved]
    known = {_identity(record) for record in merged}
    for place in places:
        if not place.changed:
            continue
        inherited = {_identity(record) for record in _blocker_records(place.fork, [])}
        for record in _blocker_records(place.current, list(filter(is_entry, place.changed))):
            if not record.is_resolved and _identity(record) not in known | inherited:
                known.add(_identity(record))
                found.append(Blocker(record.heading, place.branch or place.folder))
    return found


def _identity(record: journal.Record) -> tuple[str, str]:
    """Returns a key for a blocker without its number, which a merge or a fold may change."""
    return record.title, record.value("impact")


def _blocker_records(project: Project, entries: Sequence[str]) -> list[journal.Record]:
    with_entries = fold_entries(project, [path for path in entries if not is_tick(path)]).project
    return journal.records_of(with_entries, journal.BLOCKER)
