"""Writes claims into the plan's own files. What it writes is judged again, as a commit."""

from collections.abc import Callable, Sequence

from continuity_hooks.actions.claim import worktrees
from continuity_hooks.actions.claim.targets import address_there
from continuity_hooks.actions.claim.writer import ClaimVerb, Exemption, Holder, Request
from continuity_hooks.actions.integration_branch import commit_on_integration, push_to_integration
from continuity_hooks.actions.proposal import Proposal, checked
from continuity_hooks.actions.tasks import with_task_open
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import count, quote
from continuity_hooks.claims import waivers
from continuity_hooks.claims.live import grants_of, held_claims, integration_claims, without
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.context.other_worktrees import all_live_claims, owners_branch
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import UNIDENTIFIED, WORKER, Change
from continuity_hooks.core.claim_files import RECOVERED
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import ANY_BRANCH, DOING, DONE, OPEN, Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress import claim_writer, store
from continuity_hooks.protocols.progress.addresses import claim_on, find_item
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.waiver_file import render_waivers
from continuity_hooks.status.claim_status import subtasks_of, ticked_in
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import attempted_claims, claims_in


def run(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    """Runs a verb on the working files, or in a commit on the integration branch."""
    if request.branch.endswith(ANY_BRANCH):
        problem = "a claim in the plan's files needs the whole name of its branch"
        raise Refused(problem, "leave out --branch, and the claim goes by its owner's name")
    if request.is_for_integration:
        with repo.progress_lock():
            return _run_on_integration(repo, request, verb)
    return run_verb(repo, lambda start: FileWriter(repo, start, request).run(verb), request.commit)


def _run_on_integration(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    here = working_change(repo)
    attempts: list[FileWriter] = []

    def attempt(start: Proposal) -> Proposal:
        attempts.append(FileWriter(repo, start, _readdressed(request, here, start.change)))
        return attempts[-1].run(verb)

    write = push_to_integration if request.push else commit_on_integration
    outcome, tip = write(repo, here, attempt)
    claim = attempts[-1].held
    if not (request.folder and claim):
        return outcome
    made = worktrees.make_worktree(repo, request.folder, claim.branch, tip, claim.owner)
    return outcome.noting(made)


def _readdressed(request: Request, here: Change, there: Change) -> Request:
    """Returns the request with the address that its task has on the integration branch.

    A claim that its holder names goes by the address that `claims` shows for it.
    """
    holder = request.agent or here.actor.name
    for claim in claims_in(there.before):
        if claim.address == request.address and claim.is_held_by(holder):
            return request
    if not request.address:
        return request
    address = address_there(request.address, here.before, there.before, there.integration_branch)
    return request._replace(address=address)


class FileWriter:
    """The `ClaimWriter` of the progress tree. It gathers its edits in a proposal."""

    allows_second_pass = True

    def __init__(self, repo: Repository, start: Proposal, request: Request) -> None:
        self.repo = repo
        self.change = start.change
        self.config = start.change.config
        self.project = start.change.before
        self.request = request
        self.proposal = start
        self.held: Claim | None = None  # The claim that was added or updated.
        self._live: list[Claim] | None = None
        self._steps: list[Callable[[], list[str]]] = []

    def run(self, verb: ClaimVerb) -> Proposal:
        """Returns what the verb proposes.

        Its steps run before the write: once a claim has left the plan, nothing says whose it was.
        """
        verb(self)
        if self._steps:
            checked(self.proposal)
        for step in self._steps:
            self.say(*step())
        return self.proposal

    def find(self, address: str) -> Item:
        try:
            return self.project.load(Outline).find(address)
        except CannotCheck as error:
            if not self.request.is_for_integration:
                raise
            where = f"on {self.change.integration_branch}, where such a claim is made"
            raise CannotCheck(f"{error.message} {where}", error.help) from None

    def written(self) -> list[Claim]:
        return attempted_claims(self.project)

    def live(self) -> list[Claim]:
        if self._live is None:
            self._live = self._read_live()
        return self._live

    def _read_live(self) -> list[Claim]:
        """Returns the claims that bind the proposal, and the others in this clone."""
        if not self.request.is_for_integration:
            return all_live_claims(self.repo, self.change)
        integrated = held_claims(self.change)
        granted = grants_of(integrated)
        in_clone = all_live_claims(self.repo, working_change(self.repo))
        pending = [claim for claim in in_clone if not claim.grants.issubset(granted)]
        return [*integrated, *(claim for claim in pending if not self._is_half_made(claim))]

    def _is_half_made(self, claim: Claim) -> bool:
        """Tells whether this very claim was left uncommitted on the integration branch."""
        if (claim.ref or self.repo.branch) != self.change.integration_branch:
            return False
        item = self.find(self.request.address)
        return claim.address == item.address and claim.is_held_by(self._owner_of(item))

    def recently_ended(self) -> list[Claim]:
        return []  # The transaction itself finishes a run that was killed.

    def is_done_upstream(self, item: Item) -> bool:
        return False  # A claim in the plan ends only when it is taken out.

    def holder_of_new(self, item: Item) -> Holder:
        request, actor = self.request, self.change.actor
        owner = self._owner_of(item)
        if request.branch:
            return Holder(owner, request.branch)
        if request.folder:
            return Holder(owner, worktrees.unused_branch(self.repo, owner, item.address))
        is_for_oneself = actor.role == WORKER and owner.casefold() == actor.name.casefold()
        is_made_elsewhere = self.repo.branch != self.change.branch
        return Holder(owner, self.repo.branch if is_for_oneself and is_made_elsewhere else "")

    def _owner_of(self, item: Item) -> str:
        actor = self.change.actor
        if self.request.agent:
            return self.request.agent
        if actor.role == WORKER:
            return actor.name
        written = claim_on(item, self.project)
        named_in_file = written.owner if written and not written.flaw else item.task.tag
        if owner := named_in_file or actor.name:
            return owner
        raise CannotCheck(f"{item} has no tag to stand for its owner", "add: --agent NAME")

    def is_callers(self, claim: Claim) -> bool:
        actor = self.change.actor
        return actor.role == UNIDENTIFIED or claim.is_held_by(actor.name)

    def may_move(self, claim: Claim) -> bool:
        return False  # That takes `recover --to`, which brings the work along.

    def add(self, claim: Claim, item: Item, is_sent_back: bool) -> None:
        if is_sent_back:
            self.proposal = with_task_open(self.proposal, item).rolled_up()
        self._write_anew(claim, item, "" if claim.owner == item.task.tag else claim.owner)
        self._read_back(claim, item)

    def update(self, old: Claim, new: Claim) -> None:
        item = self._item_of(old)
        self._require_named_to_widen(old, new)
        if new.owner == old.owner:
            edits = claim_writer.widen_claim(self._after, item, old, new.files, new.branch)
            self.proposal = self.proposal.with_edits(edits)
            self._drop(old, item, [path for path in old.files if path not in new.files])
        else:
            self._write_anew(new, item, new.owner)
            self._pass_waivers_on(old, new.owner)
        self._read_back(new, item)

    @property
    def _after(self) -> Project:
        return self.proposal.change.after

    def _item_of(self, claim: Claim) -> Item:
        """Returns the item of a claim that is written here, even if its flag is on a slice."""
        return task_of(claim, self.project) or find_item(self.project, claim.address)

    def _write_anew(self, claim: Claim, item: Item, owner: str) -> None:
        edits = claim_writer.claim_task(self._after, item, claim.files, owner, claim.branch)
        self.proposal = self.proposal.with_edits(edits)

    def _require_named_to_widen(self, old: Claim, new: Claim) -> None:
        """Refuses someone with no name. The rules refuse a worker, when the proposal is judged."""
        is_wider = not set(new.files).issubset(old.files) or new.branch != old.branch
        if is_wider and self.change.actor.role == UNIDENTIFIED:
            problem = f"{holding(old)}, and only a lead may widen a claim"
            raise Refused(problem, or_say_you_lead("ask the lead", self.change))

    def _drop(self, claim: Claim, item: Item, paths: Sequence[str]) -> None:
        for path in paths:
            while edits := claim_writer.drop_path(self._editor(item), item.task.line, path):
                self.proposal = self.proposal.with_edits(edits)
        if self._is_live_on_integration(claim._replace(files=tuple(paths))):
            branch = self.change.integration_branch
            self.say(f"what is dropped holds on {branch} until this is merged there")

    def _editor(self, item: Item) -> Editor:
        return Editor(item.path, self._after.tree.read(item.path) or b"")

    def _pass_waivers_on(self, claim: Claim, successor: str) -> None:
        """Copies a claim's waivers for the successor, who has the commits made under them."""
        project = self.project
        passed_on = [old._replace(agent=successor) for old in waivers.of_claim(claim, project)]
        if passed_on:
            entries = list(dict.fromkeys([*waivers.recorded(project), *passed_on]))
            path = store.waivers_path(project.layout)
            self.proposal = self.proposal.with_files({path: render_waivers(entries)})

    def _read_back(self, wanted: Claim, item: Item) -> None:
        """Checks that the claim which was just written says what was asked for."""
        claim = claim_on(item, self._after)
        is_same = claim and claim.grants == wanted.grants and claim.branch == wanted.branch
        if not is_same:
            problem = "a path or name here cannot be written into a claim and read back as it is"
            raise CannotCheck(problem)
        self.proposal = self.proposal.touching(item.path)
        self.held = claim

    def end(self, claim: Claim, how: str) -> None:
        branch = self.change.integration_branch
        if self._is_live_on_integration(claim):
            if how == RECOVERED:
                problem = f"this claim is live on {branch}, so only there can it end"
                raise Refused(problem, "run it there")
            self.say(f"it holds on {branch} until this is merged there")
        item = self._item_of(claim)
        if how == RECOVERED:
            self._keep_finished_subtasks(claim, item)
        mark = OPEN if item.task.mark == DOING else item.task.mark
        self.proposal = self.proposal.with_edits(claim_writer.end_claim(self._after, item, mark))

    def _is_live_on_integration(self, claim: Claim) -> bool:
        return any(other.grants & claim.grants for other in integration_claims(self.change))

    def _keep_finished_subtasks(self, claim: Claim, item: Item) -> None:
        done = _done_subtasks(self.repo, claim, self.project, self._owners_tip(claim))
        unticked = [subtask for subtask in done if subtask.task.mark != DONE]
        self.proposal = self.proposal.with_edits(claim_writer.tick(self.project, unticked))
        total = count(len(subtasks_of(claim, self.project)), "subtask")
        self.say(f"{item} is open again, with {len(done)} of {total} done")

    def _owners_tip(self, claim: Claim) -> refs.Tip | None:
        """Returns the tip of the owner's branch, if it has one other than this."""
        branch = owners_branch(self.repo, claim, list_worktrees(self.repo))
        if not branch or branch == self.change.branch:
            return None
        return refs.branch_tip(self.repo, branch)

    def advice_for_successor(self, claim: Claim) -> list[str]:
        if tip := self._owners_tip(claim):
            return [f"to take what {claim.owner} committed: continuity merge {quote(tip.ref)}"]
        if claim.branch:
            return []
        return [f"no branch of {claim.owner} is known, so only the ticks in these files count"]

    def once_accepted(self, step: Callable[[], list[str]]) -> None:
        self._steps.append(step)

    def say(self, *lines: str) -> None:
        self.proposal = self.proposal.saying(*lines)

    def name_commit(self, subject: str) -> None:
        self.proposal = self.proposal.with_subject(subject)

    def waivable_claims(self) -> list[Claim]:
        here = claims_in(self.change.before)
        return [*here, *without(all_live_claims(self.repo, self.change), grants_of(here))]

    def waive(self, exemption: Exemption) -> str:
        if exemption.branch:
            advice = "name the agent: --agent NAME"
            raise CannotCheck("--branch is for the pull-request flow", advice)
        project = self.change.before
        path = store.waivers_path(project.layout)
        recorded = store.waivers(project)
        if recorded.problem:
            raise Refused(f"{path}: {recorded.problem}", "repair it by hand")
        new = [self._waiver(exemption, pattern) for pattern in exemption.paths]
        replaced = {(waiver.rule, waiver.agent, waiver.path) for waiver in new}
        kept = [old for old in recorded.entries if (old.rule, old.agent, old.path) not in replaced]
        self.proposal = self.proposal.with_files({path: render_waivers([*kept, *new])})
        return f"from when this is committed until {', '.join(new[0].tasks)} ends"

    def _waiver(self, exemption: Exemption, path: str) -> Waiver:
        claims = exemption.claims
        here = claims_in(self.change.before)
        return Waiver(
            rule=exemption.rule,
            path=path,
            agent=exemption.agent,
            reason=exemption.reason,
            by=exemption.by,
            tasks=tuple(claim.address for claim in claims),
            titles=tuple(claim.task.title for claim in claims),
            files=tuple(pattern for claim in claims for pattern in claim.files),
            unmerged=tuple(claim.task.title for claim in claims if claim not in here),
        )


def _done_subtasks(
    repo: Repository, claim: Claim, project: Project, tip: refs.Tip | None
) -> list[Item]:
    """Returns the subtasks that are ticked here, or at the tip of the owner's branch."""
    ticked_there = set()
    if tip:
        ticked_there = ticked_in(claim, open_project(repo.tree(tip.commit), project.layout))
    ticked = []
    still_open = []
    for key, subtask in subtasks_of(claim, project).items():
        if key in ticked_there or subtask.task.mark == DONE:
            ticked.append(subtask)
        else:
            still_open.append(subtask)
    done = []
    for subtask in ticked:
        # A tick above a subtask that was added here since would be untrue.
        has_open_part = any(subtask.is_above(other) for other in still_open)
        if subtask.task.mark == DONE or not has_open_part:
            done.append(subtask)
    return done
