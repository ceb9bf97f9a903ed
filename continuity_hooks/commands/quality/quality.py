"""`continuity quality`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import Proposal, Rejected, checked, require_lead
from continuity_hooks.base.errors import CannotCheck, Failure, Refused
from continuity_hooks.base.light_typing import TextIO
from continuity_hooks.commands import edits
from continuity_hooks.context.identity import session_id
from continuity_hooks.context.proofs import Proofs, quality_proofs
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core.model import Project
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS, QUALITY_FILE, model
from continuity_hooks.protocols.quality.model import SCORE, Values, has_numbers_of, parse_quality
from continuity_hooks.reports import quality as report
from continuity_hooks.reports.terminal import note, show
from continuity_hooks.reports.verdict import show_findings
from continuity_hooks.stamp.baseline import Subject, is_on_a_parallel_branch, now
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.stamp.quality import Unmeasured, known_measurement, measure
from continuity_hooks.stamp.verification import Job
from continuity_hooks.status.trends import quality_trend


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    measuring = actions.add_plain(
        "measure", "run the quality commands and write the state", _measure
    )
    edits.add_arguments(measuring, None)
    accept = actions.add_plain(
        "accept", "as a lead, lower the baseline to what is measured now", _accept
    )
    accept.add_argument(
        "--reason", metavar="TEXT", type=edits.words, required=True, help="it goes on the record"
    )
    edits.add_arguments(accept, None)
    history = actions.add_plain("history", "show the trend, from git", _history)
    history.add_argument(
        "--limit", metavar="N", type=edits.positive, default=50, help="the newest N; default: 50"
    )
    history.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    return int(options.verb(options))


def _measure(options: Namespace) -> int:
    with open_repository() as repo:  # Outside the lock, since the commands may take minutes.
        values = values_now(repo, may_reuse=False)
    return edits.edit(lambda repo, start: with_values(repo, start, values, ""), options)


def _accept(options: Namespace) -> int:
    values: Values = {}
    with open_repository() as repo:
        require_lead(working_change(repo), "lower the baseline")
        if working_state(repo).config[QUALITY_COMMANDS]:
            values = values_now(repo, may_reuse=True, is_accepted=True)
    return edits.edit(lambda repo, start: with_values(repo, start, values, options.reason), options)


def _history(options: Namespace) -> int:
    with open_repository() as repo:
        points = quality_trend(repo, working_state(repo).project.layout, options.limit)
    if options.format == "text":
        report.show_history(points)
    else:
        report.show_history_as_json(points)
    return 0


def values_if_possible(repo: Repository) -> Values | None:
    """Measures or recalls the working tree for another verb. If it cannot, it says why."""
    try:
        return values_now(repo, may_reuse=True, stream=sys.stderr)
    except Failure as failure:
        note(f"{failure.message}; {failure.help}".removesuffix("; "))
        return None


def values_now(
    repo: Repository, may_reuse: bool, is_accepted: bool = False, stream: TextIO | None = None
) -> Values:
    """Measures the working tree, or with `may_reuse` recalls it, and prints the values."""
    state = working_state(repo)
    data = _readable_state(state.project)  # Refuse now, and not after minutes of measuring.
    if not state.config[QUALITY_COMMANDS]:
        example = 'lint = "ruff check --output-format sarif"'
        advice = f"in .continuity.toml, under [quality.commands], for example: {example}"
        raise CannotCheck("no quality command is configured", advice)
    subject = working_subject(repo, state.config, Frontmatter())
    proofs = quality_proofs(repo, state.config)
    if may_reuse:  # Only `quality measure` asks for a run.
        proofs.require_approval("continuity quality measure")
    proofs.approve()
    values = known_measurement(proofs, subject.digest) if may_reuse else None
    if values is None:
        earlier = {} if is_accepted else parse_quality(data).values
        values = _run_commands(repo, subject, proofs, earlier, stream)
    show(f"quality: {model.describe(values)}" if stream else model.describe(values), stream)
    return values


def _run_commands(
    repo: Repository, subject: Subject, proofs: Proofs, earlier: Values, stream: TextIO | None
) -> Values:
    assert subject.on_disk
    for domain, command in subject.config[QUALITY_COMMANDS]:
        show(f"running {domain}: {command}", stream)
    environment = repo.environment_for_commands()
    job = Job(proofs, subject.config, subject.staged, subject.on_disk, environment)
    try:
        return measure(repo, job, seconds=None, earlier=earlier)
    except Unmeasured as error:
        raise Refused(f"not measured, and nothing was written: {error.message}") from None


def _readable_state(project: Project) -> bytes:
    path = project.layout[QUALITY_FILE]
    data = project.tree.read(path)
    state = parse_quality(model.UNMEASURED if data is None else data)
    if state.problem:
        raise CannotCheck(f"{path}:{state.problem_line}: {state.problem}", "repair it by hand")
    return data or model.UNMEASURED


def with_values(repo: Repository, proposal: Proposal, values: Values, reason: str) -> Proposal:
    """Returns the proposal with the values in the quality file.

    With a `reason`, they are accepted as the new baseline too.
    """
    project = proposal.change.before
    actor = proposal.change.actor
    path = project.layout[QUALITY_FILE]
    session = session_id(actor) or "none"
    committed = repo.tree(repo.head).read(path)
    data = _readable_state(project)
    # On a side branch, the digest alone is not worth a conflict.
    is_news = data != committed or not has_numbers_of(parse_quality(data).values, values)
    if values and (is_news or not is_on_a_parallel_branch(proposal.change)):
        data = model.with_measurement(data, values, now(), session)
    score = parse_quality(data).values.get(SCORE)
    if score is None:
        raise CannotCheck(f"{path} holds no measurement to accept", "continuity quality measure")
    if reason:
        data = model.with_acceptance(data, reason, actor.name or repo.author_email(), now())
        subject = f"Accept a quality score of {score}"
    else:
        subject = f"Measure quality: {score}"
    proposal = proposal.with_files({path: data}).judged_against({path: committed})
    remarks = () if proposal.files else (f"{path} has these values already",)
    return proposal._replace(subject=subject, report=remarks)


def with_checked_values(
    repo: Repository, proposal: Proposal, values: Values, may_refuse: bool, may_write: bool = True
) -> Proposal:
    """Returns another verb's proposal with a measurement added, once the ratchet has judged it.

    A fall in quality is left out. It raises `Rejected` if `may_refuse`, and else only warns.
    """
    start = Proposal(proposal.change).with_files({})
    try:
        measured, verdict = checked(with_values(repo, start, values, ""))
    except Rejected as rejection:
        if may_refuse:
            raise
        warnings = tuple(finding.as_warning() for finding in rejection.verdict.findings)
        show_findings(rejection.verdict._replace(findings=warnings))
        return proposal.saying("the measurement is not recorded")
    if not may_write:
        return proposal._replace(warnings=(*proposal.warnings, *verdict.findings))
    return proposal.with_files(measured.files).touching(*measured.paths)
