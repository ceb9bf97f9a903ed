"""A proof is for the content that was there during the whole run."""

import pytest

from support import FARES, FORM, Repo

SUITE = 'sh -c "$MEANWHILE"'


@pytest.fixture
def watched(quiet):
    quiet.continuity("init", "--verify", SUITE)
    quiet.bypass()
    return quiet


def verify(repo, meanwhile, status):
    return repo.continuity("verify", env={"MEANWHILE": meanwhile}, status=status).output


@pytest.mark.parametrize(
    ("meanwhile", "doubt"),
    [
        ("touch helper.ts", "helper.ts appeared"),
        (f"touch {FORM}.new; rm {FORM}.new", "a file came and went"),
        (f"cp -p {FORM} ~/kept; echo x >{FORM}; cp -p ~/kept {FORM}", f"{FORM} was written"),
        (f"mv {FORM} ~/kept; mv ~/kept {FORM}", f"{FORM} was written"),
        (f"rm {FORM}", f"files changed while the command ran: {FORM}"),
    ],
)
@pytest.mark.quick
def test_a_change_during_the_run_earns_no_proof(watched, meanwhile, doubt):
    assert doubt in verify(watched, meanwhile, status=1)
    watched.git("clean", "-fq")
    watched.git("checkout", "-q", ".")
    assert watched.baseline_status() != "fresh"


def test_a_stash_and_pop_is_never_taken_for_the_commands_own_work(watched):
    watched.append(FARES)
    for _ in range(2):
        assert FARES in verify(watched, "git stash -q; git stash pop -q", status=1)
    assert watched.baseline_status() != "fresh"


@pytest.mark.parametrize(
    "own_work", ["echo 3 passed >report.txt", f"touch {FORM}", "touch scratch; rm scratch"]
)
def test_a_suites_own_work_earns_a_proof_when_it_repeats(watched, own_work):
    verify(watched, own_work, status=1)
    verify(watched, own_work, status=0)
    assert watched.baseline_status() == "fresh"


def test_a_report_that_differs_each_time_is_told_the_way_to_a_proof(watched):
    for _ in range(2):
        assert "in .gitignore" in verify(watched, "echo $$ >report.txt", status=1)
    watched.append(".gitignore", "report.txt\n")
    verify(watched, "echo $$ >report.txt", status=0)
    assert watched.baseline_status() == "fresh"


def test_ignored_output_earns_a_proof_at_once(watched):
    watched.append(".gitignore", "out/\n*.log\n")
    for _ in range(2):
        verify(watched, "rm -rf out run.log; mkdir out; date >out/a; date >run.log", status=0)
    assert watched.baseline_status() == "fresh"


def test_a_worktree_inside_the_checkout_is_not_content_but_another_repository_is(watched):
    watched.git("worktree", "add", "-q", "-b", "side", "trees/side")
    verify(watched, "true", status=0)
    watched.git("init", "-q", "trees/other")
    assert "trees/other holds another repository's files" in verify(watched, "true", status=1)


def test_a_submodule_must_be_there_and_stay_as_it_is(watched, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.write("tides.ts", "x")
    library.commit()
    watched.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor")
    watched.bypass()
    assert "vendor/tides.ts was written" in verify(watched, "touch vendor/tides.ts", status=1)
    verify(watched, "true", status=0)
    watched.git("submodule", "deinit", "-f", "vendor")
    assert "git submodule update --init" in verify(watched, "true", status=1)
    assert watched.baseline_status() != "fresh"
