"""The commands in the guides run, in order, as they are written."""

import pytest

from support import Repo, doc, follow_guide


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
