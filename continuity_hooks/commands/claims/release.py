"""`continuity release`"""

from argparse import Namespace
from functools import partial

from continuity_hooks.actions.claim.on_branch import release_on_branch
from continuity_hooks.actions.claim.release import propose_release
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.commands import edits
from continuity_hooks.commands.claims import flow
from continuity_hooks.git.repository import Repository

configure = flow.add_task_or_branch


def run(options: Namespace) -> int:
    return edits.carry_out(partial(_release, options=options))


def _release(repo: Repository, options: Namespace) -> Outcome:
    integration = flow.integration_with_claims_branch(repo, options.address, branch=options.branch)
    flow.require_task_or_branch(options, bool(integration))
    if integration:
        return release_on_branch(repo, integration, options.address, options.branch)
    return run_verb(repo, partial(propose_release, address=options.address), options.commit)
