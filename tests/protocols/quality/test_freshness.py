"""A quality score is tied to the content that was measured."""

import json
import shutil

import pytest

from continuity_hooks.protocols.quality import model, tool_reports

from support import CONFIG, FIXTURES, QUALITY, Repo

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


def report(repo, score, **more):
    repo.write("report.json", json.dumps({"quality_score": score, **more}))


@pytest.fixture(scope="module")
def measured_template(sealed_session, tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("measured") / "repo")
    repo.write("TODO.md", "- [ ] T1 Bake rye\n- [ ] T2 Bake spelt\n")
    repo.continuity("init", "--verify", "true", "--with", "quality")
    repo.replace(CONFIG, "[quality.commands]", '[quality.commands]\nown = "cat report.json"')
    report(repo, 90, coverage=81.5)
    repo.commit("Adopt", agent="lead")
    repo.continuity("quality", "measure", "--commit", agent="lead")
    return repo.path


@pytest.fixture
def measured(measured_template, tmp_path):
    return Repo.copy_of(measured_template, tmp_path)


def status(repo):
    return repo.resume()["quality"]["status"]


@pytest.mark.quick
def test_resume_says_when_the_score_is_stale_and_measures_on_request(measured):
    shutil.rmtree(measured.path / ".git/continuity/measurements")  # As in another clone.
    assert status(measured) == "fresh"
    assert "coverage: 81.5%" in measured.continuity("resume").stdout
    report(measured, 20)
    assert status(measured) == "stale"
    assert "Quality:      stale" in measured.continuity("resume").stdout
    measured.continuity("context", "save", "Rye")
    assert "(stale)" in measured.read(".claude/session-context/LATEST_SESSION.md")
    summary = measured.continuity("resume", "--verify", "--format", "json").json
    assert (summary["quality"]["status"], summary["quality"]["now"]["quality_score"]) == (
        "stale",
        20,
    )
    assert "the files now give score 20" in measured.continuity("resume").stdout


@pytest.mark.slow
def test_done_measures_and_stops_an_agent_at_a_fall(measured):
    report(measured, 20)
    measured.commit(env=AGENT)
    refusal = measured.continuity("done", "TODO:T1", "--commit", env=AGENT, status=1).output
    assert "falls from 90 to 20" in refusal and "[x]" not in measured.read("TODO.md")
    person = measured.continuity("done", "TODO:T2", "--commit", agent="lead").output
    assert "warning[quality-regression]" in person and '"quality_score": 90' in measured.read(
        QUALITY
    )
    report(measured, 95)
    measured.commit(env=AGENT)
    measured.continuity("done", "TODO:T1", "--commit", env=AGENT)
    assert json.loads(measured.show(QUALITY))["quality_score"] == 95
    assert status(measured) == "fresh" and not measured.status()


def test_a_typed_score_is_refused_to_an_agent_and_never_fresh(measured):
    shutil.rmtree(measured.path / ".git/continuity/measurements")
    measured.replace(QUALITY, '"quality_score": 90', '"quality_score": 99')
    assert status(measured) == "unverified"
    assert "quality-raised-by-hand" in measured.commit(env=AGENT, status=1).output
    measured.commit(agent="lead")


@pytest.mark.slow
def test_an_agent_may_restore_an_older_score_only_with_its_code(measured):
    good = measured.read(QUALITY)
    report(measured, 87, coverage=81.5)
    measured.commit(agent="lead")
    measured.continuity("quality", "measure", "--commit", agent="lead")
    measured.write(QUALITY, good)
    assert "was measured on older code" in measured.commit(env=AGENT, status=1).output
    report(measured, 90, coverage=81.5)
    measured.commit(env=AGENT)


def test_the_same_numbers_for_new_content_are_no_new_generation(measured):
    measured.write("rye.txt", "flour\n")
    measured.commit(agent="lead")
    measured.continuity("quality", "measure", "--commit", agent="lead")
    shutil.rmtree(measured.path / ".git/continuity/measurements")
    assert status(measured) == "fresh" and measured.resume()["quality"]["generation"] == 1
    assert len(measured.continuity("quality", "history", "--format", "json").json["history"]) == 1


def test_the_sum_of_two_measurements_is_neither_typed_nor_of_any_content():
    def measured_as(data, score, content):
        return model.with_measurement(data, {model.SCORE: score, model.CONTENT: content}, "", "")

    base = measured_as(model.UNMEASURED, 80, "a")
    merged = model.merged_states(base, measured_as(base, 78, "b"), measured_as(base, 85, "c"))
    assert model.content_of(model.parse_quality(merged).values) == "none"


@pytest.mark.parametrize(
    ("data", "coverage"),
    [
        (b'<coverage line-rate="0.8154"><packages/></coverage>', 81.5),
        (b'{"test_coverage": 70}', 70),
        (b'{"total_tests": 3, "coverage": "good"}', None),
    ],
)
def test_coverage_is_kept(data, coverage):
    reports = [tool_reports.read_report("tests", data, 0), {model.SCORE: 90}]
    assert model.coverage_of(tool_reports.combine(reports)) == coverage


def test_the_stored_sample_is_still_read_as_measured():
    values = model.parse_quality((FIXTURES / "v3/quality.json").read_bytes()).values
    assert model.content_of(values) == "e9720dce66147a719c9094c5c54dfc0abc217e47"
    assert model.content_of({**values, "coverage": 99}) is None


def test_the_stored_sample_with_old_coverage_says_so():
    values = model.parse_quality((FIXTURES / "v3/quality-carried.json").read_bytes()).values
    assert model.content_of(values) and model.describe(values).endswith("81.5% (not measured)")


def test_a_figure_that_no_command_reports_is_marked_and_cannot_be_raised(measured):
    report(measured, 90)
    measured.commit(agent="lead")
    measured.continuity("quality", "measure", "--commit", agent="lead")
    shutil.rmtree(measured.path / ".git/continuity/measurements")
    assert status(measured) == "fresh"
    assert "coverage: 81.5% (not measured)" in measured.continuity("resume").stdout
    measured.replace(QUALITY, "81.5", "99")
    refusal = measured.continuity("quality", "measure", env=AGENT, status=1).output
    assert "no measurement gave this better coverage" in refusal
    report(measured, 90, test_coverage=70)
    measured.continuity("quality", "measure", env=AGENT)
    assert "coverage: 70% (as of" in measured.continuity("resume").stdout
