"""Steps about tests and ticks. Most are those of the agent with no name, which claims nothing."""

from simulation import moves, work
from simulation.team import BROKEN, CHORES
from simulation.violations import require_caught


def add_test(team, agent):
    agent.write(f"tests/case{team.number()}.txt", "true\n")
    moves.commit_all(team, agent)


def lose_test(team, agent):
    """A test is removed. The commit is refused until the test is back or a reason is given."""
    add_test(team, agent)
    path = team.random.choice(agent.ask("ls-files", "tests").split())
    agent.git("rm", "-q", path)
    require_caught("tests-lost", "the hook", agent.commit("Planted", status=None))
    team.counts["lost tests caught"] += 1
    way = team.random.choice(("restore", "waive", "bypass"))
    if way == "waive":
        agent.continuity("waive", "tests-lost", "**", "--reason", "Withdrawn")
        agent.commit("Withdraw a test")
        team.counts["lost tests waived"] += 1
        return
    chore = _open_chore(team, agent) if way == "bypass" else None
    if way == "bypass" and (chore or not team.has_requests):  # A request's commit runs nothing.
        agent.commit("Planted", "--no-verify")
        work.edit(team, agent)
        require_caught("tests-lost", "the next run", _first_run(agent, chore))
        agent.git("checkout", "HEAD^", "--", path)
    else:
        agent.git("checkout", "HEAD", "--", path)
    moves.commit_all(team, agent)


def _first_run(agent, chore):
    if chore:
        return agent.continuity("done", chore["task"], status=None)
    return agent.commit("Innocent", status=None)


def _open_chore(team, agent):
    rows = agent.continuity("status", "--all", "--format", "json").json["tasks"]
    chores = [row for row in rows if row["task"].startswith("TODO:")]
    return next((row for row in chores if row["title"] not in team.taken), None)


def _tick_by_hand(agent, chore):
    name = chore["task"].removeprefix("TODO:")
    agent.replace(CHORES, f"[ ] {name} ", f"[x] {name} ")


def finish_chore(team, agent):
    """Others' failures must not stop it."""
    chore = _open_chore(team, agent)
    if not chore:
        return
    team.taken.add(chore["title"])
    work.mend_code(team, agent)
    work.commit(team, agent)
    if team.has_requests or team.random.random() < 0.5:
        agent.continuity("done", chore["task"], "--commit")
    else:
        _tick_by_hand(agent, chore)
        agent.commit("Finish a chore")
    team.counts["tasks finished with no claim"] += 1


def finish_on_broken_code(team, agent):
    """The agent breaks a test that passed, and `done` must refuse."""
    chore = None if agent.task else _open_chore(team, agent)
    work.mend_code(team, agent)
    moves.commit_all(team, agent)
    if not (agent.task or chore) or _was_ever_broken(agent):
        return
    work.break_code(team, agent)
    if team.random.random() < 0.5 and not team.requires_green:
        agent.commit("Break it")
    refusal = agent.continuity("done", *([chore["task"]] if chore else []), status=None)
    require_caught("tick-without-proof", "done", refusal)
    team.counts["false ticks caught"] += 1


def _was_ever_broken(agent):
    """A failure that a branch was forked with is old, so this looks at all that has landed."""
    files = f"src/{agent.name}[-.]*"
    mains = ("--glob=refs/*/mai[n]", "HEAD")
    return bool(agent.ask("log", "--format=%h", "-m", f"-S{BROKEN.strip()}", *mains, "--", files))


def stop(team, agent):
    """An agent that stops on untested code is sent back, and only once."""
    agent.append(agent.own_files[0], f"{team.new_text(agent)}\n")
    replies = [agent.event("Stop", session_id="one").stdout for _ in range(2)]
    assert "continuity verify" in replies[0], f"false pass: the stop hook said {replies[0]!r}"
    assert '"block"' not in replies[1], f"cried wolf: {replies[1]}"
    team.counts["stops sent back"] += 1
