"""The product works once installed outside the checkout, shims and demo included."""

import sys

import pytest

from support import Repo, blocks, doc


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_copy_plays_the_demo(published, home, source):
    outside, pip = Repo(home), (sys.executable, "-m", "pip", "--disable-pip-version-check")
    requirement = f"git+{published.path.as_uri()}"
    if source == "wheel":
        outside.run(*pip, "wheel", "--no-deps", "--wheel-dir", "dist", str(published.path))
        requirement = str(next(home.glob("dist/*.whl")))
    outside.run(sys.executable, "-m", "venv", "--without-pip", "my env")
    outside.run(*pip, "--python", "my env/bin/python", "install", "--no-compile", requirement)

    output = outside.run(str(home / "my env/bin/continuity"), "demo", "demo", agent="lead").stdout
    opening = " ".join(output.partition("== Several agents")[0].split())
    assert all(" ".join(shown.split()) in opening for shown in blocks(doc("README.md"), "text"))
    for line in (
        "error[frozen-file-edited]",
        "error[write-outside-claim]",
        "error[phase-count-drift]",
        "fresh: exit 0",
        "in review",
        "no claim is live",
    ):
        assert line in output
    page = outside.run(str(home / "my env/bin/continuity"), "explain", "malformed-claim").stdout
    assert "- files: src/form.js" in page
    demo = Repo(home / "demo")
    assert demo.status() == [] and str(home / "my env") in demo.read(".git/hooks/pre-commit")
    demo.append("package.json")
    assert "error[frozen-file-edited]" in demo.commit(status=1).output
