"""A project in a subfolder of a larger repository."""

import shutil

import pytest

from support.paths import CONFIG, FARES, FIXTURES, FORM, INDEX, PHASE, STATE, TICKETS
from support.pull_requests import Forge, live_claims, make_server, push
from support.repo import Repo, add_tasks, frontmatter, runs

FOLDER = "apps/ferry"
ROOT_FILE = ".continuity-root"
ELSEWHERE = "apps/bus/package.json"


def project_in(top):
    return Repo(top.path / FOLDER)


@pytest.fixture
def top(tmp_path):
    """The fixture project is in it, and nothing is set up."""
    top = Repo.create(tmp_path / "all", "--template=")
    shutil.copytree(FIXTURES / "project", top.path / FOLDER)
    top.write(ELSEWHERE, "{}\n")
    top.write("package.json", "{}\n")
    top.commit("Start")
    return top


@pytest.fixture
def ferry(top):
    ferry = project_in(top)
    ferry.continuity("init")
    ferry.bypass("lead")
    return ferry


@pytest.mark.quick
def test_the_advised_commit_adopts_it_and_is_verified_in_its_folder(top):
    ferry = project_in(top)
    ferry.git("rm", CONFIG)
    ferry.commit()
    said = ferry.continuity("init", "--ci", "github", folder="src", agent="lead").stdout
    assert top.read(ROOT_FILE) == (FIXTURES / "v2/root-file").read_text()
    ferry.git("add", ".")
    assert f"git add :/{ROOT_FILE}" in ferry.git("commit", "-m", "Adopt", status=1).output
    top.write("apps/bus/untracked.ts", "")
    ferry.run("sh", "-c", said.partition("Commit the set-up: ")[2], agent="lead")
    assert top.status() == ["?? apps/bus/untracked.ts"]
    assert list(top.path.glob(".github/workflows/*"))
    assert "3 passed" in ferry.read(STATE)
    assert ferry.baseline_status() == top.baseline_status() == "fresh"
    ferry.continuity("doctor")


@pytest.mark.parametrize(
    ("path", "rule"), [("package.json", "frozen-file-edited"), (FORM, "write-to-foreign-claim")]
)
def test_one_verdict_before_a_write_at_commit_and_in_a_range(top, ferry, path, rule):
    write = {"tool_name": "Write", "tool_input": {"file_path": str(ferry.path / path)}}
    assert rule in ferry.event("PreToolUse", agent="be-1", status=None, **write).output
    ferry.append(path)
    said = ferry.commit(agent="be-1", status=1).output
    assert rule in said and FOLDER not in said
    ferry.bypass("be-1")
    [finding] = top.findings("--range", "HEAD~..HEAD")
    assert finding.startswith(f"error {rule}")


def test_files_outside_it_are_neither_judged_nor_content(top, ferry):
    ferry.append(TICKETS)
    ferry.commit(agent="be-1")
    write = {"tool_name": "Write", "tool_input": {"file_path": str(top.path / "package.json")}}
    assert not top.event("PreToolUse", agent="be-1", **write).output
    top.append("package.json")
    top.append(ELSEWHERE)
    assert ferry.resume()["uncommitted"] == []
    top.commit(agent="be-1")
    assert FOLDER not in top.git("show", "--stat").stdout
    assert (ferry.baseline_status(), runs()) == ("fresh", 1)
    assert top.findings("--range", "HEAD~..HEAD") == []


@pytest.mark.parametrize("edit", [("rm", "-q", ROOT_FILE), ("mv", ROOT_FILE, "unused")])
def test_a_worker_cannot_take_the_root_file_away(top, ferry, edit):
    top.git(*edit)
    assert f"error frozen-file-edited {CONFIG}" in top.findings(agent="be-1")
    top.bypass("be-1")
    assert f"error frozen-file-edited {CONFIG}" in top.findings("--range", "HEAD~..HEAD")


@pytest.mark.slow
def test_a_worker_in_a_worktree_claims_commits_and_is_merged(top, ferry):
    beside = top.path.with_name("beside")
    claim = ("claim", "2.2.OPS", "--files", FARES, "--agent", "be-2", "--worktree", str(beside))
    ferry.append(".memory/pipeline/progress/phases/phase-02.md", "  - [ ] `OPS` Fares\n")
    ferry.bypass("lead")
    ferry.continuity(*claim, agent="lead")
    worker = project_in(Repo(beside))
    worker.append(FARES)
    worker.git("commit", "-qm", "Fares", FARES)
    assert "3 passed" in worker.read(STATE) and worker.status() == []
    worker.continuity("done", "2.2.OPS", "--commit")
    top.append(ELSEWHERE)
    ferry.append(TICKETS)
    ferry.commit(agent="lead")
    ferry.continuity("merge", "agent/be-2", agent="lead")
    assert ferry.read(FARES) == worker.read(FARES) and top.status() == []
    assert not [found for found in top.findings("--range", "HEAD~3..HEAD") if "error" in found]


def test_a_proof_of_unstaged_work_serves_its_commit(top, ferry):
    ferry.append(FARES)
    ferry.continuity("verify", agent="lead")
    assert FARES in ferry.resume()["uncommitted"]
    ferry.commit(agent="lead")
    assert runs() == 1 and "3 passed" in str(frontmatter(top.show(f"{FOLDER}/{STATE}")))


def test_a_server_judges_it(top, ferry, tmp_path):
    server = Repo(tmp_path / "server.git")
    top.git("clone", "-q", "--bare", ".", server.path)
    server.continuity("install", "--server")
    ferry.replace(INDEX, "in-progress", "complete")
    ferry.bypass("lead")
    for options in ((), ("--no-verify",)):
        said = ferry.git("push", *options, server.path, "main", status=1).output
        assert "index-row-drift" in said


@pytest.mark.slow
def test_the_pull_request_flow(top, tmp_path):
    top.write(ROOT_FILE, f"\ufeff./{FOLDER}/\r\n")
    source = project_in(top)
    source.git = top.git
    forge = Forge(make_server(source, tmp_path / "template.git"), tmp_path)
    worker = project_in(forge.clone("part"))
    worker.continuity("claim", "2.2.1", "--files", "src/part.ts")
    assert [claim["files"] for claim in live_claims(worker)] == [["src/part.ts"]]
    worker.write("src/part.ts", "")
    worker.commit()
    worker.continuity("done", "2.2.1", "--commit")
    push(worker)
    assert forge.judge("part") == []
    worker.append("package.json")
    worker.bypass()
    push(worker)
    assert "error frozen-file-edited package.json" in forge.judge("part")


def test_a_sparse_checkout_without_it_can_commit(top, ferry):
    top.git("sparse-checkout", "set", "apps/bus")
    top.append(ELSEWHERE)
    top.commit()
    assert top.status() == []


def test_a_second_project_is_refused(top, ferry, plain):
    assert "only one" in top.continuity("init", folder="apps/bus", status=1).output
    plain.write(f"inner/{PHASE}", plain.read(PHASE))
    plain.write(f"inner/{INDEX}", plain.read(INDEX))
    plain.bypass("lead")
    assert "only one" in plain.continuity("init", folder="inner", status=1).output
    assert top.status() == plain.status() == []


@pytest.mark.parametrize("text", ["", "../out", "/apps/ferry", "apps/gone", "apps/ferry\napps/bus"])
def test_a_root_file_that_names_no_folder_gives_no_verdict(top, text):
    top.write(ROOT_FILE, text)
    assert ROOT_FILE in top.continuity("check", status=2).output


def test_tidy_keeps_work_that_lies_outside_it(top, ferry):
    top.write(".git/info/exclude", "notes/\nnode_modules/\n*.pyc\n")
    done = top.worktree("agent/done")
    done.git("update-index", "--assume-unchanged", "package.json")
    done.write("node_modules/left-pad/index.js", "")
    done.write("apps/bus/__pycache__/bus.pyc", "")
    kept = {name: top.worktree(f"agent/{name}") for name in ("edit", "commit", "ignored")}
    kept["edit"].append(ELSEWHERE)
    kept["commit"].append(ELSEWHERE)
    kept["commit"].bypass()
    kept["ignored"].write("apps/bus/notes/ideas.md", "Mine\n")
    top.append("package.json")
    top.bypass("lead")
    said = ferry.continuity("tidy", agent="lead").stdout
    assert all(worktree.path.exists() for worktree in kept.values()) and not done.path.exists()
    assert ELSEWHERE in said and "not merged" in said and "apps/bus/notes/" in said


@pytest.mark.slow
def test_a_successor_is_set_up_in_it_and_gets_the_work_outside_it(top, ferry, tmp_path):
    ferry.append(CONFIG, '\n[claims]\nsetup = "touch ready"\n')
    ferry.bypass("lead")
    old = top.worktree("agent/be-1")
    old.append(ELSEWHERE)
    project_in(old).write(FARES, "half\n")
    new = Repo(tmp_path / "be-2")
    ferry.continuity("recover", "1.2.1", "--to", "be-2", "--worktree", str(new.path), agent="lead")
    assert new.read(ELSEWHERE) == old.read(ELSEWHERE) and project_in(new).read(FARES) == "half\n"
    tasks = top.continuity("status", "--format", "json").json["tasks"]
    [task] = [task for task in tasks if task["owner"] == "be-2"]
    assert task["uncommitted"] == sorted(["ready", FARES])


@pytest.mark.slow
def test_a_worktree_is_reused_by_the_folder_that_claim_named(top, ferry, tmp_path):
    add_tasks(ferry, 1)
    terms = ("--files", "scan.ts", "--agent", "ann", "--worktree")
    said = ferry.continuity("claim", "2.1.1", *terms, str(tmp_path / "ann"), agent="lead").stdout
    ann = project_in(Repo(tmp_path / "ann"))
    assert f"ann works in {ann.path}," in said
    ann.continuity("done", "--commit")
    ferry.continuity("merge", "agent/ann", agent="lead")
    ferry.continuity("claim", "2.2.1", *terms, str(ann.path), agent="lead")
    assert ann.id() == top.id()
    assert "ann holds 2.2.1" in top.continuity("tidy", agent="lead").stdout


@pytest.mark.slow
def test_the_leads_tools_with_pull_requests(top, tmp_path):
    top.write(ROOT_FILE, f"{FOLDER}\n")
    source = project_in(top)
    source.git = top.git
    forge = Forge(make_server(source, tmp_path / "template.git"), tmp_path)
    lead = project_in(forge.lead)
    ann, bob = (project_in(Repo(tmp_path / name)) for name in ("ann", "bob"))
    terms = ("--files", "a.ts", "--agent", "ann", "--worktree", str(tmp_path / "ann"))
    lead.continuity("claim", "2.2.1", *terms)
    ann.write("a.ts", "half\n")
    tasks = lead.continuity("status", "--format", "json").json["tasks"]
    assert [task["uncommitted"] for task in tasks if task["owner"] == "ann"] == [["a.ts"]]
    lead.continuity("recover", "2.2.1", "--to", "bob", "--worktree", str(tmp_path / "bob"))
    assert bob.read("a.ts") == "half\n"
    bob.commit()
    bob.continuity("done", "--commit")
    push(bob)
    assert forge.judge("agent/bob") == []
    forge.merge("agent/bob")
    lead.continuity("tidy")
    assert ann.read("a.ts") == "half\n" and not (tmp_path / "bob").exists()
