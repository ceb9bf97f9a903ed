"""Seeded properties of `fix`, of verdicts in history, and of the cache."""

import random
import re
import tomllib

import pytest

from continuity_hooks.check.range import verdict
from continuity_hooks.git.history import PlumbingHistory

from support import FARES, FIXTURES, FORM, INDEX, PHASE, PHASE2, SLICE, TICKETS

DERIVED = r"\d+/\d+|\d+%|not-started|in-progress|complete"


@pytest.mark.parametrize("seed", range(12))
def test_fix_is_idempotent_and_changes_only_derived_values(plain, seed):
    chance = random.Random(seed)

    def scrambled(match):
        if match[0].startswith("["):
            return f"[{chance.choice(' /xX!')}]{match[0][3:]}"
        if match[0][0].isdigit():
            return re.sub(r"\d+", lambda _: str(chance.randrange(12)), match[0])
        return chance.choice(["not-started", "in-progress", "complete"])

    newline, paths = chance.choice(["\n", "\r\n"]), (INDEX, PHASE, PHASE2, SLICE)
    for path in paths:
        text = (
            re.sub(rf"\[.\] \*\*Slice|{DERIVED}", scrambled, plain.read(path))
            + "\nWe guessed 7/9 (80%) was complete.\n"
        )
        plain.write(path, text.replace("\n", newline))
    before = [plain.read(path) for path in paths]
    plain.continuity("fix", status=None)
    after = [plain.read(path) for path in paths]
    assert after != before and all(
        text.endswith(f"7/9 (80%) was complete.{newline}") for text in after
    )
    assert [re.sub(DERIVED, "", text) for text in after] == [
        re.sub(DERIVED, "", text) for text in before
    ]
    assert not any("drift" in finding for finding in plain.findings("--all"))
    assert "nothing to mend" in plain.continuity("fix", status=None).stdout and after == list(
        map(plain.read, paths)
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_random_history_gets_one_verdict_staged_and_from_both_readers(plain, monkeypatch, seed):
    """Its steps are the cases of fixtures/rules, in any order and by anyone."""
    files = [
        FIXTURES / "rules" / f"{name}.toml"
        for name in ("writes", "claims", "progress", "journal", "team", "quality")
    ]
    steps = [
        case["edits"]
        for file in files
        for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    ]
    chance, verdicts = random.Random(seed), {}
    plain.use("team").use("quality")
    while len(verdicts) < 12:
        edits, agent = (
            chance.choice(steps),
            chance.choice(["lead", "be-1", "fe-1", "team-lead", "web-dev", None]),
        )
        if plain.can_apply(edits) and not any(
            edit[0] in ("CONFIG", ".continuity.toml") for edit in edits
        ):
            plain.apply(edits)
            plain.git("add", "-A")
            if plain.status():
                staged = plain.findings(agent=agent)
                plain.bypass(agent)
                verdicts[plain.id()] = staged
    assert any(verdicts.values())
    for _reader in ("pygit2", "plumbing"):
        assert {
            commit: plain.findings("--range", f"{commit}^..{commit}") for commit in verdicts
        } == verdicts
        monkeypatch.setattr(verdict, "open_history", PlumbingHistory)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.quick
def test_a_damaged_cache_changes_no_verdict(plain, seed):
    chance, cache = random.Random(seed), plain.path / ".git/continuity/cache"
    plain.replace(PHASE, "1/3", "2/3")
    plain.bypass()
    for path in (FARES, FORM, TICKETS):
        plain.append(path)
    plain.git("add", "-A")
    expected = plain.findings(agent="be-1")
    assert len(expected) == 3
    for _ in range(8):
        data = bytearray(cache.read_bytes())
        at = chance.randrange(len(data))
        data[at : chance.choice([at + 1, None])] = chance.randbytes(chance.randrange(3))
        cache.write_bytes(data)
        assert plain.findings(agent="be-1") == expected
    cache.unlink()
    cache.mkdir()
    assert plain.findings(agent="be-1") == expected


def test_what_is_remembered_of_the_tree_follows_the_files_that_it_links_to(plain):
    plain.append(PHASE2, "\nSee [the fares](../../../../src/fares.ts).\n")
    plain.bypass()
    for _ in range(2):
        assert plain.findings(agent="lead") == []
        plain.git("rm", "-q", FARES)
        assert plain.findings(agent="lead") == ["warning broken-link phase-02.md"]
        plain.git("reset", "-q", "--hard")
