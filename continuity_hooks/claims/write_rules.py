"""Rules on which files the committer may write."""

from collections.abc import Iterator

from continuity_hooks.base.patterns import covers
from continuity_hooks.base.wording import as_argument, quote, some
from continuity_hooks.claims.live import held_claims, is_own
from continuity_hooks.claims.permissions import (
    IS_FOREIGN,
    IS_FROZEN,
    IS_MANIFEST,
    IS_OUTSIDE,
    IS_TEST_SCRIPT,
    Denial,
    denials,
)
from continuity_hooks.core.change import CLAIMS, FROZEN, LEAD, UNIDENTIFIED, Change, Rule
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Skipped
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.sources import claim_stores, claims_in

_NOBODY = "nobody is named as the committer"
_MOST_CLAIMS_SHOWN = 2
NO_FILES = "no file yet"


def frozen_file_edited(change: Change) -> Iterator[Finding]:
    """A frozen file is changed by someone who may not change it.

    Some files affect everyone's work: manifests, lock files, shared configs and contracts. Others
    can switch the checks off, and belong to the lead. All of these are frozen. `[frozen]` in the
    config changes the list.

    A lead may always change them, and a worker may not. A person with no name may change them while
    no claim is live. An agent with no name may then change only manifests, lock files and tool
    configs, with a warning, and only in the direct flow. Adding, deleting or renaming a file counts
    as a change, and so does changing its mode.

    The rule also keeps workers and agents with no name from `verification_command`, the command
    that runs the tests, and from a script that it names.
    """
    for denial in _of_kind(change, IS_FROZEN):
        if denial.claims:
            reason = f"it is frozen while a claim is live, and {who_commits(change)}"
            reason += f". {_holdings(denial)}"
        else:
            reason = f"it is frozen for all but a lead, and {who_commits(change)}"
        yield _finding(change, denial, reason, how_to_unfreeze(change, denial.path))
    for denial in _of_kind(change, IS_TEST_SCRIPT):
        reason = f"the test command runs it, so it is frozen for agents, and {who_commits(change)}"
        yield _finding(change, denial, reason, how_to_unfreeze(change, denial.path))
    for denial in _of_kind(change, IS_MANIFEST):
        reason = "an agent changes a file that the whole project depends on"
        advice = "nothing to undo; tell the person you work for what changed, and why"
        yield Finding(denial.path, None, reason, advice, ("write", denial.path)).as_warning()


def write_outside_claim(change: Change) -> Iterator[Finding]:
    """A commit changes a file that the committer has not claimed.

    Parallel agents keep out of each other's way by listing their files in a claim. So while any
    claim is live, a worker may change only the files that it has claimed. Someone with no name may
    change only files that somebody has claimed. For an agent with no name, that holds only while a
    claim that names no branch is live. A worker whose claim was revoked may change nothing.

    The protocols' own files, such as the progress files, never need a claim. Nor do the paths in
    `claims.shared`. If `claims.self_service` is set, a worker may widen its own claim.
    """
    actor = change.actor
    for denial in _of_kind(change, IS_OUTSIDE):
        if actor.role == UNIDENTIFIED:
            reason = f"no live claim covers it, and {who_commits(change)}. {_holdings(denial)}"
            yield _finding(change, denial, reason, "ask the lead to add it to a claim")
        elif denial.claims and is_own(denial.claims[0], change):
            yield _beyond_own_claim(change, denial)
        elif actor.revoked:
            reason = f"the claim of {actor.name} is no longer live on {change.integration_branch}"
            yield _finding(change, denial, reason, "ask the lead for a new claim")
        else:
            reason = f"{actor.name} holds no claim, while others do. {_holdings(denial)}"
            yield _finding(change, denial, reason, "claim a free task that lists this file")


def write_to_foreign_claim(change: Change) -> Iterator[Finding]:
    """A commit changes a file that another agent has claimed.

    When two agents work in one file, they conflict or one loses its work. A lead who does this only
    gets a warning. So does a person, if the claim took the file from the text of its task, which
    names another file first: the task may only mention it.
    """
    for denial in _of_kind(change, IS_FOREIGN):
        owner = denial.claims[0].owner
        reason = f"{_holdings(denial)}; {who_commits(change)}"
        finding = _finding(change, denial, reason, f"leave it to {owner}")
        if not change.actor.name and denial.claims[0].is_meant_for(change.branch):
            command = f"continuity claim {quote(denial.claims[0].address)}"
            advice = f"if you were given that task, take it up: {command}"
            finding = finding._replace(help=advice, more_help=())
        is_guessed = all(_is_only_guessed(denial.path, claim) for claim in denial.claims)
        if change.actor.role == LEAD or (change.actor.is_person and is_guessed):
            advice = f"tell {owner}, who may be editing it too"
            finding = finding.as_warning()._replace(help=advice, more_help=())
        yield finding


RULES = (
    Rule(FROZEN, of_change=(frozen_file_edited,)),
    Rule(CLAIMS, of_change=(write_outside_claim,)),
    Rule(CLAIMS, of_change=(write_to_foreign_claim,)),
)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Yields a `Skipped` for each rule on claims that lacks what it needs to judge a change."""
    for store in claim_stores(change.before.layout):
        for path in store.unreadable_files(change.before):
            reason = f"claims in {path} may be missed: it is unreadable"
            yield Skipped("write-to-foreign-claim", reason)
    if branch_claims := change.standing.branch.claims:
        for problem in branch_claims.problems:
            yield Skipped("write-to-foreign-claim", f"a claim may be missed: {problem}")
    if _edits_claims_unnamed(change):
        for rule in ("claim-widened", "foreign-task-edited"):
            yield Skipped(rule, _NOBODY)
        if any(store.has_tasks(change.before) for store in claim_stores(change.before.layout)):
            yield Skipped("slice-closed-by-worker", _NOBODY)
    if claims_in(change.before) or (branch_claims and branch_claims.live):
        reason = "it depends on the clock, so only `check --all` judges it"
        yield Skipped("stale-claim", reason, is_routine=True)


def holding(claim: Claim, most: int = 5) -> str:
    """Returns a sentence that says who holds a claim, where, and on which files."""
    files = some(claim.files, most) if claim.files else NO_FILES
    return f"{claim.owner} holds task {claim.address} ({claim.place}): {files}"


def how_to_unfreeze(change: Change, path: str) -> str:
    """Returns what an agent can ask for, when it needs to change a frozen file."""
    is_waivable_here = not change.config.has_pull_requests and not change.diff.is_committed
    if not change.actor.is_nameless_agent or not is_waivable_here:
        return "ask the lead to make this change"
    command = f"continuity waive frozen-file-edited {as_argument(path)} --reason 'TEXT'"
    return f"ask the person you work for to allow it, in a terminal of their own: {command}"


def name_of_a_lead(config: Config) -> str:
    """Returns a lead's name that can be typed after `whoami --set`, or "NAME"."""
    names = [name for name in config.leads if "@" not in name]
    return names[0] if names else "NAME"


def or_say_you_lead(advice: str, change: Change) -> str:
    """Returns the advice, adding how to identify as a lead if a person has no name.

    It is for a refusal of what only a lead may do: that person may well be the lead.
    """
    if change.actor.name or change.actor.is_agent:
        return advice
    return f"{advice}\nif you lead: continuity whoami --set {quote(name_of_a_lead(change.config))}"


def _is_only_guessed(path: str, claim: Claim) -> bool:
    return all(pattern in claim.guessed for pattern in claim.files if covers(pattern, path))


def _edits_claims_unnamed(change: Change) -> bool:
    if change.actor.role != UNIDENTIFIED or change.standing.exempt or change.is_by_a_guest:
        return False
    return any(claim.path in change.paths for claim in held_claims(change))


def _beyond_own_claim(change: Change, denial: Denial) -> Finding:
    command = _how_to_widen(change, denial)
    advice = command or "ask the lead to widen the claim"
    finding = _finding(change, denial, _holdings(denial), advice)
    return finding._replace(suggests_a_claim=bool(command))


def _how_to_widen(change: Change, denial: Denial) -> str:
    """Returns advice with a `claim` command. Empty if no one command would do."""
    path = as_argument(denial.path)
    claim = denial.claims[0]
    if change.config.self_service:
        has_several = any(other.address != claim.address for other in denial.claims)
        task = f" {quote(claim.address)}" if has_several else ""
        commit = " --commit" if claim.needs_a_commit else ""
        return f"add it to your claim: continuity claim{task} --files {path}{commit}"
    if claim.needs_a_commit:
        return ""
    return f"a lead widens the claim: continuity claim {quote(claim.address)} --files {path}"


def _of_kind(change: Change, kind: str) -> list[Denial]:
    return [denial for denial in denials(change) if denial.kind == kind]


def _holdings(denial: Denial) -> str:
    parts = [holding(claim) for claim in denial.claims[:_MOST_CLAIMS_SHOWN]]
    if len(denial.claims) > _MOST_CLAIMS_SHOWN:
        parts.append(f"and {len(denial.claims) - _MOST_CLAIMS_SHOWN} more")
    return "; ".join(parts)


def who_commits(change: Change) -> str:
    if change.actor.is_nameless_agent:
        return "the committer is an agent with no name"
    if not change.actor.name:
        return _NOBODY
    return f"the committer is {change.actor.name}, by {change.actor.source}"


def _may_be_a_lead(change: Change, denial: Denial) -> bool:
    if change.actor.is_agent:
        return False
    if change.is_by_a_guest:
        return denial.kind == IS_FROZEN
    return change.actor.role == UNIDENTIFIED


def _finding(change: Change, denial: Denial, message: str, alternative: str) -> Finding:
    if _may_be_a_lead(change, denial):
        lead = name_of_a_lead(change.config)
        alternative = f"if you lead this project, say so: continuity whoami --set {lead}"
    advice, ways = change.undo(denial.path), (f"or {alternative}",)
    # The three rules share their facts: a path that any of them denies is one fault.
    return Finding(denial.path, None, message, advice, ("write", denial.path), more_help=ways)
