"""Gathers where work stands. A damaged file costs its own part, never the whole."""

import posixpath
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from continuity_hooks.base.errors import CannotCheck, Failure, describe
from continuity_hooks.base.wording import count
from continuity_hooks.changes.here import empty_change
from continuity_hooks.claims.live import binding_claims
from continuity_hooks.core.change import Actor
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import DEFAULT_CONFIG, is_active, required_config
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.model import Note
from continuity_hooks.protocols.progress.position import Position, resume_position
from continuity_hooks.protocols.progress.rollup import find_drift, overall_tally, phase_tally
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.values import Tally, tally
from continuity_hooks.protocols.snapshot import STATE_FILE, handover
from continuity_hooks.protocols.snapshot.ledgers import Lease, Todo, load_todos
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.protocols.snapshot.sections import parse_prose
from continuity_hooks.stamping.freshness import UNVERIFIED, Freshness, freshness, working_subject
from continuity_hooks.status import sections

if TYPE_CHECKING:
    from continuity_hooks.protocols.modes.session import Session as ModeSession
    from continuity_hooks.protocols.quality.context import Context
    from continuity_hooks.protocols.team.resume import Briefing

T = TypeVar("T")
RECENT_DECISIONS = RECENT_NOTES = 3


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
    branch: str
    is_active: bool
    overall: Tally
    phases: list[Phase]
    position: Position | None
    claims: list[Claim]
    session: Session | None
    blockers: list[str]
    decisions: list[str]
    next_actions: list[str]
    todos: tuple[Todo, ...] | None
    memory: list[str]
    changelog: str
    leases: list[Lease]
    uncommitted: list[str]
    baseline: Freshness
    problems: list[str]
    has_broken_config: bool
    agent: str
    quality: sections.Quality | None
    context: "Context | None"
    mode: "ModeSession | None"
    team: "Briefing | None"


def summarise(
    repo: Repository, hidden_edits: Sequence[str] = (), actor: Actor | None = None
) -> Summary:
    problems: list[str] = []

    def attempt(read: Callable[[], T], fallback: T) -> T:
        try:
            return read()
        except (Failure, OSError) as error:
            problems.append(describe(error))
            return fallback

    tree = DiskTree(repo)
    config = attempt(lambda: required_config(tree), None) or DEFAULT_CONFIG
    has_broken_config = bool(problems)
    project = Project(tree, config.layout)
    progress = attempt(lambda: project.load(load_progress), None)
    front = attempt(lambda: project.load(load_snapshot), Frontmatter())
    if front.problem:
        problems.append(f"{config.layout[STATE_FILE]}:{front.problem_line}: {front.problem}")
    if progress:
        problems += [f"{path}:{note.line}: {note.text}" for path, note in progress.unreadable()]
        if drift := project.load(find_drift):
            problems.append(
                f"{count(len(drift), 'derived value')} drifted from the boxes; run: continuity fix"
            )
    session = attempt(lambda: _last_session(project), None)
    prose = attempt(lambda: tree.parse(config.layout[STATE_FILE], parse_prose), None)
    uncommitted: list[str] = attempt(lambda: uncommitted_paths(repo), [])
    unknown = Freshness(UNVERIFIED, "it could not be worked out", "")
    change = attempt(lambda: empty_change(repo, project, config), None)
    agent = (actor or (change.actor if change else Actor())).name
    team = attempt(lambda: sections.team_of(project, agent), None)
    problems += team.problems if team else ()
    return Summary(
        branch=repo.branch,
        is_active=attempt(lambda: is_active(project), True),
        overall=overall_tally(progress) if progress else tally([]),
        phases=[
            Phase(p.phase, p.checklist.title, phase_tally(p))
            for p in (progress.phases if progress else ())
        ],
        position=resume_position(progress) if progress else None,
        claims=binding_claims(change) if change else progress.claims if progress else [],
        session=session,
        blockers=attempt(
            lambda: [r.heading for r in _records(project, journal.BLOCKER) if not r.is_resolved], []
        ),
        decisions=attempt(lambda: _recent_decisions(project), []),
        next_actions=list(prose.next_actions if prose else ())
        or (session.next_steps if session else []),
        todos=attempt(lambda: project.load(load_todos), None),
        memory=attempt(lambda: handover.latest_memory(project, RECENT_NOTES), []),
        changelog=attempt(lambda: handover.changelog_head(project), ""),
        leases=attempt(lambda: handover.leases_now(project, time.time()), []),
        uncommitted=sorted({*uncommitted, *hidden_edits}),
        baseline=attempt(
            lambda: freshness(repo, working_subject(repo, config, front), hidden_edits), unknown
        ),
        agent=agent,
        quality=attempt(lambda: sections.quality_of(project, config), None),
        context=attempt(lambda: sections.context_of(project), None),
        mode=attempt(lambda: sections.session_of(repo, config), None),
        team=team,
        problems=list(dict.fromkeys(problems)),
        has_broken_config=has_broken_config,
    )


def _last_session(project: Project) -> Session | None:
    for path in journal.log_paths(project)[-1:]:
        log = project.tree.parse(path, journal.parse_log) or journal.Log()
        _require_readable(path, log.unreadable)
        return Session(
            posixpath.basename(path)[:-3], *map(log.latest, ("accomplished", "deferred", "next"))
        )
    return None


def _records(project: Project, kind: str) -> list[journal.Record]:
    path = journal.records_path(project, kind)
    records = project.tree.parse(path, journal.parse_records) or journal.Records()
    _require_readable(path, records.unreadable)
    return [record for record in records.entries if record.kind == kind]


def _recent_decisions(project: Project) -> list[str]:
    """The highest ids first, whichever end of the file they are added to."""
    records = sorted(_records(project, journal.DECISION), key=lambda record: -record.number)
    return [record.heading for record in records[:RECENT_DECISIONS]]


def _require_readable(path: str, fault: Note | None) -> None:
    if fault:
        raise CannotCheck(f"{path}:{fault.line}: {fault.text}")
