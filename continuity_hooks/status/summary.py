"""Gathers where work stands. A damaged file costs its own part, never the whole."""

import posixpath
import time
from collections.abc import Callable, Sequence
from functools import partial

from continuity_hooks.base.errors import CannotCheck, Failure, describe
from continuity_hooks.base.lazy import Lazy, load
from continuity_hooks.base.light_typing import NamedTuple, TypeVar
from continuity_hooks.base.wording import count, shorten
from continuity_hooks.claims.live import is_own, released_here, unreadable_claims, visible_claims
from continuity_hooks.context.here import empty_change
from continuity_hooks.core.applied_entries import applied, stuck_entries
from continuity_hooks.core.change import Actor, Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.declaration import Declaration
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Reader, Section
from continuity_hooks.core.tasks import BLOCKED, DONE, Claim
from continuity_hooks.engine.config import DEFAULT_CONFIG, is_active, open_project, required_config
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git import activity
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress.addresses import slice_around, tree_items
from continuity_hooks.protocols.progress.model import Note
from continuity_hooks.protocols.progress.position import Position, resume_position
from continuity_hooks.protocols.progress.records import model as journal
from continuity_hooks.protocols.progress.rollup import find_drift, overall_tally, phase_tally
from continuity_hooks.protocols.progress.tree import (
    Progress,
    address_for,
    load_progress,
    unlisted_slice_files,
)
from continuity_hooks.protocols.progress.values import Tally, tally
from continuity_hooks.protocols.snapshot import STATE_FILE, handover
from continuity_hooks.protocols.snapshot.ledgers import Lease, Todo, load_todos
from continuity_hooks.protocols.snapshot.model import Prose, load_snapshot, parse_prose
from continuity_hooks.protocols.snapshot.worker_notes import WorkerNote, load_worker_notes, path_for
from continuity_hooks.stamp.freshness import (
    UNVERIFIED,
    Freshness,
    freshness,
    with_failures,
    working_subject,
)
from continuity_hooks.status.dispatch import done_anywhere
from continuity_hooks.status.readers import reader_of
from continuity_hooks.status.workplaces import waiting_branches
from continuity_hooks.tasks.claimed import is_done_in, task_of
from continuity_hooks.tasks.outline import Outline, located

T = TypeVar("T")
RECENT_DECISIONS = 3
RECENT_NOTES = 3
RECENT_COMMITS = 3
_UNKNOWN_BASELINE = Freshness(UNVERIFIED, "it could not be worked out", "")


class Phase(NamedTuple):
    number: str
    title: str
    tally: Tally


class Session(NamedTuple):
    name: str
    accomplished: list[str]
    deferred: list[str]
    next_steps: list[str]


class Summary(NamedTuple):
    """Everything that `resume` shows."""

    branch: str
    is_active: bool
    overall: Tally
    phases: list[Phase]
    position: Position | None
    claims: list[Claim]
    session: Session | None
    blocked: list[Item]  # The slices and tasks whose box is `[!]`, or whose own file says so.
    blockers: list[str]
    decisions: list[str]
    goal: str
    context: list[str]
    next_actions: list[str]
    hand_overs: list[WorkerNote]  # Those of others.
    todos: tuple[Todo, ...] | None
    memory: list[str]
    changelog: str
    leases: list[Lease]
    uncommitted: list[str]
    baseline: Freshness
    problems: list[str]
    has_broken_config: bool
    agent: str
    sections: dict[str, Section | None]  # What the other protocols add, by the JSON key.
    has_notes: bool = False  # Whether a snapshot says where work stands, even with no frontmatter.
    has_unreadable_claims: bool = False
    unmerged: Sequence[str] = ()  # The branches that wait to be merged.
    commits: Sequence[str] = ()  # The last few, where no plan says what was done.


class _Problems(list[str]):
    def attempt(self, read: Callable[[], T], fallback: T) -> T:
        """Returns `read()`. If that fails, it notes the reason and returns the fallback."""
        try:
            return read()
        except (Failure, OSError) as error:
            self.append(describe(error))
            return fallback


def summarise(
    repo: Repository, hidden_edits: Sequence[str] = (), actor: Actor | None = None
) -> Summary:
    """Gathers where work stands. A part that cannot be read is listed among the problems."""
    problems = _Problems()
    attempt = problems.attempt
    tree = DiskTree(repo)
    config = attempt(lambda: required_config(tree), None) or DEFAULT_CONFIG
    has_broken_config = bool(problems)
    files = open_project(tree, config.layout)
    project = attempt(lambda: applied(files), files)
    stuck: dict[str, str] = attempt(lambda: stuck_entries(files), {})
    problems += [f"{path}: {reason}" for path, reason in stuck.items()]

    progress = attempt(lambda: project.load(load_progress), None)
    front = _snapshot(project, problems)
    if progress:
        problems += _progress_problems(files, progress)
    problems += attempt(lambda: _stray_records(files), [])
    session = attempt(lambda: _last_session(project), None)
    state_file = project.layout[STATE_FILE]
    prose = attempt(lambda: tree.parse(state_file, parse_prose), None) or Prose()
    uncommitted: list[str] = attempt(lambda: uncommitted_paths(repo), [])
    change = attempt(lambda: empty_change(repo, files, config), None)
    damaged_claims = unreadable_claims(change) if change else ()
    problems += map(str, damaged_claims)
    agent = _agent(actor, change)
    notes: list[WorkerNote] = attempt(lambda: project.load(load_worker_notes), [])
    own_path = path_for(project, agent or repo.branch)
    for own in filter(lambda note: note.path == own_path, notes):
        prose = own.prose._replace(
            goal=own.prose.goal or prose.goal, context=prose.context + own.prose.context
        )
    claims = _claims(change, progress)
    reader = reader_of(repo, project, config, agent)._replace(claims=claims)
    if change and change.upstream:
        reader = reader._replace(done_elsewhere=partial(done_anywhere, change, claims))
    lost_sections = _Problems()
    sections = _sections(reader, problems, lost_sections)
    has_plan = bool(progress and progress.phases) or bool(sections.get("lists"))

    return Summary(
        branch=repo.branch,
        is_active=attempt(lambda: is_active(project), True),
        has_notes=prose.has_section("Current phase") or bool(prose.next_actions),
        overall=overall_tally(progress) if progress else tally([]),
        phases=_phases(progress) if progress else [],
        position=attempt(lambda: _position(change, project), None) if progress else None,
        claims=claims,
        session=session,
        blocked=attempt(lambda: _blocked(project), []),
        blockers=attempt(lambda: _open_blockers(project), []),
        decisions=attempt(lambda: _recent_decisions(project), []),
        goal=prose.goal,
        context=list(prose.context),
        next_actions=_next_actions(prose, session),
        hand_overs=[note for note in notes if note.path != own_path],
        todos=attempt(lambda: project.load(load_todos), None),
        memory=attempt(lambda: handover.latest_memory(project, RECENT_NOTES), []),
        changelog=attempt(lambda: handover.changelog_head(project), ""),
        leases=attempt(lambda: handover.leases_now(project, time.time()), []),
        uncommitted=sorted({*uncommitted, *hidden_edits}),
        baseline=attempt(lambda: _baseline(repo, config, front, hidden_edits), _UNKNOWN_BASELINE),
        agent=agent,
        sections=sections,
        problems=list(dict.fromkeys([*problems, *lost_sections])),
        has_broken_config=has_broken_config,
        has_unreadable_claims=bool(damaged_claims),
        unmerged=attempt(lambda: waiting_branches(repo, change), []) if change else [],
        commits=[] if has_plan else attempt(lambda: _last_commits(repo), []),
    )


def _snapshot(project: Project, problems: _Problems) -> Frontmatter:
    front = problems.attempt(lambda: project.load(load_snapshot), Frontmatter())
    if front.problem:
        problems.append(f"{project.layout[STATE_FILE]}:{front.problem_line}: {front.problem}")
    return front


def _progress_problems(project: Project, progress: Progress) -> list[str]:
    found = [f"{path}:{note.line}: {note.text}" for path, note in progress.unreadable()]
    found += [f"{path}: {reason}" for path, reason in unlisted_slice_files(project)]
    if drift := project.load(find_drift):
        drifted = count(len(drift), "derived value")
        found.append(f"{drifted} drifted from the boxes; run: continuity fix")
    return found


def _phases(progress: Progress) -> list[Phase]:
    return [
        Phase(phase.phase, phase.checklist.title, phase_tally(phase)) for phase in progress.phases
    ]


def _position(change: Change | None, project: Project) -> Position | None:
    own = _at_own_claim(change) if change else None
    position = own or resume_position(project.load(load_progress))
    if position is None or not position.task:
        return position
    return position._replace(subtask=_first_open_subtask(project, position))


def _first_open_subtask(project: Project, position: Position) -> str:
    items = slice_around(project, f"{address_for(position.phase, position.slice)}.").items
    tasks = [
        item for item in items if (item.path, item.task.line) == (position.path, position.line)
    ]
    below = [item for item in items for task in tasks if task.is_above(item)]
    return next((str(item) for item in below if item.task.mark not in (DONE, BLOCKED)), "")


def _last_commits(repo: Repository) -> list[str]:
    commits = map(repo.objects.commit, activity.mainline(repo, most=RECENT_COMMITS))
    return [f"{commit.oid[:10]} {''.join(commit.message.splitlines()[:1])}" for commit in commits]


def _at_own_claim(change: Change) -> Position | None:
    """Returns the position of the agent's own unfinished claim in the plan, if any.

    The first `[/]` may be another's, and a claim on the claims branch leaves none.
    """
    for claim in visible_claims(change):
        item = task_of(claim, change.before) if is_own(claim, change) else None
        if item is None:
            continue
        outline = change.before.load(Outline)
        above = outline.ancestors(item)
        if above and not item.stands_alone and not is_done_in(claim, change.before):
            group, task = above[0].task, item.task
            return Position(item.root, group.slice, group.title, task.title, item.path, task.line)
    return None


def _claims(change: Change | None, progress: Progress | None) -> list[Claim]:
    if change and progress:
        released = released_here(change)
        live = [claim for claim in visible_claims(change) if claim not in released]
        return [located(claim, change.before) for claim in live]
    if change:
        return visible_claims(change)
    if progress:
        return progress.claims
    return []


def _agent(actor: Actor | None, change: Change | None) -> str:
    if actor:
        return actor.name
    return change.actor.name if change else ""


def _next_actions(prose: Prose, session: Session | None) -> list[str]:
    """Returns the snapshot's next actions, or else those that the last session left."""
    if prose.next_actions:
        return list(prose.next_actions)
    return session.next_steps if session else []


def _baseline(
    repo: Repository, config: Config, front: Frontmatter, hidden_edits: Sequence[str]
) -> Freshness:
    subject = working_subject(repo, config, front)
    return with_failures(repo, config, freshness(repo, subject, hidden_edits))


def _sections(reader: Reader, problems: _Problems, lost: _Problems) -> dict[str, Section | None]:
    """Returns the protocols' sections of `resume`, by their JSON keys.

    A section's own problems go to `problems`, and the reason why one is missing to `lost`.
    """
    sections: dict[str, Section | None] = {}
    for protocol in PROTOCOLS:
        own = {}
        for key, target in protocol.resume.items():
            section = lost.attempt(partial(_section, reader, protocol, target), None)
            if section:
                problems.extend(section.problems)
            own[key] = section
        sections = own | sections if protocol.opens_resume else sections | own
    return sections


def _section(reader: Reader, protocol: Declaration, target: Lazy) -> Section | None:
    """Returns one section. None, with no code loaded, if its protocol is not in use here."""
    is_configured = any(setting.key in reader.config.values for setting in protocol.settings)
    if not is_configured and not protocol.has_files(reader.project):
        return None
    section: Section | None = load(target)(reader)
    return section


def _last_session(project: Project) -> Session | None:
    paths = journal.log_paths(project)
    if not paths:
        return None
    path = paths[-1]
    log = project.tree.parse(path, journal.parse_log) or journal.Log()
    _require_readable(path, log.unreadable)
    name, _ = posixpath.splitext(posixpath.basename(path))
    return Session(name, log.latest("accomplished"), log.latest("deferred"), log.latest("next"))


def _blocked(project: Project) -> list[Item]:
    progress = project.load(load_progress)
    by_status = {
        (phase.path, item.line)
        for phase, item, own in progress.slices()
        if own and own.says_blocked and item.mark != DONE
    }
    paths = {sheet.path for sheet in progress.sheets if sheet.checklist.boxes.first_blocked}
    items = tree_items(project, paths=paths | {path for path, _line in by_status})
    return [
        item
        for item in items
        if item.task.mark == BLOCKED or (item.path, item.task.line) in by_status
    ]


def _stray_records(project: Project) -> list[str]:
    """Returns a line for each journal file with text that is not read as a record."""
    found = []
    for kind in journal.FILE_OF:
        path = journal.records_path(project, kind)
        records = project.tree.parse(path, journal.parse_records)
        if not records or not records.strays:
            continue
        first, *others = records.strays
        more = f" (and {len(others)} more)" if others else ""
        found.append(
            f'{path}:{first.line}: "{shorten(first.text)}"{more} is not read as a record; '
            f"head it `### {kind}-NNN: TITLE`"
        )
    return found


def _open_blockers(project: Project) -> list[str]:
    blockers = _records(project, journal.BLOCKER)
    return [blocker.heading for blocker in blockers if not blocker.is_resolved]


def _records(project: Project, kind: str) -> list[journal.Record]:
    path = journal.records_path(project, kind)
    records = project.tree.parse(path, journal.parse_records) or journal.Records()
    _require_readable(path, records.unreadable)
    return [record for record in records.entries if record.kind == kind]


def _recent_decisions(project: Project) -> list[str]:
    """Returns the headings of the decisions with the highest ids, highest first."""
    records = sorted(_records(project, journal.DECISION), key=lambda record: -record.number)
    return [record.heading for record in records[:RECENT_DECISIONS]]


def _require_readable(path: str, fault: Note | None) -> None:
    if fault:
        raise CannotCheck(f"{path}:{fault.line}: {fault.text}")
