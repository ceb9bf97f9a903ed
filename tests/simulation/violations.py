"""Steps that break a rule on purpose. The hook, the push and CI must each name that rule."""

import time

from simulation import checks, moves
from simulation.team import BROKEN, INDEX


def plant(team, member):
    if not moves.publish(team, member):
        return
    if not team.has_requests and not moves.publish(team, team.lead):
        return
    member.git("fetch", "-q", "--prune")
    offences = _offences(team, member)
    if not offences:
        return
    rule, path = team.random.choice(offences)
    start = member.ask("rev-parse", "HEAD").strip()
    member.append(path, "planted\n")
    require_caught(rule, "the hook", member.commit("Planted", status=None))
    member.commit("Planted", "--no-verify", env=_a_moment_later())
    disguise = team.random.choice((None, _bury, _take_back))
    if disguise:
        disguise(member)
    require_caught(rule, "the push and CI", checks.push_and_ci_agree(team, member))
    team.counts["violations caught"] += 1
    member.git("reset", "-q", "--hard", start)


def smuggle(team, worker):
    """The worker cherry-picks a lead's commit of a frozen file, for which git runs no check."""
    lead = team.lead
    if not moves.publish(team, worker):
        return
    moves.commit_all(team, lead)
    lead.write(f"requirements-{team.number()}.txt", "parser\n")
    moves.commit_all(team, lead)
    start = worker.ask("rev-parse", "HEAD").strip()
    worker.git("fetch", "-q", lead.path, "HEAD")
    if worker.git("cherry-pick", "FETCH_HEAD", status=None).status == 0:
        refusal = checks.push_and_ci_agree(team, worker)
        require_caught("frozen-file-edited", "the push and CI", refusal)
        team.counts["violations caught"] += 1
    worker.git("reset", "-q", "--hard", start)


def _offences(team, member):
    """Each as the rule and the path to write."""
    holders = [other for other in team.workers if other.task and other is not member]
    offences = [("write-to-foreign-claim", holder.own_files[0]) for holder in holders]
    if member.task:
        offences.append(("write-outside-claim", "src/lead.txt"))
        offences.append(("frozen-file-edited", "package.json"))
    return offences


def _a_moment_later():
    """Git's dates are in seconds, and a claim from the same second may have come after."""
    date = f"{int(time.time()) + 2} +0000"
    return {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}


def _bury(member):
    member.append("CHANGES.md", "innocent\n")
    member.commit("Innocent", "--no-verify")


def _take_back(member):
    """The two commits cancel out in the branch's diff."""
    member.git("revert", "--no-edit", "HEAD")


def miscount(team, lead):
    """The lead gets a wrong count past the hook, and must then mend it by the help alone."""
    if not moves.publish(team, lead):
        return
    rule = "index-total-drift"
    lead.replace(INDEX, "**Overall**: ", "**Overall**: 9")
    require_caught(rule, "the hook", lead.commit("Planted", status=None))
    lead.commit("Planted", "--no-verify")
    refusal = checks.push_and_ci_agree(team, lead)
    require_caught(rule, "the push and CI", refusal)
    team.counts["violations caught"] += 1
    checks.follow_help(team, lead, refusal)
    moves.publish(team, lead)


def break_main(team, lead):
    """With `require_green`, failing code gets no further than the lead's own clone."""
    if not moves.publish(team, lead):
        return
    rule = "baseline-not-green"
    lead.append(lead.own_files[0], BROKEN)
    require_caught(rule, "the hook", lead.commit("Planted", status=None))
    lead.commit("Planted", "--no-verify")
    require_caught(rule, "the push and CI", checks.push_and_ci_agree(team, lead))
    team.counts["violations caught"] += 1


def require_caught(rule, gate, result):
    is_caught = result.status != 0 and rule in checks.errors_in(result)
    assert is_caught, f"false pass: {gate} did not refuse {rule}\n{result.output}"
