"""A commit that is not all of the working tree is tested on its own, and never on the rest."""

import os
import subprocess
import sys
import sysconfig

import pytest

from continuity_hooks.stamp import scratch_contents

from support import CONFIG, FARES, FORM, runs

CHECK = "import fares\nassert fares.FARE == 4\n"


def result(repo):
    return repo.stamp()["verification_baseline"]["result"]


def use(repo, command, settings=""):
    repo.append(CONFIG, f"[verify]\n{settings}\n")
    repo.continuity("init", "--verify", command)
    repo.bypass()


def commit_only(repo, path):
    repo.git("add", path)
    return repo.git("commit", "-m", "Part").output


def test_an_unstaged_fix_does_not_make_the_commit_pass(quiet):
    use(quiet, f"! grep -q broken {FARES}")
    quiet.write(FARES, "broken\n")
    quiet.git("add", FARES)
    quiet.write(FARES, "mended\n")
    assert "the baseline is failing" in quiet.git("commit", "-m", "Part").output
    assert result(quiet).startswith("exit 1") and quiet.read(FARES) == "mended\n"
    assert quiet.baseline_status() == "fresh"  # The working tree was tested too.


@pytest.mark.parametrize(
    ("source", "built"),
    [
        ("src/fares.ts", "dist/bundle.js"),
        ("src/fares.ts", "lib/site-packages/fares.ts"),
        ("src/Fares.scala", "dist/Fares.class"),
        ("src/fares.hpp", "dist/fares.o"),
    ],
)
@pytest.mark.parametrize("rebuilds", [False, True])
def test_a_build_of_an_unstaged_fix_does_not_make_the_commit_pass(quiet, source, built, rebuilds):
    build = f"mkdir -p {os.path.dirname(built)} && cp {source} {built}"
    quiet.append(".gitignore", "dist/\nlib/\n")
    quiet.write(source, "right\n")
    use(quiet, f"{build if rebuilds else 'true'} && grep -q right {built}")
    quiet.write(source, "right, and committed\n" if rebuilds else "broken\n")
    quiet.git("add", source)
    quiet.write(source, "right again\n")
    quiet.run("sh", "-c", build)
    said = quiet.git("commit", "-m", "Part").output
    assert ("a copy of the commit cannot be tested" in said) != rebuilds
    assert result(quiet).startswith("exit 0") == rebuilds


def test_a_forgotten_file_makes_the_commit_fail(quiet):
    use(quiet, "test -e helper.ts")
    quiet.write("helper.ts", "")
    quiet.append(FARES)
    commit_only(quiet, FARES)
    assert result(quiet).startswith("exit 1")


def test_an_untracked_failure_is_not_the_commits(quiet):
    quiet.write("red", "")
    quiet.append(FARES)
    commit_only(quiet, FARES)
    assert result(quiet) == "exit 0: 3 passed"


def test_the_copy_has_what_git_ignores_and_writes_nothing_back(quiet, tmp_path):
    quiet.append(".gitignore", "dist/\n.env\n")
    quiet.write("dist/built", "mine")
    quiet.write(".env", "")
    (quiet.path / "dist/link").symlink_to(quiet.path / "dist/built")
    use(quiet, f"test -e .env && git log -1 && date >dist/link && date >{quiet.path}/dist/built")
    quiet.append(FARES)
    quiet.append(FORM)
    quiet.git("add", FARES)
    quiet.git("commit", "-m", "Part", env={"TMPDIR": str(tmp_path)})
    assert result(quiet).startswith("exit 0") and quiet.read("dist/built") == "mine"
    assert not list(tmp_path.glob("continuity-runs-*/*/*/copy"))


def test_a_failure_that_only_the_copy_has_is_not_recorded(quiet):
    quiet.write("../sibling", "")
    use(quiet, "test -e ../sibling")
    quiet.append(FARES)
    quiet.append(FORM)
    assert "the copy itself may be the cause" in commit_only(quiet, FARES)
    assert result(quiet) == "not verified"


@pytest.mark.slow
@pytest.mark.parametrize(("venv", "expected"), [(".venv", "exit 1"), ("../venv", "not verified")])
def test_an_editable_install_does_not_lend_the_commit_an_unstaged_fix(quiet, venv, expected):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", quiet.path / venv], check=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": quiet.path / venv})
    quiet.write(f"{packages}/fares.pth", f"{quiet.path}/lib\n")
    quiet.append(".gitignore", ".venv/\n")
    quiet.write("check.py", CHECK)
    use(quiet, f"{os.path.normpath(quiet.path / venv)}/bin/python check.py")
    quiet.write("lib/fares.py", "FARE = 5\n")
    quiet.git("add", "lib")
    quiet.write("lib/fares.py", "FARE = 4\n")
    quiet.git("commit", "-m", "Part")
    assert result(quiet).startswith(expected)


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        ("sh test.sh docker", ""),
        ("sh test.sh pip install -e .", ""),
        ("sh test.sh", "record_tests = false"),
    ],
)
def test_nothing_runs_in_a_copy_that_could_reach_the_checkout(quiet, command, settings):
    use(quiet, command, settings)
    quiet.append(FARES)
    quiet.append(FORM)
    assert "a copy of the commit cannot be tested" in commit_only(quiet, FARES)
    assert result(quiet) == "not verified" and runs() == 0


def test_too_much_to_copy_is_refused_before_any_run(quiet, monkeypatch):
    monkeypatch.setattr(scratch_contents, "MAX_FILES", 1)
    quiet.append(".gitignore", "deps/\n")
    quiet.git("add", ".gitignore")
    for name in ("deps/a", "deps/b", "notes"):
        quiet.write(name, "")
    hook = quiet.continuity("hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"})
    assert "would hold over 1 files" in hook.output and runs() == 0


def test_caches_and_reports_that_the_tests_leave_are_no_obstacle(quiet):
    use(
        quiet,
        "mkdir -p __pycache__; echo $$ | tee __pycache__/a.pyc >junit.xml; sh test.sh",
    )
    for add in (FARES, FARES, ".", "."):  # The third commit makes them tracked.
        quiet.append(FARES)
        assert commit_only(quiet, add).count("continuity:") == 0
        assert quiet.baseline_status() == "fresh"
    quiet.write("junit.xml", "a person's")
    assert quiet.baseline_status() == "stale"


def test_a_commit_runs_again_to_learn_the_suites_temporary_files(quiet):
    use(quiet, "touch scratch; rm scratch; sh test.sh")
    quiet.append(FARES)
    quiet.commit()
    assert result(quiet) == "exit 0: 3 passed" and runs() == 2


def test_ignored_paths_need_no_new_run(quiet):
    use(quiet, "sh test.sh", 'ignore = ["{docs,art}/", "**/*.rst"]\ninclude = ["docs/tested.md"]')
    quiet.continuity("verify")
    for path in ("docs/guide.md", "art/logo.svg", "src/notes.rst"):
        quiet.write(path, "words")
        assert quiet.baseline_status() == "fresh"
        quiet.commit()
    assert result(quiet) == "exit 0: 3 passed" and runs() == 1
    quiet.write("docs/tested.md", "words")
    assert quiet.baseline_status() == "stale"
