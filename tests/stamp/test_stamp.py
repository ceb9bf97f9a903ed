"""The stamp changes our values and nothing else, and loses no work."""

import re

import pytest

from support import CONFIG, FARES, FIXTURES, FORM, STATE, TICKETS, frontmatter

LOOSE = (FIXTURES / "state/loose.md").read_text(encoding="utf-8")


def test_a_commit_is_stamped_and_leaves_the_tree_clean(quiet):
    parent = quiet.id()
    quiet.append(FARES)
    assert quiet.commit().output == ""
    stamp = quiet.stamp()
    assert f'state_head: "{parent}"' in quiet.show(STATE)
    assert (
        re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", stamp["saved"])
        and stamp["saved"] != "2026-04-09T17:00:00Z"
    )
    assert stamp["verification_baseline"] == {
        "command": "sh test.sh",
        "result": "exit 0: 3 passed",
        "commit": parent,
        "content": stamp["state_content"],
    }
    quiet.git("diff-index", "--quiet", "HEAD")
    assert "nothing to commit" in quiet.commit(status=1).output


def test_the_digest_is_gits_id_of_the_tree_without_bookkeeping(quiet):
    for path in (
        "ops/deploy.sh",
        "ops/TASKS.md",
        "ops/archive/2026/REVIEW_a.md",
        "src.txt",
        "src-x/é",
    ):
        quiet.write(path, "x")
    quiet.commit()
    quiet.git("rm", "-q", "-r", "--cached", ".memory", STATE, "ops/TASKS.md", "ops/archive")
    assert quiet.git("write-tree").stdout.strip() == quiet.stamp()["state_content"]


@pytest.mark.parametrize(
    "resave",
    [
        str,
        str.rstrip,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text + "y" * 32000 + "\n" * 9,
    ],
    ids=["plain", "no final newline", "BOM and CRLF", "a long line"],
)
@pytest.mark.quick
def test_only_our_values_change(quiet, resave):
    quiet.write(STATE, resave(LOOSE))
    quiet.bypass()
    for _ in range(2):  # The second commit starts from a cached parse.
        quiet.append(FARES)
        quiet.commit()
    stamp, head = quiet.stamp(), quiet.id("HEAD^")
    digest = stamp["state_content"]
    expected = (
        LOOSE.replace("2026-04-09T17:00:00Z", f'"{stamp["saved"]}"')
        .replace("sh lint.sh; sh test.sh", "sh test.sh")
        .replace('"Fine (12 rows, \\"tides\\" skipped)"', '"exit 0: 3 passed"')
        .replace("0048213", f'"{head}"')
        .replace("731e552", f'"{head}"')
        .replace("pier\n", f'pier\n  content: "{digest}"\n')
        .replace("not ours\n", f'not ours\nstate_content: "{digest}"\n')
    )
    assert quiet.show(STATE) == quiet.read(STATE) == resave(expected)


def test_unquoted_ids_are_text(quiet):
    quiet.write(STATE, LOOSE.replace('"sh test.sh"', "none"))
    quiet.bypass()
    quiet.append(FARES)
    quiet.commit()
    assert 'commit: "0048213"' in quiet.show(STATE).partition("last_verified")[2]


@pytest.mark.slow
def test_an_awkward_command_reads_back_after_many_refreshes(quiet):
    command = "echo a \"quoted\" \\d \\\\ 'path': #1 --- ✅"
    quiet.continuity("init", "--verify", command)
    sizes = set()
    for _ in range(50):
        quiet.continuity("refresh")
        sizes.add(len(quiet.read(STATE)))
    block = quiet.read(STATE).split("\n---\n")[0].replace(" --- ", " === ")
    assert frontmatter(block)["verification_baseline"]["command"] == command.replace("---", "===")
    assert len(sizes) == 1


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_crlf_is_kept_and_the_tree_is_clean(quiet, autocrlf):
    quiet.git("config", "core.autocrlf", autocrlf)
    quiet.replace(STATE, "\n", "\r\n")
    for _ in range(2):
        quiet.append(FARES)
        quiet.commit()
    text = quiet.read(STATE)
    assert text.count("\n") == text.count("\r\n") and text.count("---") == 2
    assert ("\r" in quiet.show(STATE)) == (autocrlf == "false")
    assert quiet.stamp()["state_head"] == quiet.id("HEAD^") and quiet.status() == []


def test_unstaged_edits_stay_on_disk_and_unstaged(quiet):
    quiet.append(FARES)
    quiet.git("add", FARES)
    quiet.replace(STATE, "blocked: 1", "blocked: 3")
    quiet.append(FORM, "// unstaged\n")
    quiet.git("commit", "-m", "Work")
    assert quiet.status() == [f" M {STATE}", f" M {FORM}"]
    assert quiet.read(STATE) == quiet.show(STATE).replace("blocked: 1", "blocked: 3")
    assert "unstaged" in quiet.read(FORM)


@pytest.mark.parametrize("paths", [[FARES], [FARES, STATE]])
def test_a_commit_by_path_leaves_the_snapshot_clean(quiet, paths):
    quiet.append(FARES)
    quiet.git("commit", "-m", "Work", *paths)
    assert quiet.stamp()["state_head"] == quiet.id("HEAD^") and quiet.status() == []


def test_a_commit_by_path_keeps_staged_prose_staged(quiet):
    other = quiet.worktree("other")
    other.append(STATE, "Staged.\n")
    other.git("add", STATE)
    other.append(FARES)
    other.git("commit", "-m", "Work", FARES)
    assert other.status() == [f"M  {STATE}"]
    assert other.read(STATE) == other.show(STATE) + "Staged.\n"


@pytest.mark.parametrize("options", [[], ["-a"]])
def test_the_stamp_of_an_aborted_commit_is_no_change(quiet, options):
    head = quiet.id()
    quiet.append(FARES)
    quiet.commit("", *options, status=1)
    quiet.git("restore", "--staged", "--worktree", FARES)
    assert "nothing to commit" in quiet.git("commit", "-m", "Empty", *options, status=1).output
    assert quiet.id() == head and quiet.read(STATE) == quiet.show(STATE)
    assert options or quiet.status() == []


def test_a_refreshed_stamp_can_be_committed_alone(quiet):
    quiet.continuity("refresh")
    assert quiet.status() == [f" M {STATE}"]
    quiet.commit()
    assert quiet.stamp()["verification_baseline"]["result"] == "exit 0: 3 passed"


@pytest.mark.parametrize(
    ("refresh", "branch", "agent", "is_stamped"),
    [
        ("always", "main", "be-1", True),
        ("always", "topic", "be-1", False),
        ("always", "topic", "lead", True),
        ("integration", "topic", "lead", False),
        ("integration", "main", "lead", True),
        ("never", "main", "lead", False),
    ],
)
def test_which_commits_are_stamped(repo, refresh, branch, agent, is_stamped):
    repo.append(CONFIG, f'[state]\nrefresh = "{refresh}"\n')
    repo.bypass()
    repo.git("checkout", "-q", "-B", branch)
    repo.append(TICKETS)
    repo.commit(agent=agent)
    assert (repo.stamp()["state_head"] == repo.id("HEAD^")) == is_stamped


def test_a_commit_during_a_rebase_is_not_stamped(quiet):
    quiet.append(FARES)
    quiet.commit()
    stamp = quiet.stamp()
    quiet.git("rebase", "HEAD^", "--exec", f"echo x >>{FARES} && git commit -qam Inside")
    assert quiet.message() == "Inside" and quiet.stamp() == stamp


def test_an_untracked_snapshot_is_not_stamped_and_the_hook_says_so(quiet):
    quiet.git("rm", "-q", "--cached", STATE)
    quiet.git("commit", "--no-verify", "-m", "Untrack")
    text = quiet.read(STATE)
    quiet.append(FARES)
    assert (
        f"nothing is stamped while {STATE} is untracked"
        in quiet.git("commit", "-am", "Work").output
    )
    assert quiet.read(STATE) == text


def test_an_inherited_malformed_snapshot_blocks_nothing_and_is_not_written(quiet):
    quiet.replace(STATE, "wave: none", "wave: [")
    quiet.bypass()
    quiet.append(FARES)
    assert f"not stamped: {STATE}:" in quiet.commit().output
    assert quiet.show(STATE) == quiet.show(STATE, "HEAD^")


def test_a_link_out_of_the_repository_is_not_written_through(quiet, home):
    (quiet.path / STATE).rename(home / "outside.md")
    (quiet.path / STATE).symlink_to(home / "outside.md")
    text = quiet.read(STATE)
    assert "link out of the repository" in quiet.continuity("refresh", status=2).stderr
    assert quiet.read(STATE) == text


def test_a_pruned_aborted_commit_blocks_nothing(quiet):
    quiet.append(STATE, "A note.\n")
    quiet.commit("", status=1)
    quiet.git("prune", "--expire=now")
    quiet.git("commit", "-m", "Work")
    assert "A note." in quiet.show(STATE)
