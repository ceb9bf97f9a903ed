"""Judges the ticks of a whole range by the run of its end, as a merge of it would be judged."""

from functools import partial

from continuity_hooks.claims.waivers import waived
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.evidence import known_result
from continuity_hooks.core.applied_entries import with_ticks
from continuity_hooks.core.change import PROOF_RULE, Branch, Diff
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding
from continuity_hooks.core.runs import is_a_failure
from continuity_hooks.engine.judge import at_level_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.tick_rules import landing_findings
from continuity_hooks.tasks.final_ticks import finished_between

_NO_BRANCH = Branch()


def judge_ticks_between(
    repo: Repository, base: str, tip: str, config: Config, branch: Branch = _NO_BRANCH
) -> list[Finding]:
    """Returns the findings on the ticks that `tip` brings to `base`, by boxes and by entries.

    It goes by the run that is stored for `tip`, which may be a forge's trial merge. `branch` is the
    request's, with the claims that may hold a waiver for it.
    """
    commits = Commits(repo, config.layout)
    tree = commits.tree(tip)
    result = known_result(repo, tree)
    if not is_a_failure(result):
        return []
    before = with_ticks(commits.project(repo.merge_base(base, tip)))
    after = with_ticks(commits.project(tip))
    ticks = [found.item for found in finished_between(before, after)]
    diff = Diff(before, after, past=partial(commits.past, [base, tip], tree))
    change = anonymous_change(diff, config, branch)
    findings = at_level_of(PROOF_RULE, landing_findings(change, ticks, result, True), config)
    return [waived(change, finding) for finding in findings]
