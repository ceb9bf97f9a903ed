"""`require_green` for a commit that gets no stamp. Its message carries the proof instead."""

from continuity_hooks.context import trailers
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.staged import Staged
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import (
    Baseline,
    baseline_of,
    command_of,
    load_snapshot,
)
from continuity_hooks.protocols.snapshot.rules import brings_code
from continuity_hooks.stamp.attempt import refuse_late_staging
from continuity_hooks.stamp.baseline import Runner, make_stamp, subject_of


def baseline_without_stamp(
    repo: Repository, staged: Staged, runner: Runner
) -> tuple[Baseline, str] | None:
    """Returns the staged content's baseline and digest, running the command if needed.

    Returns None if the commit needs no run.
    """
    front = staged.change.after.load(load_snapshot)
    if not front.end or not brings_code(staged.change):
        return None
    subject = subject_of(repo, staged, front)
    version = index.index_version(repo)
    baseline = make_stamp(repo, subject, runner).baseline
    refuse_late_staging(repo, staged.tree, version, "the command")
    return baseline, subject.digest


def carry_proof(repo: Repository, tree: GitTree, project: Project, message_file: str) -> None:
    """Adds a trailer for a stored pass to the message, unless the stamp records the pass.

    A server and CI have none of this clone's proofs. They know only what a commit says.
    """
    front = project.load(load_snapshot)
    digest = content_digest(tree, config_of(tree), repo.algorithm)
    if baseline_of(front).is_a_pass_of(digest):
        return
    proof = Proofs(repo, command_of(front)).find(digest)
    if proof and proof.is_a_pass_of(digest):
        trailers.add_verified_trailer(repo, message_file, digest)
