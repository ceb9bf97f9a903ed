"""The paths that a new user takes. None may be refused wrongly."""

import re
import shutil

import pytest

from support import CONFIG, FARES, FIXTURES, PHASE, STATE, Repo, frontmatter


@pytest.fixture
def unadopted(plain):
    plain.git("rm", "-q", CONFIG, ".gitattributes", STATE)
    plain.commit("Start", "--amend")
    return plain


@pytest.mark.quick
def test_adopting_with_live_claims_by_the_printed_commands(unadopted):
    unadopted.write("ops/TASKS.md", "- [x] T1: Timetable\n- [ ] T2: Tickets\n")
    unadopted.commit()
    repo, start = unadopted, unadopted.id()
    output = repo.continuity("init", "--verify", "sh test.sh", folder="src").stdout
    assert repo.id() == start and repo.findings("--all") == []
    repo.run("sh", "-c", re.search("git add .*", output)[0])
    assert repo.status() == [] and repo.baseline_status() == "fresh"

    repo.append(FARES)
    assert "continuity whoami --set lead" in repo.commit(status=1).output
    repo.continuity(*re.search("continuity (whoami .*)", output)[1].split())
    repo.commit()
    assert repo.findings("--range", f"{start}..HEAD") == []


def test_a_worker_cannot_adopt_a_config_that_suits_it(unadopted):
    unadopted.continuity("init")
    unadopted.append(CONFIG, "[rules]\nfrozen-file-edited = 'off'\n")
    assert (
        "error[frozen-file-edited] .continuity.toml"
        in unadopted.commit(agent="be-1", status=1).output
    )


def test_the_very_first_commit_may_bring_claims_and_code(tmp_path):
    repo = Repo.create(tmp_path / "new")
    shutil.copytree(FIXTURES / "project", repo.path, dirs_exist_ok=True)
    repo.continuity("init")
    repo.commit()
    assert 'state_head: "none"' in repo.show(STATE)
    assert repo.findings("--range", "0" * 40 + "..HEAD") == []


def test_init_is_repeatable_and_changes_only_the_command(unadopted):
    assert "continuity init --verify" in unadopted.continuity("init").stdout
    unadopted.append(STATE, "My prose.\n")
    before = unadopted.files("ops"), unadopted.read(CONFIG), unadopted.read(".gitattributes")
    unadopted.continuity("init")
    assert (
        unadopted.files("ops"),
        unadopted.read(CONFIG),
        unadopted.read(".gitattributes"),
    ) == before
    command = "echo \"a: b\" # 'c'\n---\nphase: 9"
    text = unadopted.read(STATE)
    unadopted.continuity("init", "--verify", command)
    assert unadopted.resume()["baseline"]["command"] == command
    assert len(unadopted.read(STATE).splitlines()) == len(text.splitlines())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_another_tools_state_file_is_left_alone_until_init(unadopted, newline):
    body = (FIXTURES / "state/foreign.md").read_text(encoding="utf-8").replace("\n", newline)
    unadopted.write(STATE, body)
    unadopted.continuity("install")
    assert unadopted.commit().output == ""
    assert unadopted.show(STATE) == body
    unadopted.continuity("init")
    unadopted.commit()
    text = unadopted.show(STATE)
    assert text.endswith(f"---{newline}{body}") and text.count("\n") == text.count(newline)
    assert frontmatter(text)["state_head"] == unadopted.id("HEAD^")


def test_a_solo_developer_on_a_feature_branch(quiet):
    quiet.replace(PHASE, "[ ] `QA` Ticket tests", "[/] `QA` Ticket tests [!]\n    - files: t.ts")
    quiet.commit("Claim on main")
    quiet.git("switch", "-q", "-c", "feature")
    quiet.write("t.ts", "x")
    quiet.replace(PHASE, "[/] `QA` Ticket tests [!]\n    - files: t.ts", "[x] `QA` Ticket tests")
    quiet.commit("Finish")
    quiet.append("package.json")
    quiet.append(FARES)
    quiet.commit("Anything")
    assert quiet.stamp()["state_head"] == quiet.id("HEAD^")
    assert quiet.findings("--range", "main..feature") == []


def test_a_default_branch_named_trunk(unadopted):
    repo = unadopted
    repo.git("branch", "-m", "trunk")
    repo.continuity("init")
    repo.commit()
    assert 'integration_branch = "trunk"' in repo.read(CONFIG)
    worker = repo.worktree("agent/be-1")
    repo.replace(PHASE, "pages/[sku].ts", FARES)
    repo.commit(agent="lead")
    worker.append(FARES)
    worker.commit()
    assert worker.findings("--range", "trunk..HEAD") == []


def test_an_old_branch_is_left_in_peace(repo):
    repo.git("switch", "-q", "--orphan", "old")
    repo.write("package.json", "{}")
    outputs = [repo.commit(agent="be-1").output]
    repo.git("branch", "older")
    repo.append("package.json")
    outputs.append(repo.commit(agent="be-1").output)
    outputs.append(repo.git("rebase", "-q", "--force-rebase", "older").output)
    outputs.append(repo.git("switch", "-q", "older").output)
    assert outputs == [""] * 4
    assert sorted(path.name for path in repo.path.iterdir()) == [".git", "package.json"]
    assert repo.git("log", "--format=%B", "old").stdout.split() == ["Work", "Work"]
