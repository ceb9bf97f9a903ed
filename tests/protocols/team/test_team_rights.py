"""The team memory's ownership table and status table, whole."""

import pytest

from support import REGISTRY, TEAM

ROLES = (
    "project-owner",
    "business-analyst",
    "team-lead",
    "backend-dev",
    "web-dev",
    "mobile-dev",
    "test-worker",
)
ROLES += ("reviewer", "ui-designer", "lead")
# For each of ROLES. w: may overwrite, a: may only append, -: read-only.
OWNERSHIP = {
    "project/state.md": "w---------",
    "project/decisions.md": "aaa-------",
    "project/onboarding.md": "w---------",
    "tasks/registry.md": "--w-------",
    "tasks/features/refunds/breakdown.md": "--w-------",
    "tasks/features/refunds/notes.md": "---aa-----",
    "tasks/features/seats/notes.md": "-----w----",
    "agents/backend-dev/handoff.md": "---w------",
    "architecture/conventions.md": "aawaaaaaaa",
    "INDEX.md": "w-a-------",
}
CREATION = {
    "project/risks.md": "w---------",
    "tasks/features/bikes/breakdown.md": "--w-------",
    "tasks/features/bikes/notes.md": "--w-------",
    "agents/reviewer/checklist.md": "-------w--",
    "architecture/queues.md": "--w-------",
}
STATUSES = (
    "planned",
    "in-progress",
    "review",
    "done",
    "merged",
    "blocked",
    "deferred",
    "cancelled",
)
# Who moves backend-dev's task to each of STATUSES.
# o: project-owner, t: team-lead, w: the worker, r: reviewer, *: all.
SETTERS = {
    "planned": ". w - - - * ot o",
    "in-progress": "- . w - - * ot o",
    "review": "- wr . r - * ot o",
    "done": "- - - . t * ot o",
    "merged": "- - - - . - - -",
    "blocked": "t w w - - . ot o",
    "deferred": "t w w - - * . o",
    "cancelled": "- - - - - - - .",
}
LETTERS = {
    "o": "project-owner",
    "t": "team-lead",
    "w": "backend-dev",
    "r": "reviewer",
    "x": "web-dev",
}


def errors(repo, agent):
    return [
        finding.split()[1] for finding in repo.findings(agent=agent) if finding.startswith("error")
    ]


def stage(repo, path, text):
    repo.write(path, text)
    repo.git("add", path)


@pytest.mark.parametrize("name", OWNERSHIP)
def test_who_may_append_and_overwrite(plain, name):
    path = f"{TEAM}/{name}"
    old = plain.use("team").read(path)
    for role, right in zip(ROLES, OWNERSHIP[name], strict=True):
        stage(plain, path, f"{old}\n<!-- Appended by {role} on 2026-04-10 -->\n### More\nText.\n")
        assert errors(plain, role) == ["write-by-non-owner"] * (right == "-"), role
        stage(plain, path, old.replace("# ", "# New ", 1))
        assert (
            errors(plain, role)
            == {"w": [], "a": ["append-only-rewritten"], "-": ["write-by-non-owner"]}[right]
        ), role


@pytest.mark.slow
def test_who_may_create(plain):
    plain.use("team")
    for name, rights in CREATION.items():
        stage(plain, f"{TEAM}/{name}", "# New\n")
        assert [errors(plain, role) for role in ROLES] == [
            ["write-by-non-owner"] * (r == "-") for r in rights
        ], name
        plain.git("reset", "-q", "--hard")


@pytest.mark.parametrize("origin", SETTERS)
def test_who_may_set_which_status(plain, origin):
    text = plain.use("team").read(REGISTRY).replace("2026-04-08 | —", "2026-04-08 | A storm")
    plain.write(REGISTRY, text.replace("in-progress", origin))
    plain.bypass()
    for target, setters in zip(STATUSES, SETTERS[origin].split(), strict=True):
        stage(plain, REGISTRY, text.replace("in-progress", target))
        for letter, role in LETTERS.items():
            rule = "invalid-status-transition" if setters == "-" else "status-set-by-wrong-role"
            assert errors(plain, role) == (
                [] if setters in ".*" or letter in setters else [rule]
            ), (target, role)


def test_without_a_name_the_rules_on_roles_are_skipped(plain):
    plain.use("team").replace(REGISTRY, "| review |", "| done |")
    plain.git("add", "-A")
    verdict = plain.continuity("check", "--format", "json").json
    assert {"status-set-by-wrong-role", "write-by-non-owner"} <= {
        entry["rule"] for entry in verdict["skipped"]
    }


def test_a_first_run_may_create_everyones_files_and_no_more(repo):
    repo.continuity("init", "--with", "team")
    repo.git("add", TEAM)
    repo.git("commit", "-q", "-m", "First run", agent="backend-dev")
    assert repo.findings("--range", "HEAD^..HEAD") == repo.findings("--all") == []
    before = repo.files(TEAM)
    repo.continuity("init", "--with", "team")
    assert repo.files(TEAM) == before
    stage(repo, f"{TEAM}/project/onboarding.md", "# Mine\n")
    assert errors(repo, "backend-dev") == ["write-by-non-owner"]


def test_a_registry_with_conflict_markers_can_be_repaired(repo):
    good = repo.use("team").read(REGISTRY)
    repo.append(
        REGISTRY,
        "<<<<<<< ours\n| TASK-001 | refunds | backend-dev | done | — | — | — |\n>>>>>>> theirs\n",
    )
    repo.bypass()
    repo.write(REGISTRY, good)
    assert "skipped" in repo.commit(agent="team-lead").output
