"""Runs the verification command again, to test a baseline that claims a pass."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.content import content_digest
from continuity_hooks.core.change import Diff
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Skipped, Verdict
from continuity_hooks.core.runs import result_of
from continuity_hooks.engine.config import DEFAULT_CONFIG, open_project, usable_config
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import baseline_of, command_of, load_snapshot
from continuity_hooks.stamp.freshness import digest_of, working_subject
from continuity_hooks.stamp.suite import Sink, Suite, run_suite, why_no_pass

RULE = "baseline-not-repeatable"


def judge_claimed_pass(repo: Repository, base: str | None, tip: str | None, echo: Sink) -> Verdict:
    """Judges the baseline at `tip`, or the one on disk.

    The command runs on what is checked out, which must be that or a merge of it.
    """
    if tip and not _is_checked_out(repo, tip):
        problem = f"--verify runs on the working tree, and {tip[:10]} is not checked out"
        raise CannotCheck(problem, f"git switch -d {tip}")
    tree = repo.tree(tip) if tip else DiskTree(repo)
    config = usable_config(tree) or DEFAULT_CONFIG
    before = open_project(repo.tree(base), config.layout)
    after = open_project(tree, config.layout)
    front = after.load(load_snapshot)
    if not _claims_a_pass(repo, config, tip, front, before.load(load_snapshot)):
        reason = "the baseline claims no pass for this content, so nothing was run"
        return Verdict(skipped=(Skipped(RULE, reason),))

    policy = usable_config(repo.tree(base)) or config
    result = _run_again(repo, command_of(front) or baseline_of(front).command, policy, echo)
    change = anonymous_change(Diff(after, after), policy, rerun=result)
    findings = [finding for finding in judge_change(change) if finding.rule == RULE]
    if tip and tip != repo.head:
        advice = "this run was on the trial merge; merge the target branch, then: continuity verify"
        findings = [finding._replace(help=advice) for finding in findings]
    return Verdict(tuple(findings))


def _is_checked_out(repo: Repository, tip: str) -> bool:
    """Tells whether HEAD is `tip`, or a merge of it such as a forge makes for a request."""
    if repo.head is None:
        return False
    merged = repo.objects.commit(repo.head).parents[1:]
    return tip == repo.head or tip in merged


def _claims_a_pass(
    repo: Repository, config: Config, tip: str | None, front: Frontmatter, earlier: Frontmatter
) -> bool:
    """Tells whether the baseline claims a pass that is new, or that names this very content."""
    if tip:
        digest = content_digest(repo.tree(tip), config, repo.algorithm)
    else:
        digest = working_subject(repo, config, front).digest
    baseline = baseline_of(front)
    is_new = baseline != baseline_of(earlier)
    is_claimed = is_new or digest_of(repo, baseline, config) == digest
    return is_claimed and baseline.exit_status == 0


def _run_again(repo: Repository, command: str, config: Config, echo: Sink) -> str:
    """Returns the result of a new run, which starts with `exit 0` only if it is a pass."""
    suite = Suite(command, repo.root, repo.environment_for_commands(), config.record_tests)
    echo(f"running: {command}\n".encode(errors="replace"))
    run = run_suite(suite, None, echo)
    assert run, "it has no time limit"
    if doubt := why_no_pass(command, run):
        return f"no pass: {doubt}"
    return result_of(run)
