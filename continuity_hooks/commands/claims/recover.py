"""`continuity recover`"""

from argparse import Namespace
from functools import partial

from continuity_hooks.commands import editing
from continuity_hooks.commands.claims import flow
from continuity_hooks.editing.branch_ending import recover_on_branch
from continuity_hooks.editing.recovering import recover
from continuity_hooks.editing.transaction import Outcome
from continuity_hooks.git.repository import Repository

configure = flow.add_task_or_branch


def run(options: Namespace) -> int:
    return editing.carry_out(partial(_recover, options=options))


def _recover(repo: Repository, options: Namespace) -> Outcome:
    integration = flow.integration_with_claims_branch(repo, options.address, branch=options.branch)
    flow.require_task_or_branch(options, bool(integration))
    if integration:
        return recover_on_branch(repo, integration, options.address, options.branch)
    return recover(repo, options.address, options.commit)
