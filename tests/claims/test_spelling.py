"""Claims follow git's settings for letter case and Unicode, and a path may go through a link."""

import unicodedata

import pytest

from support import PHASE, PHASE2, TICKETS, add_tasks

COMPOSED = "lib/café.ts"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
SETTINGS = ("core.ignoreCase", "core.precomposeUnicode")


@pytest.fixture
def project(plain):
    plain.write("lib/App/Main.ts", "")
    plain.write(COMPOSED, "")
    add_tasks(plain, 2)
    return plain


def use(repo, *settings):
    for key in SETTINGS:
        repo.git("config", key, str(key in settings))


def claim(repo, number, path, **options):
    arguments = ("claim", f"2.2.{number}", "--agent", f"w{number}", "--files", str(path))
    return repo.continuity(*arguments, agent="lead", **options)


@pytest.mark.parametrize(
    ("setting", "first", "second"),
    [
        ("core.ignoreCase", "lib/app/main.ts", "lib/App/Main.ts"),
        ("core.ignoreCase", "lib/New.ts", "lib/new.ts"),
        ("core.ignoreCase", "docs/*.MD", "Docs/a.md"),
        ("core.precomposeUnicode", DECOMPOSED, COMPOSED),
    ],
)
def test_two_spellings_have_two_owners_only_where_they_are_two_files(
    project, setting, first, second
):
    use(project, setting)
    claim(project, 1, first)
    assert "is taken" in claim(project, 2, second, status=1).stderr
    project.git("restore", PHASE2)
    use(project, *(other for other in SETTINGS if other != setting))
    claim(project, 1, first)
    claim(project, 2, second)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("LIB/app/main.ts", "lib/App/Main.ts"),
        ("lib/app/", "lib/App/"),
        ("lib/app/**/*.ts", "lib/App/**/*.ts"),
        (DECOMPOSED.upper(), COMPOSED),
        (DECOMPOSED.replace("caf", "th"), "lib/thé.ts"),
    ],
)
def test_a_claim_is_stored_as_git_spells_it(project, typed, stored):
    use(project, *SETTINGS)
    assert claim(project, 1, typed).stdout.splitlines()[0].endswith(f": {stored}")


@pytest.mark.quick
def test_a_claim_that_was_written_by_hand_covers_the_same_file(plain):
    plain.replace(PHASE, TICKETS, TICKETS.upper())
    plain.bypass("lead")
    plain.append(TICKETS)
    plain.git("add", TICKETS)
    assert plain.findings(agent="be-1") == ["error write-outside-claim tickets.ts"]
    use(plain, "core.ignoreCase")
    assert plain.findings(agent="be-1") == []
    assert plain.findings(agent="fe-1") == ["error write-to-foreign-claim tickets.ts"]


def test_claims_that_were_written_by_hand_overlap_in_another_spelling(project):
    claim(project, 1, "lib/App/Main.ts")
    claim(project, 2, "lib/app/main.ts")
    project.git("add", "-A")
    overlap = "error overlapping-claims phase-02.md"
    assert overlap not in project.findings(agent="lead")
    use(project, "core.ignoreCase")
    assert overlap in project.findings(agent="lead")


def test_a_file_is_dropped_in_any_spelling(project):
    claim(project, 1, "lib/app/main.ts,other.ts")
    use(project, "core.ignoreCase")
    said = project.continuity("claim", "2.2.1", "--drop", "lib/App/Main.ts", agent="lead").stdout
    assert said.splitlines()[0].endswith(": other.ts")


def test_an_agent_cannot_write_a_frozen_file_in_another_case(plain):
    use(plain, "core.ignoreCase")
    write = {"tool_name": "Write", "tool_input": {"file_path": "Package.JSON"}}
    assert "frozen-file-edited" in plain.event("PreToolUse", agent="be-1", status=2, **write).output


@pytest.mark.parametrize(
    ("link", "target", "typed", "stored"),
    [
        ("../link", ".", "{link}/lib/new.ts", "lib/new.ts"),
        ("../link", "lib", "{link}/*.css", "lib/*.css"),
        ("../link", "lib", "{link}", "lib"),
        ("short", "lib/App", "short/Main.ts", "lib/App/Main.ts"),
        ("short", "lib/App", "short", "short"),
    ],
)
def test_a_path_may_go_through_a_link(project, link, target, typed, stored):
    (project.path / link).symlink_to(project.path / target)
    said = claim(project, 1, typed.format(link=project.path / link)).stdout
    assert said.splitlines()[0].endswith(f": {stored}")


def test_a_link_that_leads_elsewhere_is_still_outside(project, home):
    (project.path.parent / "link").symlink_to(home)
    assert "not a path inside" in claim(project, 1, "../link/a.ts", status=2).stderr
