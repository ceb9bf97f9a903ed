"""The commands in the guides run, in order, as they are written, and print what is shown."""

import re

import pytest

from continuity_hooks.engine.config import parse_config

from support import CONFIG, INDEX, PHASE, Repo, blocks, doc, follow_guide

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

pytestmark = pytest.mark.slow


def plain(text):
    """Without the wrapping of a page, or the time that a run took."""
    return re.sub(r"\d+m ago", "0m ago", " ".join(text.split()))


def follow_and_compare(repo, page):
    """Each `text` block must be in the output. In a block, `...` stands for what is left out."""
    output = follow_guide(repo, page)
    for block in blocks(page, "text"):
        for part in block.split("..."):
            assert plain(part) in plain(output)
    return output


def errors(repo, *scope):
    return [finding for finding in repo.findings(*scope) if finding.startswith("error")]


def test_one_person_with_one_agent(tmp_path):
    page = doc("docs/getting-started.md")
    output = follow_and_compare(Repo(tmp_path), page)
    assert all(shown in output for shown in blocks(doc("README.md"), "text"))
    ferry = Repo(tmp_path / "ferry")
    assert blocks(page, "yaml")[0] in ferry.show("ops/STATE.md")
    assert ferry.status() == [] and ferry.findings("--all") == []


def test_a_lead_with_parallel_agents(tmp_path):
    page = doc("docs/parallel-agents.md")
    one_slice, rest = page.split("## 7. Change the plan")
    output = follow_and_compare(Repo(tmp_path), one_slice)
    for expected in ("error[tdd-order]", "run them in turn", "subtasks done: 1/2"):
        assert expected in output

    shop = Repo(tmp_path / "shop")
    assert "1/2 slices (50%)" in shop.show(INDEX)
    assert not re.search(r"\[[ /!]\]|files:|<<<", shop.show(PHASE).partition("- [ ] **Slice 2")[0])
    assert shop.show("api.py").split() == ["create", "cancel"]
    assert shop.status() == [] and shop.baseline_status() == "fresh"
    start = shop.git("rev-list", "--max-parents=0", "main").stdout.strip()
    assert errors(shop, "--range", f"{start}..main") == []

    server = Repo.create(tmp_path / "server.git", "--bare")
    shop.git("remote", "add", "origin", server.path)
    on_one_machine, across_machines = rest.split("### Across machines")
    follow_and_compare(shop, on_one_machine)
    shop.git("push", "-qu", "origin", "main")
    follow_guide(shop, across_machines)
    assert re.findall(r"owner: (\S+)", server.show(PHASE)) == ["fe-2", "be-3"]


@pytest.mark.parametrize(
    ("page", "proof"),
    [
        ("quality", "accepted by lead: A vendored module"),
        ("undo", "put back from idea"),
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


def test_the_pull_request_guide_from_an_empty_forge(tmp_path, home, monkeypatch):
    server = Repo.create(tmp_path / "server.git", "--bare")
    monkeypatch.setenv("URL", server.path.as_uri())
    (home / "merge.sh").write_text(MERGE_REQUEST)
    page = ON_THE_FORGE.sub(r'sh "$HOME/merge.sh" \1', doc("docs/pull-requests.md"))
    follow_and_compare(Repo(tmp_path), page)
    assert server.git("show", "main:fares.sh").stdout == "fare=3\n"
    lead = Repo(tmp_path / "lead")
    shown = parse_config(blocks(page, "toml")[0].encode()).values
    written = parse_config(lead.read(CONFIG).encode()).values
    assert shown and set(shown) <= set(written)
    assert lead.continuity("claims", "--format", "json").json["claims"] == []
    assert lead.findings("--all") == []
