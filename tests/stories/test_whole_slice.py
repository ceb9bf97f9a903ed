"""A whole slice, from contract to merge: by several agents who share one checkout."""

import re

import pytest

from support import INDEX, PHASE, Repo

ORDERS = """\
# Phase 1: Orders

**Status**: not-started
**Progress**: 0/1 slices

- [ ] **Slice 1**: Place an order
  - [ ] Contract: the order's schema
  - [ ] `QA` RED: failing tests
  - [ ] `BE` Order endpoints
    - [ ] Create
    - [ ] Cancel
  - [ ] `FE` Order form
  - [ ] `QA` GREEN: everything passes
"""


@pytest.fixture
def shop(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.write(PHASE, ORDERS)
    repo.write(
        INDEX,
        (
            "**Overall**: 0/1 slices (0%)\n\n| Phase | Status | Progress |\n|-|-|-|\n"
            "| 1 | not-started | 0/1 |\n"
        ),
    )
    repo.continuity("init", "--verify", "true")
    repo.commit()
    return repo


def assert_finished(repo, start):
    assert "1/1 slices (100%)" in repo.show(INDEX) and "| complete | 1/1 |" in repo.show(INDEX)
    assert not re.search(r"\[[ /!]\]|files:|<<<", repo.show(PHASE))
    assert repo.status() == [] and repo.baseline_status() == "fresh"
    assert not [
        finding
        for finding in repo.findings("--range", f"{start}..main")
        if finding.startswith("error")
    ]


@pytest.mark.slow
def test_one_shared_checkout(shop):
    start = shop.id()

    def verb(agent, command, status=0):
        return shop.continuity(*command.split(), "--commit", agent=agent, status=status).output

    def work(agent, path, status=0):
        shop.git("add", path)
        return shop.git("commit", "-m", "Work", path, agent=agent, status=status).output

    verb("lead", "done 1.1.1")
    verb("qa-1", "claim 1.1.2 --files tests/orders.py")
    shop.write("tests/orders.py", "red")
    work("qa-1", "tests/orders.py")
    verb("qa-1", "done 1.1.2")

    verb("be-1", "claim 1.1.BE --files api.py")
    assert "run them in turn" in verb("fe-1", "claim 1.1.FE --files page.html api.py", status=1)
    verb("fe-1", "claim 1.1.FE --files page.html")
    shop.write("api.py", "create")
    shop.write("page.html", "page")
    assert "write-to-foreign-claim" in work("be-1", "page.html", status=1)
    work("be-1", "api.py")
    verb("be-1", "done 1.1.BE.1")
    shop.append("api.py", " half of cancel")

    verb("lead", "recover 1.1.BE")
    assert "write-outside-claim" in work("be-1", "api.py", status=1)
    verb("be-2", "claim 1.1.BE --files api.py")
    for agent, path, addresses in (
        ("fe-1", "page.html", ["1.1.FE"]),
        ("be-2", "api.py", ["1.1.BE.2", "1.1.BE"]),
    ):
        work(agent, path)
        for address in addresses:
            verb(agent, f"done {address}")

    verb("qa-1", "claim 1.1.5 --files tests/orders.py")
    verb("qa-1", "done 1.1.5")
    verb("lead", "done 1.1")
    assert_finished(shop, start)
    assert shop.show("api.py") == "create half of cancel"
