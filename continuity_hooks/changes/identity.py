"""Who is committing, and what follows for a commit that adopts the hooks or repairs their config."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.policy import has_progress, usable_config
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.live import claims_before, claims_in, held_claims, tasks_like
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import LEAD, WORKER, Actor, Change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.model import DONE, Claim

VARIABLE, TRAILER = "CONTINUITY_AGENT", "Continuity-Agent"
BY_BRANCH = "the claim that names this branch"
BOUND_NAME_FILE = "agent"
MAX_NAME_LENGTH = 100


class Evidence(NamedTuple):
    """What is known of the committer, apart from the claims that are live."""

    name: str
    source: str
    email: Callable[[], str]
    former_claims: Callable[[], Sequence[Claim]] = (
        tuple  # Named this branch once, on the integration branch.
    )
    later_claims: Sequence[Claim] = ()  # Name it in a later state of that branch.


def checked_name(name: str, source: str) -> str:
    name = name.strip()
    if not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise CannotCheck(f"{source} must be one line of at most {MAX_NAME_LENGTH} characters")
    return name


def bind_name(repo: Repository, name: str) -> None:
    storage.write_private(repo.own_path(BOUND_NAME_FILE), f"{name}\n".encode())


def bound_name(repo: Repository) -> str:
    return (
        (storage.read_file(repo.own_path(BOUND_NAME_FILE)) or b"")
        .decode("utf-8-sig", "replace")
        .strip()
    )


def local_evidence(repo: Repository) -> Evidence:
    if name := checked_name(os.environ.get(VARIABLE, ""), VARIABLE):
        return Evidence(name, VARIABLE, repo.author_email)
    name = checked_name(bound_name(repo), repo.own_path(BOUND_NAME_FILE))
    return Evidence(name, "`continuity whoami --set`", repo.author_email)


def session_id(actor: Actor) -> str:
    """Empty if the environment names none. Claude Code's subagents share its id, so the name is added to that."""
    if own := checked_name(os.environ.get("CONTINUITY_SESSION", ""), "CONTINUITY_SESSION"):
        return own
    shared = os.environ.get("CLAUDE_CODE_SESSION_ID", "").strip()
    return "-".join(filter(None, (shared, actor.name))) if shared else ""


def trailer_lines(lines: list[str]) -> list[int]:
    """Where our trailer stands in a message. Only the closing paragraphs of trailers count, not the prose."""
    found: list[int] = []
    paragraph: list[int] = []
    for at in reversed(range(1, len(lines))):
        if not lines[at].strip():
            found, paragraph = paragraph + found, []
        elif lines[at].lower().replace(" ", "").startswith(f"{TRAILER.lower()}:"):
            paragraph.insert(0, at)
        elif not re.match(r"[\w-]+ ?:|\W|See merge request", lines[at]):
            break
    return found


def name_in_trailer(message: str) -> str:
    lines = message.split("\n")
    return next((lines[at].partition(":")[2].strip() for at in reversed(trailer_lines(lines))), "")


def attribute(change: Change, evidence: Evidence, has_policy: bool) -> Change:
    """The change with its author. `has_policy` is false if its config comes from the change itself."""
    actor = _identify(change, evidence)
    is_dispatched = actor.source == BY_BRANCH and not Config().is_lead(actor.name)
    if not has_policy and (actor.role == WORKER or is_dispatched):
        # A worker does not get to bring the config that it is judged by.
        change = change._replace(
            config=Config(change.config.integration_branch, change.config.layout)
        )
        actor = _identify(change, evidence)
    if actor.role == WORKER:
        return change._replace(actor=actor)
    return change._replace(
        actor=actor, exempt=_exempt(change), is_adoption=not has_progress(change.before)
    )


def _exempt(change: Change) -> frozenset[str]:
    before, after = change.before, change.after
    had_config = before.tree.is_file(CONFIG_PATH)
    if not had_config and after.tree.is_file(CONFIG_PATH):
        return frozenset(change.paths)
    if not has_progress(before) and has_progress(after):
        return frozenset(
            path for path in change.paths if path not in frozen_paths(change.config).always
        )
    return frozenset([CONFIG_PATH] if had_config and not usable_config(before.tree) else [])


def _identify(change: Change, evidence: Evidence) -> Actor:
    name, source, gone = evidence.name, evidence.source, list[Claim]()
    if change.branch and change.branch != change.integration_branch:
        named, gone = _claims_naming_branch(change, evidence)
        if named:
            name, source = next((c for c in named if c.is_held_by(name)), named[0]).owner, BY_BRANCH
    if not name:
        has_addresses = any("@" in lead for lead in change.config.leads)
        is_lead = has_addresses and change.config.is_lead(evidence.email())
        return Actor(LEAD, "", "the author's e-mail") if is_lead else Actor()
    if change.config.is_lead(name):
        return Actor(LEAD, name, source)
    return Actor(WORKER, name, source, _is_revoked(change, name, gone, source == BY_BRANCH))


def _claims_naming_branch(change: Change, evidence: Evidence) -> tuple[list[Claim], list[Claim]]:
    """The claims that identify the committer, and those of them that the integration branch has dropped."""

    def naming(claims: Sequence[Claim]) -> list[Claim]:
        return [claim for claim in claims if claim.branch == change.branch]

    if current := naming(held_claims(change)) or naming(claims_before(change)):
        return current, []
    at_fork = claims_in(change.upstream.fork) if change.upstream else []
    if gone := naming(at_fork) or naming(evidence.former_claims()):
        return gone, gone
    # A claim that this very change adds names only someone who has no other name, and never a lead.
    added = [] if evidence.name else naming(claims_in(change.after))
    return naming(evidence.later_claims) or [
        c for c in added if not change.config.is_lead(c.owner)
    ], []


def _is_revoked(change: Change, name: str, gone: list[Claim], is_by_branch: bool) -> bool:
    if any(
        c.is_held_by(name) and (not is_by_branch or c.branch in ("", change.branch))
        for c in held_claims(change)
    ):
        return False
    here = (
        claim
        for claim in claims_before(change)
        if not is_by_branch or claim.branch in ("", change.branch)
    )
    is_still_here = any(claim.is_held_by(name) for claim in here)
    finished = [
        any(task.mark == DONE for task in tasks_like(claim, change.before)) for claim in gone
    ]
    return is_still_here or not all(finished)
