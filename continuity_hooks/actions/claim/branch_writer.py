"""Writes claims to the claims branch, where each records its clone and its history."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from continuity_hooks.actions import tasks
from continuity_hooks.actions.claim import branch_rules, worktrees
from continuity_hooks.actions.claim.branch_store import (
    ClaimsEdit,
    clone_id,
    edit_claims,
    home_of_claims,
    with_marks,
)
from continuity_hooks.actions.claim.refusals import how_to_reopen
from continuity_hooks.actions.claim.targets import address_there, is_only_here
from continuity_hooks.actions.claim.writer import ClaimVerb, Exemption, Holder, Request
from continuity_hooks.actions.integration_branch import commit_on_integration, push_to_integration
from continuity_hooks.actions.proposal import Proposal, require_lead
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import as_argument, quote, slug, some
from continuity_hooks.check.range.verdict import judge_range
from continuity_hooks.claims.live import is_own
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.claim_files import ClaimFile, WaiverFile
from continuity_hooks.core.entries import TIME_FORMAT
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH, RemoteClaims
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline, located


def run(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    """Runs a verb on the claims branch. The verb runs again if another clone gets in first."""
    integration = working_state(repo).integration_branch
    attempts: list[BranchWriter] = []

    def attempt(edit: ClaimsEdit) -> None:
        attempts.append(BranchWriter(edit, request))
        verb(attempts[-1])

    with repo.progress_lock():
        try:
            edit = edit_claims(repo, integration, attempt, request.push)
        except _StillTicked as ticked:
            reopening = _commit_reopening(ticked, bool(request.folder), request.push)
            edit = edit_claims(repo, integration, attempt, request.push)
            edit.report[:0] = [*reopening.proposal.report, *reopening.notes]
    return edit.outcome(*attempts[-1].follow_up())


class BranchWriter:
    """The `ClaimWriter` of the claims branch. It gathers its files in one attempt's edit."""

    allows_second_pass = False  # The tick that the task has would end the claim at once.

    def __init__(self, edit: ClaimsEdit, request: Request) -> None:
        edit.branch.require_readable()
        self._edit = edit
        self._start = edit.base  # Of the owner's worktree.
        self._held: Claim | None = None
        self._steps: list[Callable[[], list[str]]] = []
        self.repo = edit.repo
        self.change = edit.change
        self.config = edit.config
        self.project = edit.change.before
        self.request = request
        if request.folder:
            self._look_where_the_worktree_starts()

    def _look_where_the_worktree_starts(self) -> None:
        """Looks for the task on the integration branch, or at HEAD if only that has its list."""
        advice = "git switch -c BRANCH, then claim without it"
        require_lead(self.change, "make a claim with --worktree, for someone else", advice)
        address = self.request.address
        if self.repo.head and is_only_here(address, self._edit.integration):
            self._start = self.repo.head
        self.project = self._edit.branch.commits.project(self._start)
        if address:
            here, branch = self.change.before, self.change.integration_branch
            address = address_there(address, here, self.project, branch)
            self.request = self.request._replace(address=address)

    def find(self, address: str) -> Item:
        return self.project.load(Outline).find(address)

    def written(self) -> list[Claim]:
        return [located(claim, self.project) for claim in self._edit.branch.live]

    def live(self) -> list[Claim]:
        if self.config.has_pull_requests:
            return self.written()
        # In the direct flow, a progress tree beside the lists keeps its own.
        in_clone = all_live_claims(self.repo, self.change)
        return [*self.written(), *(claim for claim in in_clone if not claim.file)]

    def recently_ended(self) -> list[Claim]:
        return [located(claim, self.project) for claim in self._edit.recently_given_up()]

    def is_done_upstream(self, item: Item) -> bool:
        return branch_rules.is_done_on_integration(self._edit, item, self.project)

    def holder_of_new(self, item: Item) -> Holder:
        return branch_rules.holder_of_new_claim(self._edit, item, self.request)

    def is_callers(self, claim: Claim) -> bool:
        return is_own(claim, self.change) and not branch_rules.is_another_clones(self._edit, claim)

    def may_move(self, claim: Claim) -> bool:
        return self._edit.is_lead or branch_rules.was_made_here(self._edit, claim)

    def add(self, claim: Claim, item: Item, is_sent_back: bool) -> None:
        edit = self._edit
        file = ClaimFile(
            id=f"{slug(item.name)[:30].strip('-') or 'task'}-{secrets.token_hex(4)}",
            owner=claim.owner,
            branch=claim.branch,
            files=claim.files,
            task=self.project.load(Outline).anchor_of(item),
            made=edit.now,
            base=edit.base,
            clone="" if edit.is_lead else clone_id(self.repo),
            declared=claim.files,
            covered=tuple((path, edit.now) for path in claim.files),
            is_correction=is_sent_back,
            guessed=() if self.request.files else self._guessed(claim.files, item),
        )
        branch_rules.judge(edit, claim._replace(file=file), self.project, is_new=True)
        if is_sent_back and not self.config.has_pull_requests:
            raise _StillTicked(edit, item, self.is_done_upstream(item))
        if is_sent_back:
            self.say(f"{item} is open again while this claim lasts; its box stays as it is")
        edit.put_claim(file)
        self._held = claim

    def _guessed(self, seeded: tuple[str, ...], item: Item) -> tuple[str, ...]:
        """Returns the files from a task's text that exist, and are not the first that it names."""
        main_files = {path.casefold() for path in item.main_files}  # Git may spell one otherwise.
        tree = self.project.tree
        others = [path for path in seeded if path.casefold() not in main_files]
        return tuple(
            path for path in others if tree.is_file(path) or tree.is_folder(path.rstrip("/"))
        )

    def update(self, old: Claim, new: Claim) -> None:
        edit = self._edit
        file = file_of(old)
        if (new.owner, new.branch) != (old.owner, old.branch):
            branch_rules.require_may_move(edit, old, new)
            file = file._replace(
                owner=new.owner,
                branch=new.branch,
                clone="" if edit.is_lead else file.clone,
                moved_from=(*file.moved_from, (old.branch, old.owner)),
            )
        if edit.is_lead and not old.is_held_by(new.owner):
            file = file._replace(handed_over=datetime.now(UTC).strftime(TIME_FORMAT))
        added = tuple(path for path in new.files if path not in old.files)
        if added:
            branch_rules.judge(edit, new._replace(files=added), self.project, is_new=False)
        guessed = tuple(path for path in file.guessed if path not in self.request.files)
        if new.task != old.task:  # It has taken in more tasks.
            item = self.find(new.address)
            file = file._replace(task=self.project.load(Outline).anchor_of(item))
            guessed += () if self.request.files else self._guessed(added, item)
        file = file._replace(guessed=guessed)
        covered = dict(file.covered) | dict.fromkeys(added, edit.now)
        edit.put_claim(file._replace(files=new.files, covered=tuple(covered.items())))
        self._held = new

    def end(self, claim: Claim, how: str) -> None:
        self._edit.end(claim, how)
        if claim.is_correction:
            self.say(f"{claim.address} counts as done again, without its correction")

    def advice_for_successor(self, claim: Claim) -> list[str]:
        lines = []
        if claim.branch:
            where = f"{claim.owner}'s commits are on {claim.branch}"
            lines.append(f"{where}; a successor branches off there")
        item = task_of(claim, self.project)
        if item is None:  # Its old address may be another task's by now.
            lines.append("its task is no longer in the plan; for the new TASK: continuity next")
        task = quote(item.address) if item else "TASK"
        command = f"continuity claim {task}"
        if claim.files:
            command += f" --files {' '.join(map(quote, claim.files))}"
        if claim.is_correction:
            return [*lines, f"and then a lead runs: {command} --branch NAME"]
        return [*lines, f"and then runs: {command}" if lines else f"a successor runs: {command}"]

    def once_accepted(self, step: Callable[[], list[str]]) -> None:
        self._steps.append(step)

    def follow_up(self) -> list[str]:
        """Does what comes after the write, and returns lines that say so."""
        lines = [line for step in self._steps for line in step()]
        repo, claim, folder = self.repo, self._held, self.request.folder
        if claim is None or not claim.branch:
            return lines
        if folder:
            made = worktrees.make_worktree(
                self.repo, folder, claim.branch, self._start, claim.owner
            )
            return [*lines, made]
        if claim.branch == repo.branch:
            return [*lines, *_left_uncovered(self._edit, claim)]
        return [*lines, f"{claim.owner} works on the branch {claim.branch}"]

    def say(self, *lines: str) -> None:
        self._edit.report += lines

    def name_commit(self, subject: str) -> None:
        self._edit.subject = subject

    def waivable_claims(self) -> list[Claim]:
        return self.written()

    def waive(self, exemption: Exemption) -> str:
        edit = self._edit
        branch = exemption.branch
        home = home_of_claims(edit.repo, self.change.integration_branch)
        waiver = WaiverFile(
            id="",
            rule=exemption.rule,
            path="",
            reason=exemption.reason,
            by=exemption.by,
            agent=exemption.agent,
            claims=tuple(file_of(claim).id for claim in exemption.claims),
            branch=branch,
            was_pushed=bool(branch) and branch in home.branches(),
            base=edit.base if branch else "",
        )
        waiver = with_marks(edit, waiver) if waiver.was_pushed else waiver
        for path in exemption.paths:
            edit.put_waiver(self._with_id(waiver._replace(path=path)))
        until = f"the branch {branch} is gone" if branch else "its claim ends"
        return f"until {until}; it holds after their next git fetch"

    def _with_id(self, new: WaiverFile) -> WaiverFile:
        """Gives a waiver a new id, or the id of the same waiver given before, which it replaces."""
        wanted = (new.rule, new.path, new.agent, new.branch)
        for old in self._edit.branch.waivers:
            if (old.rule, old.path, old.agent, old.branch) == wanted:
                return new._replace(id=old.id)
        return new._replace(id=f"{new.rule}-{secrets.token_hex(4)}")


def _left_uncovered(edit: ClaimsEdit, claim: Claim) -> list[str]:
    """Returns warnings about the branch's earlier commits, which the claim now judges too."""
    head = edit.repo.head
    if head is None or edit.repo.is_ancestor(head, edit.base):
        return []
    try:
        verdict = judge_range(edit.repo, f"{edit.base}..{head}", edit.repo.branch)
    except CannotCheck as error:
        return [f"the commits on this branch so far were not judged: {error.message}"]
    errors = [finding for finding in verdict.findings if finding.is_error]
    outside = sorted({error.path for error in errors if error.rule == "write-outside-claim"})
    lines = []
    if outside:
        paths = " ".join(map(as_argument, outside))
        live = [other for other in edit.branch.live if other.address != claim.address]
        has_several = any(other.branch == claim.branch for other in live)
        task = f" {quote(claim.address)}" if has_several else ""
        command = f"continuity claim{task} --files {paths}"
        lines.append(f"this branch has already changed other files: {command}")
    if others := sorted({error.path for error in errors}.difference(outside)):
        command = f"continuity check --range {edit.base[:10]}..HEAD"
        lines.append(f"CI will refuse what this branch did to {some(others)}; see: {command}")
    return lines


class _StillTicked(Refused):
    """A lead claims a finished task of a list, in the direct flow. Its box is opened first."""

    def __init__(self, edit: ClaimsEdit, item: Item, is_merged: bool) -> None:
        super().__init__(f"{item} is done", how_to_reopen(item))
        self.edit = edit
        self.item = item
        self.is_merged = is_merged  # Whether the integration branch has the tick.


def _commit_reopening(ticked: _StillTicked, has_worktree: bool, push: bool) -> Outcome:
    """Opens the box in a commit, since a claim ends with the first commit that has its tick."""
    edit, item = ticked.edit, ticked.item
    repo, change = edit.repo, edit.change
    integration = change.integration_branch

    def verb(start: Proposal) -> Proposal:
        return tasks.reopen(start, item.address)

    if not ticked.is_merged:
        if item.path in uncommitted_paths(repo):
            raise Refused(f"{item} is done, and {item.path} has uncommitted edits", ticked.help)
        return run_verb(repo, verb, commit=True)
    if change.branch != integration and not has_worktree:
        advice = f"claim it with --worktree, or on {integration}; that reopens it"
        raise Refused(f"{item} is done on {integration}", advice)
    if push:
        return push_to_integration(repo, change, verb)[0]
    if isinstance(home_of_claims(repo, integration), RemoteClaims):
        problem = f"{item} is done, and other clones would take a new claim on it for finished"
        raise Refused(problem, "add --push, which reopens it for them too")
    return commit_on_integration(repo, change, verb)[0]


def remove_unreadable(repo: Repository, path: str) -> Outcome:
    """Takes a damaged file off the claims branch. It stays in that branch's history."""
    verb = partial(_remove_unreadable, path=path.removeprefix(f"{CLAIMS_BRANCH}:"))
    return edit_claims(repo, working_state(repo).integration_branch, verb).outcome()


def _remove_unreadable(edit: ClaimsEdit, path: str) -> None:
    require_lead(edit.change, "remove a file from the claims branch")
    if not edit.branch.is_unreadable(path):
        raise Refused(f"{path} is no unreadable file on {CLAIMS_BRANCH}", "see: continuity claims")
    edit.files[path] = None
    edit.subject = f"Remove the unreadable {path}"
    edit.report.append(f"removed {path}; it is still in commit {edit.branch.tip}")
