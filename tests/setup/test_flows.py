"""`init --flow`, and clones that fetch only some branches."""

import tomllib

import pytest

from continuity_hooks.formats.toml_writer import with_values

from support import CONFIG, Repo
from support.pull_requests import live_claims, push

FOLDED = ".continuity/inbox/folded"


@pytest.fixture
def plain(tmp_path):
    repo = Repo.create(tmp_path / "plain")
    repo.write("src/app.py", "")
    repo.commit()
    return repo


def switch(repo, flow="pull-request", **options):
    return repo.continuity("init", "--flow", flow, "--no-install", **options)


def test_init_writes_the_flow_and_shares_the_changelogs(plain):
    changelogs = ["CHANGES.md", "changelog.d/1.fix", "packages/ui/CHANGELOG.md"]
    others = ["src/history.py", "src/changes/diff.py", "docs/news.md", "vendor/x/CHANGELOG.md"]
    for path in changelogs + others:
        plain.write(path, "text\n")
    advice = switch(plain).stdout
    config = tomllib.loads(plain.read(CONFIG))
    assert config["flow"] == "pull-request"
    assert config["agents"]["unidentified"] == "guest"
    assert config["state"] == {"refresh": "integration"}
    shared = ["CHANGES.md", "changelog.d/", "packages/ui/CHANGELOG.md"]
    assert config["claims"] == {"self_service": True, "shared": shared}
    assert plain.read(FOLDED) == ""
    assert "whoami --set lead" in advice
    assert FOLDED in advice and "force or delete" in advice and "once it is merged" in advice


def test_only_the_person_who_takes_the_flow_up_becomes_its_lead(plain, tmp_path):
    def is_lead_after_init(repo, **options):
        repo.continuity("init", "--flow", "pull-request", status=None, **options)
        return "a lead" in repo.continuity("whoami").stdout.partition("\n")[0]

    by_an_agent = Repo.copy_of(plain.path, tmp_path / "agent")
    assert not is_lead_after_init(by_an_agent, env={"CLAUDE_CODE_SESSION_ID": "s1"})
    by_an_agent.bypass()
    assert not is_lead_after_init(by_an_agent)  # The flow is in use already.
    assert is_lead_after_init(plain)


def test_init_names_the_lists_that_a_spec_tool_has_yet_to_write(tmp_path):
    repo = Repo.create(tmp_path / "kit")
    repo.write(".specify/constitution.md", "# Principles\n")
    assert "plan: specs/*/tasks.md" in repo.continuity("init", "--no-install").stdout


def test_running_it_again_keeps_the_teams_choices(plain):
    switch(plain)
    plain.replace(CONFIG, "self_service = true", "self_service = false")
    plain.write(FOLDED, "an-id\n")
    assert "wrote" not in switch(plain).stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[state]\n# refresh = 'x'\nrefresh='x' # ours\n", None),
        ('\ufeff[state]\r\n"refresh" = """x"""\r\n', '\ufeff[state]\r\n"refresh" = "new"\r\n'),
        ("[ state ] # ours\r\na = 1", '[ state ] # ours\r\na = 1\r\nrefresh = "new"\r\n'),
        ("[state]\r\na = 1\nrefresh='x' # ours\r\n", None),
        ("# [state]\n", '# [state]\n\n[state]\nrefresh = "new"\n'),
        ("state = { a = 1 }\n", 'state = { a = 1, refresh = "new"}\n'),
        ("state = {}\n", 'state = {refresh = "new"}\n'),
        ("state.a = 1\n", 'state.a = 1\nstate.refresh = "new"\n'),
    ],
)
def test_a_key_is_set_however_the_file_spells_it(before, after):
    after = after or before.replace("='x' #", "='new' #")
    assert with_values(before.encode(), {"state.refresh": "new"}).decode() == after


def test_a_claim_in_a_phase_file_stops_the_switch(repo):
    refusal = switch(repo, status=1).stderr
    assert "continuity release" in refusal
    assert repo.status() == []


def test_the_way_back_waits_for_live_claims(forge):
    forge.worker(1, hooks=False)
    lead = forge.lead
    before = lead.read(CONFIG)
    assert "2.2.1 (part-1)" in switch(lead, "direct", status=1).stderr
    lead.continuity("release", "2.2.1")
    switch(lead, "direct")
    assert lead.read(CONFIG) == before.replace('"pull-request"', '"direct"')


def test_the_way_back_waits_for_entries(forge):
    lead = forge.lead
    lead.git("switch", "-qc", "tick")
    lead.continuity("done", "2.2.1")
    assert "continuity sync" in switch(lead, "direct", status=1).stderr


def test_a_single_branch_clone_comes_to_fetch_claims_until_uninstall(forge):
    push(forge.clone("topic", hooks=False))
    narrow = forge.clone(None, "--single-branch", "--branch", "topic", hooks=False)
    before = narrow.git("config", "--get-all", "remote.origin.fetch").stdout
    assert "does not bring continuity/claims" in narrow.continuity("doctor", status=1).output
    narrow.continuity("install")
    assert "git fetch" not in narrow.continuity("install").stdout
    narrow.git("fetch", "-q")  # There is no claims branch yet.
    forge.worker(1, hooks=False)
    narrow.git("fetch", "-q")
    assert len(live_claims(narrow)) == 1
    assert narrow.id("origin/main") == forge.start
    assert "does not bring" not in narrow.continuity("doctor", status=None).output
    narrow.continuity("uninstall")
    assert narrow.git("config", "--get-all", "remote.origin.fetch").stdout == before


def test_a_clone_still_owns_its_claim_after_uninstall(forge):
    worker = forge.worker(1)
    worker.git("switch", "-q", "main")
    worker.continuity("uninstall", agent="lead")
    worker.git("switch", "-q", "-")
    worker.git("branch", "-m", "renamed")
    worker.continuity("claim", "2.2.1", "--branch", "renamed")
    assert [claim["branch"] for claim in live_claims(worker)] == ["renamed"]
