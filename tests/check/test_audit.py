"""`audit` and `report`: what history shows a lead."""

import re
from html.parser import HTMLParser

import pytest

from support import BLOCKERS, CONFIG, FARES, FORM, PHASE, PHASE2, QUALITY, STATE, TICKETS, Repo


def by_agent(repo, *arguments, status=1):
    audit = repo.continuity("audit", *arguments, "--format", "json", status=status).json
    return {
        agent["name"]: (
            agent["commits"],
            sorted("waived " * f["waived"] + f["rule"] for f in agent["findings"]),
        )
        for agent in audit["agents"]
    }


@pytest.mark.quick
def test_a_repository_that_never_had_the_hooks(plain):
    plain.git("rm", "-q", CONFIG)
    plain.commit("Start", "--amend")
    for agent, path in (("be-1", "package.json"), ("BE-1", TICKETS), (None, FARES)):
        plain.append(path)
        plain.bypass(agent)
    for old, new in (("1/3", "2/3"), ("Refunds", "Returns"), ("2/3", "1/3")):
        plain.replace(PHASE, old, new)
        plain.bypass("lead")
    plain.git("switch", "-q", "-c", "agent/be-1")
    plain.append(FORM)
    plain.bypass()
    before = plain.files()
    assert by_agent(plain) == {
        "be-1": (3, ["frozen-file-edited", "write-to-foreign-claim"]),
        "lead": (3, ["phase-count-drift"]),
        "tester@example.invalid": (2, ["write-outside-claim"]),
    }
    assert by_agent(plain, "main~2..main", status=0) == {"lead": (2, [])}
    text = plain.continuity("audit", status=1)
    assert (
        "be-1 (worker): 3 commits, 2 errors" in text.stdout
        and text.stderr == ""
        and plain.files() == before
    )


def test_a_repeated_stamp_key_and_a_broken_link_are_found(plain):
    plain.append(PHASE2, "\nSee [the fares](../../../../src/fares.ts).\n")
    plain.bypass("lead")
    plain.git("rm", "-q", FARES)
    plain.bypass("lead")
    plain.replace(STATE, "\nwave:", "\nsaved: none\nwave:")
    plain.bypass("lead")
    assert by_agent(plain)["lead"] == (3, ["broken-link", "malformed-state"])


def test_waivers_are_shown_and_idle_commits_are_counted(plain, tmp_path):
    plain.continuity(
        "waive",
        "frozen-file-edited",
        "package.json",
        "--agent",
        "be-1",
        "--reason",
        "A parser",
        "--commit",
        agent="lead",
    )
    plain.append("package.json", " ")
    plain.bypass("be-1")
    assert by_agent(plain, status=0)["be-1"] == (1, ["waived frozen-file-edited"])
    assert "A parser" in plain.continuity("audit").stdout
    other = Repo.create(tmp_path / "other")
    other.commit("Start", "--allow-empty")
    assert "1 commit had no config" in other.continuity("audit").stdout


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_the_report_shows_history_and_keeps_text_as_text(repo):
    hostile = '"><script src=//x></script><img onerror=1>'
    repo.use("quality").replace(PHASE, "Ticket form", hostile)
    repo.replace(PHASE2, "# Phase 2", f"# Phase 2 {hostile}")
    repo.replace(BLOCKERS, "BLK-002:", f"BLK-002: {hostile}")
    repo.replace(QUALITY, ": 90", ": 93")
    repo.continuity("done", "1.3", agent="lead")
    repo.commit(agent="lead")
    repo.write("red", "")
    repo.commit(agent="lead")
    repo.continuity("report", "-o", "../report.html")
    source = repo.read("../report.html")
    page = Page(source)
    assert page.text.count(hostile) == 3 and "url(" not in source
    assert not page.tags & {"script", "img", "link", "a"} and not page.attributes & {
        "src",
        "href",
        "onerror",
    }
    assert "2 of 5 slices done" in page.text and "The score went from 90 to 93" in source
    assert re.findall(r'<span class="(\w+)" title', source) == [
        "unverified",
        "unverified",
        "fresh",
        "failing",
    ]
    repo.continuity("report", "-o", "../report.html")
    repo.continuity("report", "-o", FARES, status=1)
    assert repo.status() == []


def test_a_report_of_an_empty_repository(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.continuity("report", "-o", "report.html")
    text = Page(repo.read("report.html")).text
    assert "where work stands" in text and "no run is recorded" in text
