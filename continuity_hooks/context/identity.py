"""Who is committing: by the name that they give, and by the claim that names their branch."""

import os
from collections.abc import Callable, Iterable, Sequence

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple
from continuity_hooks.claims.live import claims_before, claims_held_on
from continuity_hooks.core.change import LEAD, WORKER, Actor, Branch, Diff
from continuity_hooks.core.config import Config
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.sources import claims_in, tasks_like

if TYPE_CHECKING:
    from continuity_hooks.core.waivers import CommitWaiver

VARIABLE = "CONTINUITY_AGENT"
BY_BRANCH = "the claim that names this branch"
BY_WORKTREE = "`continuity whoami --set`"
BY_TRAILER = "the Continuity-Agent trailer"
BOUND_NAME_FILE = "agent"
WAIVERS_FILE = "waivers.json"
MAX_NAME_LENGTH = 100
# Each client sets these only for the commands that its agent runs. CLAUDECODE is not among them:
# Claude Code's editor extensions set it in a person's terminal too.
AGENT_VARIABLES = (
    "AI_AGENT",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_CI",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "OPENCODE_SESSION_ID",
)


class Evidence(NamedTuple):
    """What is known of the committer, apart from the claims that are live."""

    name: str
    source: str
    email: Callable[[], str]
    # Claims of the integration branch that named this branch: in the past, and in a later state.
    former_claims: Callable[[], Sequence[Claim]] = tuple
    later_claims: Sequence[Claim] = ()
    is_agent: bool = False
    bound: str = ""  # The name that is bound to this worktree.
    waivers: tuple["CommitWaiver", ...] = ()


def is_run_by_an_agent() -> bool:
    signs = {name for name in AGENT_VARIABLES if os.environ.get(name)}
    if os.environ.get("OPENCODE_TERMINAL"):  # A person's terminal in OpenCode's own window.
        signs.discard("OPENCODE")
    return bool(signs)


def checked_name(name: str, source: str) -> str:
    """Returns a name, stripped. Raises `CannotCheck` if it is too long or not printable."""
    name = name.strip()
    if not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise CannotCheck(f"{source} must be one line of at most {MAX_NAME_LENGTH} characters")
    return name


def bind_name(repo: Repository, name: str) -> None:
    """Stores a name as this worktree's agent."""
    storage.write_private(repo.own_path(BOUND_NAME_FILE), f"{name}\n".encode())


def bound_name(repo: Repository) -> str:
    """Returns the name that is bound to this worktree, or ""."""
    return name_bound_in(repo.git_dir)


def name_bound_in(git_dir: str) -> str:
    data = storage.read_file(os.path.join(git_dir, "continuity", BOUND_NAME_FILE)) or b""
    return data.decode("utf-8-sig", "replace").strip()


def local_evidence(repo: Repository, is_agent: bool = False) -> Evidence:
    """Returns what the environment and this worktree say about the committer."""
    is_agent = is_agent or is_run_by_an_agent()
    bound = checked_name(bound_name(repo), repo.own_path(BOUND_NAME_FILE))
    if name := checked_name(os.environ.get(VARIABLE, ""), VARIABLE):
        return Evidence(name, VARIABLE, repo.author_email, is_agent=is_agent, bound=bound)
    return Evidence(bound, BY_WORKTREE, repo.author_email, is_agent=is_agent)


def without_inherited_lead(evidence: Evidence, config: Config) -> Evidence:
    """Returns the evidence without a lead's name that was meant for someone else.

    A worker inherits the variable from its lead's shell, and an agent shares a person's worktree.
    """
    if not config.is_lead(evidence.name):
        return evidence
    if evidence.bound and not config.is_lead(evidence.bound):
        return evidence._replace(name=evidence.bound, source=BY_WORKTREE)
    if evidence.is_agent and evidence.source == BY_WORKTREE:
        return evidence._replace(name="")
    return evidence


def session_id(actor: Actor) -> str:
    """Returns the session's id from the environment, or "" if it names none."""
    if own := checked_name(os.environ.get("CONTINUITY_SESSION", ""), "CONTINUITY_SESSION"):
        return own
    shared = os.environ.get("CLAUDE_CODE_SESSION_ID", "").strip()
    if shared and actor.name:
        return f"{shared}-{actor.name}"  # Claude Code's subagents share its id.
    return shared


def identify(diff: Diff, config: Config, branch: Branch, evidence: Evidence) -> Actor:
    """Returns the committer's name and role, and whether its claim was revoked."""
    evidence = without_inherited_lead(evidence, config)
    naming, ended = _claims_naming_branch(diff, config, branch, evidence)
    if evidence.is_agent and not config.is_lead(evidence.name):
        naming = [claim for claim in naming if not config.is_lead(claim.owner)]
        ended = [claim for claim in ended if claim in naming]
    name, source = evidence.name, evidence.source
    if naming:
        own = [claim for claim in naming if claim.is_held_by(name)]
        name, source = (own or naming)[0].owner, BY_BRANCH
    if not name:
        return _by_email(config, evidence)
    if config.is_lead(name):
        return Actor(LEAD, name, source, is_agent=evidence.is_agent)
    worker = Actor(WORKER, name, source, is_agent=evidence.is_agent)
    return worker._replace(revoked=_is_revoked(worker, diff, branch, ended))


def _by_email(config: Config, evidence: Evidence) -> Actor:
    if evidence.is_agent:
        return Actor(is_agent=True)  # It commits under the address of the person who started it.
    has_addresses = any("@" in lead for lead in config.leads)  # Asking git would take a process.
    if has_addresses and config.is_lead(evidence.email()):
        return Actor(LEAD, "", "the author's e-mail")
    return Actor()


def _claims_naming_branch(
    diff: Diff, config: Config, branch: Branch, evidence: Evidence
) -> tuple[list[Claim], list[Claim]]:
    """Returns the claims that identify the committer, and those of them that have ended."""
    if branch.name in ("", branch.integration) or branch.is_ignored:
        return [], []

    def naming(claims: Iterable[Claim]) -> list[Claim]:
        return [claim for claim in claims if claim.branch == branch.name]

    if current := naming(claims_held_on(branch, diff)) or naming(claims_before(diff)):
        return current, []
    if branch.claims and (former := branch.claims.former()):
        latest = list(former[-1:])
        return latest, latest
    at_fork = claims_in(branch.upstream.fork) if branch.upstream else []
    if ended := naming(at_fork) or naming(evidence.former_claims()):
        return ended, ended
    if later := naming(evidence.later_claims):
        return later, []
    if evidence.name:
        return [], []
    # A claim that this very change adds names only someone with no other name, and never a lead.
    added = naming(claims_in(diff.after))
    return [claim for claim in added if not config.is_lead(claim.owner)], []


def _is_revoked(worker: Actor, diff: Diff, branch: Branch, ended: list[Claim]) -> bool:
    """Tells whether the worker's claim was ended for it, with the task unfinished."""

    def is_the_workers(claim: Claim) -> bool:
        if worker.source == BY_BRANCH and claim.branch not in ("", branch.name):
            return False
        return claim.is_held_by(worker.name)

    if any(map(is_the_workers, claims_held_on(branch, diff))):
        return False
    if any(map(is_the_workers, claims_before(diff))):
        return True
    return not all(_is_finished(claim, diff) for claim in ended)


def _is_finished(claim: Claim, diff: Diff) -> bool:
    """Tells whether a claim that has ended did so with its task done."""
    if claim.anchor:  # It records how it ended.
        return not claim.how_given_up
    return any(task.mark == DONE for task in tasks_like(claim, diff.before))
