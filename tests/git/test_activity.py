"""The commits since a claim, and the paths that they change."""

from continuity_hooks.git.activity import paths_changed_by, work_since
from continuity_hooks.git.repository import open_repository


def test_later_commits_have_their_own_message_and_paths(plain, monkeypatch):
    start = plain.id()
    plain.write("a b.txt", "a\n")
    plain.write("docs/é.txt", "b\n")
    plain.commit("Two files\n\nWith \x01 in the body", "--no-verify")
    first = plain.id()
    plain.commit("No file", "--no-verify", "--allow-empty")
    second = plain.id()
    monkeypatch.chdir(plain.path)
    with open_repository() as repo:
        messages = {work.commit: work.message for work in work_since(repo, start)}
        paths = paths_changed_by(repo, [second, first])
    assert messages == {first: "Two files\n\nWith \x01 in the body\n", second: "No file\n"}
    assert paths == {first: ["a b.txt", "docs/é.txt"], second: []}
