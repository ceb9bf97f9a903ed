"""The docs say what the code does."""

import html
import re
import sys
from collections import Counter

import generated_docs
import pyromark
import pytest
from ruamel.yaml import YAML

from continuity_hooks.engine.protocols import all_rules

from support import INDEX, PHASE, ROOT, Repo, blocks, doc
from support.managers import adopt

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/README.md")])


def rendered(page):
    return pyromark.html(doc(page), options=pyromark.Options.ENABLE_TABLES)


def anchors(page):
    """The ids that GitHub gives to a page's headings."""
    seen = Counter()
    for heading in re.findall(r"<h\d>(.*?)</h\d>", rendered(page), re.DOTALL):
        words = html.unescape(re.sub(r"<.*?>", "", heading)).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    for link in re.findall(r'<(?:a href|img src)="(.*?)"', rendered(page)):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [f"{page.name}: {link}" for page in PAGES for link in broken_links(page)]
    assert broken == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# What `init` sets?\n# Twice\n# Twice\n```\n# Code\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#what-init-sets) [c](other.md#twice-1) `[d](quoted.md)`\n"
        "[e](#gone) [f](other.md#code) ![g](gone.png) [h][i]\n\n[i]: gone.md\n"
    )
    assert list(broken_links(page)) == ["#gone", "other.md#code", "gone.png", "gone.md"]


def test_every_path_on_the_map_of_the_code_exists():
    tops = ("continuity_hooks", "tests", "fixtures", "hooks", "docs")
    paths = [path for top in tops for path in [ROOT / top, *(ROOT / top).rglob("*")]]
    known = [f"{path}/" if path.is_dir() else str(path) for path in paths]
    code_map, _, _ = doc("docs/contributing/architecture.md").partition(
        "## What is stored in the git directory"
    )
    named = re.findall(r"`([a-z_][a-z_/\d-]*(?:\.py|\.md|/))`", code_map)
    missing = [name for name in named if not any(path.endswith(f"/{name}") for path in known)]
    assert len(named) > 50 and missing == []


def test_the_rules_page_is_generated_from_the_rules(home):
    assert Repo(home).continuity("explain", "--markdown").stdout == doc("docs/rules.md")
    assert [
        line.split()[0] for line in Repo(home).continuity("explain").stdout.splitlines()
    ] == list(all_rules())
    assert (
        "mended by `continuity fix`" in Repo(home).continuity("explain", "index-row-drift").stdout
    )


@pytest.mark.parametrize(
    ("path", "part"), [("docs/claims.md", "`yarn.lock`,"), ("docs/commands.md", "[--no-install]")]
)
def test_a_list_in_the_manual_is_generated_from_the_code(path, part):
    page = doc(path)
    assert page == generated_docs.renewed(path, page), "run scripts/renew-docs"
    assert part in page
    assert page == generated_docs.renewed(path, page.replace(part, ""))


def test_every_hook_id_and_page_is_documented():
    assert all(
        f"`{hook['id']}`" in doc("docs/hooks.md")
        for hook in YAML().load(doc(".pre-commit-hooks.yaml"))
    )
    assert all(f"(docs/{page.name})" in doc("README.md") for page in ROOT.glob("docs/*.md"))
    assert all(
        f"(docs/contributing/{page.name})" in doc("CONTRIBUTING.md")
        for page in ROOT.glob("docs/contributing/*.md")
    )


def test_the_readmes_adoption_works_on_the_documented_tree(tmp_path):
    repo = Repo.create(tmp_path / "mine")
    for path, text in zip((INDEX, PHASE), blocks(doc("docs/progress.md"), "markdown"), strict=True):
        repo.write(path, text)
    repo.commit()
    assert blocks(doc("README.md"), "sh")[0].splitlines()[2:] == ["continuity init"]
    adopt(repo)
    assert repo.status() == [] and repo.findings("--all") == []
    assert repo.stamp()["state_head"] == repo.id("HEAD^")
    assert "may write: anything" in repo.continuity("whoami").stdout
    python = blocks(doc("README.md"), "python")[0] + "raise SystemExit(status)"
    repo.run(sys.executable, "-c", python)
