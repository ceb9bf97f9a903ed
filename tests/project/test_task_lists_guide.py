"""The guide to task lists runs as it is typed, and prints what it shows."""

import re

import pytest

from support import Repo, blocks, doc, follow_guide

pytestmark = pytest.mark.slow


def test_from_an_empty_folder_to_two_agents(tmp_path):
    page = doc("docs/task-lists.md")
    output = follow_guide(Repo(tmp_path), page)
    for block in blocks(page, "text"):
        assert block.strip() in output
    findings = re.findall(r"(?:error|warning)\[([\w-]+)\]", output)
    assert sorted(findings) == ["foreign-task-edited", "write-outside-claim"]

    library = Repo(tmp_path / "library")
    summary = library.resume()
    [loans] = summary["lists"]
    assert (loans["done"], loans["state"], summary["claims"]) == (3, "complete", [])
    assert all(f"`{field}`" in page for field in loans)
    assert "0 errors, 0 warnings" in library.continuity("audit").stdout.splitlines()[-1]
    assert library.status() == [] and not (tmp_path / "ann").exists()
