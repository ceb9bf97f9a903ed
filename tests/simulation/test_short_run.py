"""A short run of each flow. `scripts/simulate` plays long ones."""

import pytest

from simulation import play, work

STEPS = 38
EVENTS = (
    *("violations caught", "processes killed", "branches merged"),
    *("lost tests caught", "false ticks caught", "tasks finished with no claim"),
)


@pytest.mark.slow
@pytest.mark.parametrize(("flow", "seed"), [("direct", 4), ("pull-request", 4)])
def test_the_checks_hold_after_every_step(tmp_path, flow, seed):
    counts = play.play(tmp_path, flow, seed, STEPS)
    assert counts["steps"] == STEPS
    for event in EVENTS:
        assert counts[event], f"this seed has no {event}; choose another"


@pytest.mark.slow
def test_a_failure_gives_its_seed_and_steps(tmp_path, monkeypatch):
    def overwrite(team, _member):
        work.edit(team, team.lead)
        team.lead.git("reset", "-q", "--hard")

    monkeypatch.setattr(play, "choices", lambda *_: {overwrite: 1})
    with pytest.raises(play.Broken) as failure:
        play.play(tmp_path, "direct", 7, STEPS)
    assert "lead$ git reset -q --hard" in str(failure.value)
    assert "Seed 7 of the direct flow fails at step 1: lost work" in str(failure.value)
