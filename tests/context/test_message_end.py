"""The shim and Python put the trailer in the same place, and change nothing else."""

import pytest

from continuity_hooks.context.trailers import name_in_trailer

OURS = "Continuity-Agent: lead\n"
MESSAGE = ".git/COMMIT_EDITMSG"
# Each message, and what must come between it and our trailer.
ENDINGS = [
    ("fix: a title\n", "\n"),
    ("Title\nFixes: its second line\n", "\n"),
    ("Title\n\nhttps://example.invalid/7\n", "\n"),
    ("Title\n\nstd::vector replaces it\n", "\n"),
    ("Title\n\nkey:value\n", "\n"),
    ("Title\n\nFixes:  two spaces\nSee: 100% of \\n\n", ""),
    ("Title\n\nFixes: a long\n  value\nKey:tight\n", ""),
    ("Title\n\nNote: this is\nonly prose\n", "\n"),
    ("Title\n\n(cherry picked from commit abc)\n", ""),
    ("Title\n\n#7 is no comment here\n", "\n"),
    ("Title\r\n\r\nFixes: 7\r\n", ""),
]


def test_only_the_trailer_is_added(repo):
    no_editor = {"GIT_EDITOR": ":", "GIT_INDEX_FILE": ".git/index"}
    for message, gap in ENDINGS:
        repo.write(MESSAGE, message)
        repo.continuity("hook", "commit-msg", MESSAGE, agent="lead", env=no_editor)
        assert repo.read(MESSAGE) == message + gap + OURS
        assert name_in_trailer(repo.read(MESSAGE)) == "lead"

        repo.write(MESSAGE, message)
        repo.write(".git/continuity/committer", "lead\n")
        repo.run(".git/hooks/commit-msg", MESSAGE, agent="lead", env=no_editor)
        assert repo.read(MESSAGE) == message + gap + OURS


@pytest.mark.parametrize("mark", ["#", ";"])
def test_the_trailer_goes_above_an_editors_comments(plain, mark):
    plain.git("config", "core.commentChar", mark)
    start = "Title\n\nhttps://example.invalid\n\n"
    comments = f"{mark} Help\n{mark} {'-' * 24} >8 {'-' * 24}\nA diff\n"
    plain.write(MESSAGE, start + comments)
    plain.continuity("hook", "commit-msg", MESSAGE, agent="lead")
    assert plain.read(MESSAGE) == start + OURS + comments


def test_the_shim_uses_a_name_only_once(repo):
    repo.write(".git/continuity/committer", "lead\n")
    for name in ("lead", "be-1"):
        repo.write(MESSAGE, "Work\n")
        repo.run(".git/hooks/commit-msg", MESSAGE, agent="be-1", env={"GIT_EDITOR": ":"})
        assert name_in_trailer(repo.read(MESSAGE)) == name
