"""Chooses and plays the steps of a seed. `scripts/simulate` runs this module."""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import pytest
from conftest import seal

from simulation import accidents, checks, finishing, moves, violations, work
from simulation.team import FLOWS, Team

# Each step with its weight.
_EVERYONES_STEPS = {
    work.edit: 28,
    work.commit: 5,
    work.fetch: 10,
    work.record: 7,
    work.break_code: 2,
    work.verify: 3,
    work.amend: 1,
    moves.catch_up: 4,
    moves.publish: 1,
    accidents.kill_record: 2,
    accidents.kill_driver: 1,
    accidents.stash_meanwhile: 1,
}
_LEADS_STEPS = {
    work.remark: 6,
    work.add_task: 2,
    work.trespass: 1,
    work.cherry_pick: 1,
    work.tidy: 1,
    violations.miscount: 1,
    accidents.kill_commit: 1,
    accidents.save_meanwhile: 3,
}
_WORKERS_STEPS = {
    work.widen: 2,
    work.use_waiver: 1,
    work.finish: 4,
    work.recover: 0.5,
    violations.smuggle: 0.5,
    finishing.finish_on_broken_code: 3,
    accidents.kill_finish: 1,
    accidents.kill_recover: 0.5,
}
_SOLO_STEPS = {finishing.add_test: 4, finishing.lose_test: 10, finishing.stop: 5, work.land: 6}
_CHORES_STEPS = {finishing.finish_chore: 14, finishing.finish_on_broken_code: 7}
_STEPS_WHEN_DONE = {work.land: 4, work.fetch: 2, moves.catch_up: 2, work.squash: 1, work.record: 1}
# A step that this team has not played yet is chosen this much more often, so short runs are varied.
_NOVELTY = 8


class Broken(AssertionError):
    """A check failed, or a command that had to pass did not."""


def choices(team, member):
    """The steps that this member can take now, each with its weight."""
    if not member.branch:
        if member not in team.workers:
            return {work.start: 1}
        steps = {work.claim: 3, accidents.kill_claim: 1}
        if member is not team.near:
            steps[accidents.race_for_task] = 1
        return steps
    if member is team.bot:
        return {work.edit: 6, work.commit: 4, work.fetch: 3, moves.catch_up: 1, work.land: 1}
    if member.is_done:
        if team.has_requests:
            return _STEPS_WHEN_DONE
        return _STEPS_WHEN_DONE | {accidents.kill_merge: 2}
    steps = dict(_EVERYONES_STEPS)
    if work.has_broken_code(member):
        steps[work.mend_code] = 30
    if member.code_commits:
        steps[work.revert] = 3
    if member.branch != "main":
        steps[work.squash] = 1
    if member is team.lead and team.has_lists:
        steps[work.add_to_list] = 1
    if member is team.lead and team.has_requests:
        return steps | _LEADS_STEPS | {work.land: 4, work.sync: 2, accidents.kill_sync: 1}
    if member is team.lead and team.requires_green:
        return steps | _LEADS_STEPS | {violations.break_main: 1}
    if member is team.lead:
        return steps | _LEADS_STEPS
    steps[violations.plant] = 2
    if member is team.person:
        return steps | {work.land: 2}
    if member is team.solo:
        return steps | _SOLO_STEPS | (_CHORES_STEPS if team.has_lists else {})
    if member is team.near:
        steps[work.hand_over] = 1
    return steps | _WORKERS_STEPS


def _choose_step(team, member, played):
    steps = choices(team, member)
    weights = [weight if step in played else weight * _NOVELTY for step, weight in steps.items()]
    (step,) = team.random.choices(list(steps), weights)
    return step


def play(folder, flow, seed, length):
    """Returns the counts of what happened. Raises `Broken`, with the seed and every step."""
    team = Team(folder, flow, seed)
    team.log.clear()
    played = set()
    for number in range(1, length + 1):
        member = team.random.choice([team.lead, team.solo, *team.members])
        step = _choose_step(team, member, played)
        played.add(step)
        team.log.append(f"{number}. {member.name}: {step.__name__}")
        try:
            step(team, member)
            checks.after_step(team)
        except Exception as error:
            again = f"scripts/simulate --flow {flow} --seed {seed} --seeds 1 --steps {number}"
            ending = f"Seed {seed} of the {flow} flow fails at step {number}: {error}"
            raise Broken("\n".join([*team.log, ending, f"To play it again: {again}"])) from error
        team.counts["steps"] += 1
    return team.counts


def _play_sealed(flow, seed, options):
    with (
        tempfile.TemporaryDirectory(prefix="simulation-") as temporary,
        pytest.MonkeyPatch.context() as patch,
    ):
        folder = Path(temporary)
        if options.keep:
            folder = options.keep.resolve() / f"{flow}-{seed}"
        home = folder / "home"
        home.mkdir(parents=True)
        seal(patch, home)
        return play(folder, flow, seed, options.steps)


def main():
    parser = argparse.ArgumentParser(prog="scripts/simulate", description="Plays seeded teams.")
    parser.add_argument("--flow", choices=FLOWS, help="by default, both")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, default=25, help="how many seeds, in each flow")
    parser.add_argument("--steps", type=int, default=100, help="how many steps for each seed")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the repositories")
    options = parser.parse_args()
    flows = [options.flow] if options.flow else FLOWS
    totals = Counter()
    for seed in range(options.seed, options.seed + options.seeds):
        for flow in flows:
            try:
                totals += _play_sealed(flow, seed, options)
            except Broken:
                traceback.print_exc(file=sys.stdout)
                totals["seeds that failed"] += 1
            else:
                print(f"Seed {seed} of the {flow} flow holds. {totals['steps']} steps so far.")
            sys.stdout.flush()
    for event, count in sorted(totals.items()):
        print(f"{count:6} {event}")
    return 1 if totals["seeds that failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
