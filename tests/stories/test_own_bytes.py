"""`fix` and the merge drivers change only what is theirs, even when they die."""

import sys

import pytest

from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.progress.merge.counts import merge_derived_line
from continuity_hooks.protocols.progress.merge.driver import merge
from continuity_hooks.protocols.progress.specs.model import mended_completion_list, parse_tracker
from continuity_hooks.protocols.snapshot.ledgers import Lease, Ledger
from continuity_hooks.protocols.snapshot.writer import with_leases
from continuity_hooks.setup import merge_drivers

from support import BLOCKERS, TEAM_STATE, Repo

TIDES = "### BLK-001: Tides\n- **Needs**: Data\n"
FARES = "### BLK-002: Fares\n- **Needs**: A list\n"
MAPS = "### BLK-003: Maps\n- **Needs**: Ink\n"
RESOLVED = "- **Resolution**: Arrived\n"


def blockers(active, resolved=()):
    parts = ["# Blockers\n", "## Active Blockers\n", *active, "## Resolved Blockers\n", *resolved]
    return "\n".join(parts)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("base", "one", "other", "merged"),
    [
        ([[TIDES]], [[], [TIDES + RESOLVED]], [[TIDES, FARES]], [[FARES], [TIDES + RESOLVED]]),
        ([[TIDES]], [[TIDES + RESOLVED]], [[TIDES, FARES]], [[TIDES + RESOLVED, FARES]]),
        (
            [[TIDES, FARES]],
            [[FARES], [TIDES + RESOLVED]],
            [[TIDES.replace("Data", "Tables"), FARES, MAPS]],
            [[FARES, MAPS], [TIDES.replace("Data", "Tables") + RESOLVED]],
        ),
    ],
)
def test_a_merged_record_keeps_its_section_and_its_fields(base, one, other, merged, newline):
    def saved(sections):
        return blockers(*sections).replace("\n", newline).encode()

    def by_git(*versions):
        return Merged(*merge_file(*versions, "7"))

    for ours, theirs in ((one, other), (other, one)):
        sides = Sides(saved(base), saved(ours), saved(theirs), BLOCKERS, 7, by_git, bool)
        assert merge(sides) == Merged(saved(merged))


def test_a_remark_beside_the_date_outlives_a_later_date():
    base = "**Last updated**: 2026-01-01"
    merged = merge_derived_line(base, "**Last updated**: 2026-01-02 by Ana", base[:-1] + "3")
    assert merged == "**Last updated**: 2026-01-03 by Ana"


@pytest.fixture
def three_files(tmp_path):
    folder = Repo(tmp_path)
    for name, text in {"O": "a\n\nb\n", "A": "ours\n\nb\n", "B": "a\n\ntheirs\n"}.items():
        folder.write(name, text)
    return folder


def test_a_driver_whose_git_dies_leaves_both_sides(three_files):
    three_files.write("bin/git", "#!/bin/sh\nkill -KILL $$\n", executable=True)
    path = {"PATH": str(three_files.path / "bin")}
    three_files.continuity("merge-state", "O", "A", "B", "7", env=path, status=2)
    assert (
        three_files.read("A") == "<<<<<<< ours\nours\n\nb\n=======\na\n\ntheirs\n>>>>>>> theirs\n"
    )


def test_a_driver_that_dies_as_it_starts_leaves_both_sides(three_files, monkeypatch):
    three_files.write("python", '#!/bin/sh\ntest "$2" = -c || kill -KILL $$\n', executable=True)
    monkeypatch.setattr(sys, "executable", "./python")
    line = dict(merge_drivers.settings())["merge.continuity-state.driver"]
    three_files.run("sh", "-c", line.replace("%L", "7").replace("%", ""), status=1)
    assert three_files.read("A") == "ours\n\ntheirs\n"


_KILLED_AT_ITS_FIRST_RENAME = """
import os, sys
from continuity_hooks.cli import main
os.replace = lambda *_: os.kill(os.getpid(), 9)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("command", ["merge-state O A B 7", "report -o report.html"])
def test_a_kill_leaves_no_draft_that_git_would_add(plain, command):
    for name, text in {"O": "a\n", "A": "ours\n", "B": "theirs\n"}.items():
        plain.write(name, text)
    plain.continuity("report", "-o", "report.html")  # So that the cache needs no rename.
    before = plain.status()
    plain.run(sys.executable, "-c", _KILLED_AT_ITS_FIRST_RENAME, *command.split(), status=-9)
    assert plain.status() == before


def test_fix_renumbers_the_record_that_is_not_integrated(plain):
    plain.write(BLOCKERS, blockers([TIDES]))
    plain.commit()
    plain.write(BLOCKERS, blockers([FARES.replace("002", "001"), TIDES]))
    assert "now BLK-002" in plain.continuity("fix", status=None).stdout
    assert plain.read(BLOCKERS) == blockers([FARES, TIDES])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Counts: merged=1. Keep tries=3.\n",
            "Counts: review=1. Keep tries=3.\n- T1: x — review\n",
        ),
        (
            "Read me.\n\n**Counts:** none so far\n* T1: x — building (ask Ana)\n",
            "Read me.\n\n**Counts:** review=1 so far\n* T1: x — review (ask Ana)\n",
        ),
        (
            "Counts: review=2\n- T2: y — review (slow)\n- T3: y — review\n",
            "Counts: review=1\n- T2: y — review (slow); no longer live\n- T1: x — review\n",
        ),
    ],
)
def test_remarks_in_the_lease_snapshot_stay(old, new):
    ledger = Ledger((Lease("T1", "x", "review", 0),))
    for body in (old, new):
        data = with_leases("", f"## Lease snapshot\n{body}".encode(), ledger, 0)
        assert data.decode() == f"## Lease snapshot\n{new}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Shard 01 needs a lawyer, none yet found", None),
        ("  - Read this before shard 01 starts.", None),
        ("- ✅ Shard 01: fines, signed by Ana", "- Not complete: Shard 01: fines, signed by Ana"),
        ("- ✅ Shard 01: fines\n  - Signed", "- Not complete: Shard 01: fines\n  - Signed"),
    ],
)
def test_notes_in_the_list_of_complete_shards_stay(old, new):
    def mended(entries):
        text = (
            "| # | Shard | IA Spec | BE Spec | FE Spec |\n|-|-|-|-|-|\n"
            "| 00 | loans | ✅ | ✅ | ✅ |\n| 01 | fines | ❌ | ❌ | ❌ |\n\n"
            f"## Spec Completion Tracking\n- ✅ Shard 00: loans\n{entries}\n"
        )
        return mended_completion_list(parse_tracker(text.encode()))

    assert mended(old) == (new and f"- ✅ Shard 00: loans\n{new}")
    assert mended(new or old) is None


def test_a_remark_beside_the_phase_name_stays(plain):
    plain.use("team")
    plain.write(TEAM_STATE, "# State\n\n**Phase**: 4\n**Phase Name**: Design (ask *Ana*)\n")
    plain.continuity("fix", agent="project-owner", status=None)
    assert "**Phase Name**: PLAN (ask *Ana*)" in plain.read(TEAM_STATE)
