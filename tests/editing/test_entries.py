"""Ticks and records as entries, and `sync`."""

import json

from support.paths import PHASE2
from support.pull_requests import live_claims, push

INBOX = ".continuity/inbox"


def entries_in(repo):
    return sorted((repo.path / INBOX).glob("*.json"))


def test_a_tick_is_a_new_file_until_the_lead_folds_it(forge):
    worker = forge.worker(1, hooks=False)
    worker.continuity("done", "--commit")
    [entry] = entries_in(worker)
    assert worker.git("diff", "--name-only", "origin/main").stdout.split() == [
        f"{INBOX}/{entry.name}"
    ]
    assert json.loads(entry.read_text())["claim"].startswith("crew-list-")
    push(worker)
    forge.merge("part-1")

    lead = forge.lead
    assert live_claims(lead) == []
    lead.git("switch", "-qc", "fold")
    lead.continuity("sync", "--commit")
    assert "[x] Crew list" in lead.read(PHASE2)
    assert entries_in(lead) == []
    assert lead.read(f"{INBOX}/folded") == f"{entry.stem}\n"
    assert lead.git("status", "--short").stdout == ""
