"""Braces and remarks, wherever paths are listed."""

import pytest

from continuity_hooks.protocols.progress.model import parse_checklist

from support import CONFIG, PHASE, PHASE2
from support.pull_requests import live_claims


def read(listed):
    text = f"- [/] **Slice 1**: Gates\n  - [/] `BE` Scan [!]\n    - files: {listed}\n"
    (claim,) = parse_checklist(text.encode()).claims
    return claim


@pytest.mark.parametrize(
    ("listed", "files"),
    [
        ("src/*.{js,ts}, b.ts", ("src/*.{js,ts}", "b.ts")),
        ("src/{a, b}.ts", ("src/{a, b}.ts",)),
        ("a.ts (new, small), b.ts - the handler", ("a.ts", "b.ts")),
        ("a.ts: the route, lib/db — all of it, Makefile [new]", ("a.ts", "lib/db", "Makefile")),
        ("\n      - a.ts - the new handler\n      - b.ts (only its types)", ("a.ts", "b.ts")),
        ("app/(shop)/, Report (final).md", ("app/(shop)/", "Report (final).md")),
        ("docs/2025 - report.md, pages/[id]", ("docs/2025 - report.md", "pages/[id]")),
        ("`a.ts (new)`", ("a.ts (new)",)),
    ],
)
def test_a_files_line_locks_the_paths_that_it_means(listed, files):
    claim = read(listed)
    assert (claim.files, claim.flaw) == (files, "")


@pytest.mark.parametrize("listed", ["a.ts b.ts", "a.ts and b.ts", "NEW: a.ts", "Makefile - rules"])
def test_a_path_among_other_words_is_a_flaw(listed):
    assert "not clearly one path" in read(listed).flaw


def test_a_claim_with_braces_locks_its_expansion_and_its_own_name(plain):
    plain.continuity("claim", "2.1.BE", "--files", "lib/{a,b}.ts,c.ts", "--agent", "scan")
    plain.bypass("lead")
    for path in ("lib/a.ts", "lib/{a,b}.ts", "c.ts"):
        plain.write(path, "")
    plain.git("add", "-A")
    assert plain.findings(agent="scan") == []
    assert len(plain.findings(agent="be-1")) == 3
    plain.git("reset", "-q", "--hard")
    plain.replace(PHASE, "src/ui/**", "src/ui/**, lib/{b,z}.ts")
    plain.replace(PHASE2, "c.ts", "{c.ts,package.json}")
    plain.git("add", "-A")
    rules = {finding.split()[1] for finding in plain.findings(agent="lead")}
    assert rules == {"overlapping-claims", "frozen-file-claimed"}


def test_frozen_paths_and_waivers_take_braces(plain):
    plain.append(CONFIG, '\n[frozen]\nextend = ["src/ui/*.{js,ts,css}"]\n')
    waiver = ("frozen-file-edited", "src/ui/a.{js,css}", "--agent", "fe-1", "--reason", "Theme")
    plain.continuity("waive", *waiver, agent="lead")
    plain.bypass("lead")
    for name in ("a.js", "a.ts", "a.md"):
        plain.write(f"src/ui/{name}", "")
    plain.git("add", "-A")
    assert plain.findings(agent="fe-1") == [
        "error frozen-file-edited a.ts",
        "warning frozen-file-edited a.js",
    ]


def test_the_claims_branch_takes_braces_within_the_bound(forge):
    worker = forge.clone("part-1", hooks=False)
    refusal = worker.continuity("claim", "2.2.1", "--files", "{a,b}" * 9, status=2)
    assert "more than 256" in refusal.stderr
    refusal = worker.continuity("claim", "2.2.1", "--files", "{a.ts,src}", status=1)
    assert "single files" in refusal.output
    worker.continuity("claim", "2.2.1", "--files", "lib/{a,b}.ts")
    assert live_claims(worker)[0]["files"] == ["lib/{a,b}.ts"]
    rival = forge.clone("part-2", hooks=False)
    assert "is taken" in rival.continuity("claim", "2.2.2", "--files", "lib/b.ts", status=1).stderr
