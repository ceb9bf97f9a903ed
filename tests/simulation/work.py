"""Ordinary steps. Each takes the team and a member, and nothing in them may be refused."""

import re

from simulation import checks, moves
from simulation.member import BOOKKEEPING, texts_in
from simulation.team import BLOCKERS, BROKEN, INDEX, LIST, PHASE, STATE


def start(team, member):
    """A person, the agent with no name or the bot begins a branch."""
    moves.start_branch(team, member)
    member.own_files = ["yarn.lock" if member is team.bot else f"src/{member.name}.txt"]


def free_task(team, member):
    tasks = member.continuity("next", "--format", "json").json["tasks"]
    free = [task for task in tasks if task["tag"] or _is_in_the_list(task)]
    free = [task for task in free if task["title"] not in team.taken]
    if team.has_requests and member is team.lead:
        free = _as_on_main(member, free)
    return team.random.choice(free) if free else None


def _is_in_the_list(task):
    return task["task"].startswith("001-ferry:")


def _as_on_main(lead, tasks):
    """A claim is by main's plan, and the lead's branch may have changed or lacked some of it."""
    board = lead.continuity("status", "--format", "json").json["tasks"]
    on_main = {(row["task"], row["title"]) for row in board}
    return [task for task in tasks if (task["task"], task["title"]) in on_main]


def claim_command(team, worker, task):
    worker.own_files = [f"src/{worker.name}-{team.number()}.txt"]
    command = ["claim", task["task"], "--files", *worker.own_files]
    if worker is team.near:
        name = f"near-{team.number()}"
        worker.branch = f"agent/{name}"
        command += ["--agent", name, "--worktree", str(worker.path)]
        if not _is_in_the_list(task):
            return command
    if team.has_requests:
        return command
    return [*command, "--push"]


def note_claim(team, worker, task):
    worker.task = task["title"]
    worker.texts = worker.texts_on_disk()
    worker.code_commits = []
    team.taken.add(task["title"])
    team.counts["claims in a list"] += _is_in_the_list(task)


def _run_verb(team, member, arguments):
    member.continuity(*arguments)


def claim(team, worker, run=_run_verb):
    claimant = team.lead
    if worker is team.near:
        moves.publish(team, team.lead)
    else:
        claimant = worker
        worker.git("fetch", "-q", "--prune")
        moves.start_branch(team, worker)
    task = free_task(team, claimant)
    if not task:
        worker.branch = None
        return
    run(team, claimant, claim_command(team, worker, task))
    note_claim(team, worker, task)


def widen(team, worker):
    moves.commit_all(team, worker)
    path = f"src/{worker.name}-{team.number()}.txt"
    worker.continuity("claim", "--files", path, "--commit")
    worker.own_files.append(path)


def edit(team, member):
    paths = [*member.own_files, *member.own_files, "CHANGES.md"]
    member.append(team.random.choice(paths), f"{team.new_text(member)}\n")


def commit(team, member):
    edit(team, member)
    has_records = member.ask("status", "--porcelain", "--", *BOOKKEEPING)
    moves.commit_all(team, member)
    if not has_records:
        member.code_commits.append(member.ask("rev-parse", "HEAD").strip())


def trespass(team, lead):
    """A lead may write a claimed file, and its owner then meets a conflict."""
    paths = [worker.own_files[0] for worker in team.workers if worker.task]
    if paths:
        lead.append(team.random.choice(paths), f"{team.new_text(lead)}\n")
        moves.commit_all(team, lead)


def use_waiver(team, worker):
    """The lead lets the worker write one frozen file."""
    lead = team.lead
    if not moves.catch_up(team, lead):
        return
    path = f"requirements-{team.number()}.txt"
    waive = ("waive", "frozen-file-edited", path, "--reason", "Needs a parser", "--commit")
    lead.continuity(*waive, "--agent", claim_of(team, worker)["owner"])
    if team.has_requests or moves.publish(team, lead):
        fetch(team, worker)
        worker.append(path, f"{team.new_text(worker)}\n")
        moves.commit_all(team, worker)


def cherry_pick(team, lead):
    """The lead takes a worker's commit ahead of its branch."""
    workers = [worker for worker in team.workers if worker.task and worker.code_commits]
    if not workers:
        return
    worker = team.random.choice(workers)
    commit = worker.code_commits.pop()  # The worker will not revert what others have.
    moves.commit_all(team, lead)
    if worker.has(commit):
        lead.git("fetch", "-q", worker.path, "HEAD")
        if lead.git("cherry-pick", commit, status=None).status != 0:
            lead.git("reset", "-q", "--hard")


def amend(team, member):
    commit(team, member)
    edit(team, member)
    member.commit("Amended", "--amend")


def has_broken_code(member):
    path = member.own_files[0]
    return (member.path / path).exists() and BROKEN in member.read(path)


def break_code(team, member):
    member.append(member.own_files[0], BROKEN)


def mend_code(team, member):
    if has_broken_code(member):
        member.replace(member.own_files[0], BROKEN, "")


def verify(team, member):
    member.continuity("verify", status=None)
    member.last_asked_about = None


def remark(team, lead):
    """Prose by hand, in a file that the verbs and the stamp write too."""
    text = team.new_text(lead)
    path = team.random.choice((PHASE, INDEX, BLOCKERS, STATE))
    if path == PHASE:
        lines = lead.read(path).split("\n")
        beside = [f"{line} {text}" if line.startswith("**Progress") else line for line in lines]
        lead.write(path, "\n".join(beside))
    else:
        lead.append(path, f"\nA remark, {text}.\n")


def record_command(team, member):
    text = team.new_text(member)
    place = f"1.{team.random.randint(1, 2)}"
    pattern = ["--type", "best-practice", "--context", "Fares", "--source", place]
    commands = (
        ["note", place, text],
        ["blocker", "add", f"Storm {text}", "--slice", place, "--impact", "Late", "--needs", "Sun"],
        ["pattern", "add", f"Habit {team.number()}", "--pattern", text, *pattern],
        ["session", "close", "--next", text],
    )
    return team.random.choice(commands)


def record(team, member):
    member.continuity(*record_command(team, member))


def add_task(team, lead):
    """At the top of a slice, so that the addresses below it move."""
    lines = lead.read(PHASE).split("\n")
    open_slices = [at for at, line in enumerate(lines) if line.startswith(("- [ ] ", "- [/] "))]
    if open_slices:
        number = team.number()
        task = f"  - [ ] `BE` Chore{number} item{number} {team.new_text(lead)}"
        lines.insert(team.random.choice(open_slices) + 1, task)
        lead.write(PHASE, "\n".join(lines))
        moves.commit_all(team, lead)


def add_to_list(team, lead):
    """At the top, and with no id."""
    number = team.number()
    lead.write(LIST, f"- [ ] Errand{number} item{number} {team.new_text(lead)}\n{lead.read(LIST)}")
    moves.commit_all(team, lead)


def finish(team, worker):
    mend_code(team, worker)
    commit(team, worker)
    worker.continuity("done", "--commit")
    worker.is_done = True


def revert(team, member):
    moves.commit_all(team, member)
    commit = member.code_commits.pop()
    if not member.has(commit):
        return
    before = member.texts_on_disk()
    if member.git("revert", "--no-edit", commit, status=None).status != 0:
        member.git("reset", "-q", "--hard")
        return
    team.counts["reverts"] += 1
    team.withdrawn |= texts_in(member.ask("show", "-U0", commit)) & before - member.texts_on_disk()


def squash(team, member):
    """Makes one commit of its branch."""
    moves.commit_all(team, member)
    main = moves.main_for(team, member)
    # Once main is rebased, what this branch took from it would be squashed in as its own work.
    if "- " in member.ask("cherry", main, "HEAD") and not moves.catch_up(team, member):
        return
    member.git("reset", "-q", "--soft", member.ask("merge-base", "HEAD", main).strip())
    if member.is_dirty():
        team.counts["squashes"] += 1
        checks.by_help(team, member, lambda: _commit_squash(team, member))


def _commit_squash(team, member):
    """After `done`, a squash drops the commits in which a worker widened its claim."""
    result = member.git("commit", "-qm", "Squashed", status=None)
    if "error[tick-without-proof]" in result.output and has_broken_code(member):
        # The squash puts a tick into one commit with code that was broken after it.
        mend_code(team, member)
        member.git("add", "-A")
        result = member.git("commit", "-qm", "Squashed", status=None)
    offered = re.findall(r"continuity (claim --files \S+ --commit)", result.output)
    if not offered or not member.is_done or team.has_requests:
        return result
    for command in offered:
        member.continuity(*command.split())
        team.counts["printed commands followed"] += 1
    return member.git("commit", "-qm", "Squashed", status=None)


def fetch(team, member):
    member.git("fetch", "-q", "--prune")


def sync(team, lead):
    moves.catch_up(team, lead)
    lead.continuity("sync", "--commit")


def land(team, member):
    """The member's branch is merged, by the forge or by the lead."""
    if not member.is_done and team.random.random() < 0.8:
        mend_code(team, member)
    if not moves.publish(team, member):
        return
    if team.has_requests:
        style = team.random.choice(("merge", "squash", "rebase"))
        is_merged = moves.forge_merges(team, member.branch, style)
    else:
        style = team.random.choice(("continuity", "--no-ff", "--ff", "--squash"))
        is_merged = moves.catch_up(team, team.lead) and moves.merge(
            team, team.lead, f"origin/{member.branch}", style
        )
    if not is_merged:
        moves.catch_up(team, member)
        return
    if "squash" in style:
        team.counts["squashes"] += 1
    note_merged(team, member)


def note_merged(team, member):
    team.counts["branches merged"] += 1
    if member.task:
        _require_claim_ended(team, member)
    moves.leave_branch(team, member)


def _require_claim_ended(team, worker):
    fetch(team, team.lead)
    assert not claim_of(team, worker), f"the claim of {worker.name} outlived its merge"


def claim_of(team, worker):
    claims = team.lead.continuity("claims", "--format", "json").json["claims"]
    for held in claims:
        if worker.task in held["title"]:
            return held
    return None


def recover(team, worker, run=_run_verb):
    """The worker dies in the middle of an edit. If that is in the lead's clone, it is saved."""
    lead = team.lead
    edit(team, worker)
    if not moves.catch_up(team, lead):
        return
    run(team, lead, ["recover", claim_of(team, worker)["task"], "--commit"])
    if worker is team.near:
        saved = set()
        listing = lead.continuity("checkpoint", "list", "--format", "json").json
        for checkpoint in listing["checkpoints"]:
            saved |= lead.texts_at(checkpoint["commit"])
        checks.require_texts(team, worker.texts, saved, "the checkpoints")
    else:
        checks.no_text_is_gone(team, worker)
        worker.git("stash", "-q", "--include-untracked")
    if not team.has_requests:
        moves.publish(team, lead)
    moves.leave_branch(team, worker)


def hand_over(team, worker):
    """The worker in the lead's clone dies in the middle of an edit, and a successor goes on."""
    lead = team.lead
    edit(team, worker)
    if not moves.catch_up(team, lead):
        return
    name = f"near-{team.number()}"
    old_path, worker.path = worker.path, team.folder / name
    task = claim_of(team, worker)["task"]
    lead.continuity("recover", task, "--to", name, "--worktree", str(worker.path))
    lead.git("worktree", "remove", "--force", old_path)
    worker.branch = f"agent/{name}"
    team.counts["hand-overs"] += 1


def tidy(team, lead):
    """Whatever a branch that it removes has held, the integration branch holds."""
    branches = ("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin/main")
    before = lead.texts_at(*lead.ask(*branches).split())
    lead.continuity("tidy")
    after = lead.texts_at(*lead.ask(*branches).split())
    checks.require_texts(team, before, after, "the lead's branches")
