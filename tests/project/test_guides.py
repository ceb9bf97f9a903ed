"""The commands in the guides run, in order, as they are written."""

import re

import pytest

from support import Repo, doc, follow_guide

ON_THE_FORGE = re.compile(r"(?m)^# On the forge, open a request for (\S+) and merge it\.$")
# What a forge does: it requires the job, and squashes with no hook and no merge driver.
MERGE_REQUEST = """\
set -e
cd "$(mktemp -d "$HOME/runner.XXXXXX")"
git clone -q "$URL" .
continuity check --range "main..origin/$1" --branch "$1"
git merge -q --squash "origin/$1"
git commit -qm "Request for $1"
git push -q
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "proof"),
    [
        ("quality", "accepted by lead: A vendored module"),
        ("getting-started", "1/1 slices (100%)"),
        ("modes", "widens the scope"),
        ("agents", "error[frozen-file-edited] package.json"),
        ("oversight", "pre-push: fires"),
        ("team", "TASK-001 refunds (planned)"),
    ],
)
def test_a_guide_in_a_new_repository(tmp_path, page, proof):
    repo = Repo.create(tmp_path / "mine")
    repo.write("fares.py", "FARE = 3\n")
    repo.write("test.sh", "echo passed\n")
    repo.commit()
    assert proof in follow_guide(repo, doc(f"docs/{page}.md"))
    assert repo.findings("--all") == []


@pytest.mark.slow
def test_the_pull_request_guide_from_an_empty_forge(tmp_path, home, monkeypatch):
    server = Repo.create(tmp_path / "server.git", "--bare")
    monkeypatch.setenv("URL", server.path.as_uri())
    (home / "merge.sh").write_text(MERGE_REQUEST)
    page = ON_THE_FORGE.sub(r'sh "$HOME/merge.sh" \1', doc("docs/pull-requests.md"))
    output = follow_guide(Repo(tmp_path), page)
    assert "error[write-outside-claim] rounding.sh" in output
    assert server.git("show", "main:fares.sh").stdout == "fare=3\n"
    lead = Repo(tmp_path / "lead")
    assert lead.continuity("claims", "--format", "json").json["claims"] == []
    assert lead.findings("--all") == []
