"""Runs a verb on the claims branch: fetch, judge, push one commit. A lost race starts again."""

import random
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck, PushRefused, Refused
from continuity_hooks.context.branch_marks import marks_of
from continuity_hooks.context.claims_branch import ClaimsBranch, file_of, open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core import claim_files
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.claim_files import ClaimFile, Ending, WaiverFile
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project, Verdict
from continuity_hooks.core.stored import Unusable
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import required_config
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import (
    CLONE_ID_FILE,
    OWN_REF,
    SEEN_REF,
    LocalClaims,
    RemoteClaims,
    claims_home,
    direct_claims_home,
)
from continuity_hooks.git.commits import commit_on_top
from continuity_hooks.git.repository import Repository

_ATTEMPTS = 100
_LONGEST_WAIT_SECONDS = 1.5
_TRIES_WITH_NO_RIVAL = 5  # For a remote that says that the branch is locked.
_RECENT_COMMITS = 50
_OWN_FOLDERS = (claim_files.CLAIMS_FOLDER, claim_files.ENDED_FOLDER, claim_files.WAIVERS_FOLDER)
_VERCEL_SETTINGS = "vercel.json"
_NO_DEPLOYMENTS = b'{"git": {"deploymentEnabled": false}}\n'


class ClaimsEdit:
    """What a verb knows in one attempt, and what it wants written."""

    def __init__(self, repo: Repository, change: Change, branch: ClaimsBranch) -> None:
        if branch.integration is None:
            raise Refused(f"this clone has no branch {change.integration_branch}", "create it")
        self.repo = repo
        self.change = change
        self.branch = branch
        self.base = branch.integration.commit
        self.integration: Project = branch.commits.project(self.base)
        self.config = _policy(self.integration, branch.integration.ref, change.config)
        self.now = int(time.time())
        self.files: dict[str, bytes | None] = {}
        self.subject = ""
        self.report: list[str] = []
        self.warnings = Verdict()

    @property
    def is_lead(self) -> bool:
        return self.change.actor.role == LEAD

    def put_claim(self, file: ClaimFile) -> None:
        self.files[claim_files.claim_path(file)] = claim_files.render_claim(file)

    def put_waiver(self, waiver: WaiverFile) -> None:
        self.files[claim_files.waiver_path(waiver)] = claim_files.render_waiver(waiver)

    def end(self, claim: Claim, how: str) -> None:
        self.file_as_ended(file_of(claim)._replace(ending=Ending(how, self.base, self.now)))

    def file_as_ended(self, file: ClaimFile) -> None:
        """Moves a claim's file among the ended ones, under each branch that it has had.

        Its waivers go with it, since a stacked request may still carry its work.
        """
        waivers = tuple(waiver for waiver in self.branch.waivers if file.id in waiver.claims)
        data = claim_files.render_claim(file._replace(waivers=waivers))
        self.files[claim_files.claim_path(file)] = None
        for name in (file.branch, *(name for name, _ in file.moved_from)):
            self.files[f"{claim_files.ended_folder(name)}/{file.id}.json"] = data

    def recently_given_up(self) -> list[Claim]:
        """Returns the claims that the last few commits released or recovered, oldest first.

        With them, a verb that was killed after its push can be finished by running it again.
        """
        commits, tip = self.branch.commits, self.branch.tip
        old_tip = self.repo.resolve(f"{tip}~{_RECENT_COMMITS}") if tip else None
        earlier = commits.whole_tree(old_tip)
        claims = []
        for path in earlier.differences(self.branch.tree, claim_files.ENDED_FOLDER):
            with suppress(Unusable):
                file = claim_files.read_claim(self.branch.tree.read(path) or b"")
                claims.append(self.branch.find(file.id, file.branch))
        given_up = [claim for claim in claims if claim and file_of(claim).is_given_up]
        return sorted(given_up, key=lambda claim: file_of(claim).made)

    def outcome(self, *notes: str) -> Outcome:
        return Outcome(Proposal(self.change).saying(*self.report), self.warnings, notes)


def clone_id(repo: Repository) -> str:
    """Returns this clone's id, and makes one if it has none. The caller holds the lock.

    It tells two clones apart that chose one name for their branches.
    """
    path = repo.shared_path(CLONE_ID_FILE)
    if not storage.read_file(path):
        storage.write_private(path, f"{secrets.token_hex(8)}\n".encode())
    return (storage.read_file(path) or b"").decode(errors="replace").strip()


def home_of_claims(
    repo: Repository, integration: str, push: bool = False
) -> RemoteClaims | LocalClaims:
    if working_change(repo).config.has_pull_requests:
        return claims_home(repo, integration)
    return direct_claims_home(repo, integration, push)


def fetch_claims(repo: Repository) -> None:
    """Brings the claims up to date, in the pull-request flow."""
    state = working_state(repo)
    if state.config.has_pull_requests:
        with repo.progress_lock():
            claims_home(repo, state.integration_branch).fetch()


def fetch_claims_if_possible(repo: Repository) -> list[str]:
    """Fetches the claims for a verb that can do with the last fetch. Returns a note if it must."""
    try:
        fetch_claims(repo)
    except CannotCheck:
        return ["the remote could not be reached, so the claims are those of the last fetch"]
    return []


def edit_claims(
    repo: Repository, integration: str, verb: Callable[[ClaimsEdit], None], push: bool = False
) -> ClaimsEdit:
    """Runs a verb until its commit is accepted, and returns the attempt that went through."""
    home = home_of_claims(repo, integration, push)
    with repo.progress_lock():
        tip = home.fetch()
        unexplained = 0
        for attempt in range(1, _ATTEMPTS + 1):
            edit = _start(repo)
            if isinstance(home, RemoteClaims):
                _take_local_claims_along(edit)
            verb(edit)
            refusal = _write(edit, home, tip)
            if not refusal:
                return edit
            time.sleep(random.uniform(0, min(0.1 * attempt, _LONGEST_WAIT_SECONDS)))
            tried, tip = tip, home.fetch()
            if tip == tried:  # Nobody got in first, so the remote would only say the same again.
                unexplained += 1
                if "lock" not in refusal or unexplained == _TRIES_WITH_NO_RIVAL:
                    break
    raise PushRefused(f"{home.name} could not be written, so nothing changed", refusal)


def _start(repo: Repository) -> ClaimsEdit:
    change = working_change(repo)
    commits = Commits(repo, change.config.layout)
    return ClaimsEdit(repo, change, open_claims_branch(commits, change.integration_branch))


def _take_local_claims_along(edit: ClaimsEdit) -> None:
    """Adds the claims that this clone made before another one first shared the branch."""
    local = edit.repo.resolve(OWN_REF)
    shared = edit.branch
    if not local or not shared.tip or edit.repo.merge_base(local, shared.tip):
        return
    known = {file_of(claim).id for claim in shared.ever_made}
    for claim in ClaimsBranch(shared.commits, local, shared.integration).live:
        if file_of(claim).id not in known:
            edit.put_claim(file_of(claim))
            edit.report.append(f"{claim.owner}'s local claim on {claim.address} is shared now")


def _policy(integration: Project, ref: str, here: Config) -> Config:
    """Returns the config that claims are judged by, which is usually the integration branch's."""
    config = required_config(integration.tree, f" on {ref}")
    if config and config.uses_claims_branch and config.flow == here.flow:
        return config
    if not here.has_pull_requests and here.uses_claims_branch:
        return here  # The lists were adopted on a feature branch.
    if config and config.has_pull_requests:
        return config
    problem = f"the config on {ref} does not keep claims on their own branch yet"
    raise Refused(problem, "claims start once the request that sets that up is merged")


def _write(edit: ClaimsEdit, home: RemoteClaims | LocalClaims, tip: str | None) -> str:
    """Commits an edit and moves the claims branch to it. Returns what git said, if it refused."""
    if all(edit.branch.tree.read(path) == data for path, data in edit.files.items()):
        is_unshared = isinstance(home, RemoteClaims) and tip and not edit.repo.resolve(SEEN_REF)
        return home.move(tip, tip) if tip and is_unshared else ""
    _file_what_has_ended(edit, home)
    _keep_vercel_off(edit)
    message = " ".join(f"[skip ci] {edit.subject}".split())  # Cloudflare Pages wants it first.
    commit = commit_on_top(edit.repo.whole, edit.branch.tip, edit.files, message)
    return home.move(tip, commit)


def _keep_vercel_off(edit: ClaimsEdit) -> None:
    """Adds Vercel's settings, as it deploys every branch whatever the commit's message says.

    It reads them from an application's folder, which in a monorepo is one or two levels down.
    """
    if edit.branch.tree.is_file(_VERCEL_SETTINGS):
        return
    main = edit.repo.whole_tree(edit.base)
    tops = [folder for folder in main.folders("") if folder not in _OWN_FOLDERS]
    folders = [*tops, *(inner for folder in tops for inner in main.folders(folder))]
    in_apps = filter(main.is_file, (f"{folder}/{_VERCEL_SETTINGS}" for folder in folders))
    edit.files.update(dict.fromkeys([_VERCEL_SETTINGS, *in_apps], _NO_DEPLOYMENTS))


def _file_what_has_ended(edit: ClaimsEdit, home: RemoteClaims | LocalClaims) -> None:
    """Files the claims that have ended, and drops spent waivers, so that hooks read less."""
    for claim in edit.branch.current:
        if file_of(claim).ending:
            edit.file_as_ended(file_of(claim))
    live = {file_of(claim).id for claim in edit.branch.live if not _is_ended(edit, claim)}
    waivers = [old for old in edit.branch.waivers if claim_files.waiver_path(old) not in edit.files]
    existing = home.branches() if any(waiver.branch for waiver in waivers) else set()
    for waiver in waivers:
        if waiver.branch in existing:
            edit.put_waiver(with_marks(edit, waiver._replace(was_pushed=True)))
        elif waiver.was_pushed or (not waiver.branch and live.isdisjoint(waiver.claims)):
            edit.files[claim_files.waiver_path(waiver)] = None


def with_marks(edit: ClaimsEdit, waiver: WaiverFile) -> WaiverFile:
    """Returns a branch's waiver with the marks of that branch's commits, unless it has some."""
    if waiver.marks or not waiver.base:
        return waiver
    refs.fetch_branch(edit.repo, waiver.branch)
    tips = refs.branch_tips(edit.repo, waiver.branch)
    marks = [mark for tip in tips for mark in marks_of(edit.branch.commits, tip.commit, edit.base)]
    return waiver._replace(marks=tuple(dict.fromkeys(marks)))


def _is_ended(edit: ClaimsEdit, claim: Claim) -> bool:
    return edit.files.get(claim_files.claim_path(file_of(claim)), b"") is None
