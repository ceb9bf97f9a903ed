"""A `sync` that was killed, with files edited before it is run again."""

import shutil

import pytest

from continuity_hooks.core.entries import FOLDED, INBOX
from continuity_hooks.git.repository import Repository

from support.paths import BLOCKERS, FIXTURES, PHASE2

NOTE = "Codes are scanned offline"


class Killed(BaseException):
    pass


def killed_before_writing(last, forge, monkeypatch):
    lead = forge.clone("fold", hooks=False)
    lead.continuity("whoami", "--set", "lead")
    shutil.copytree(FIXTURES / "v2" / "inbox", lead.path / INBOX, dirs_exist_ok=True)
    lead.bypass("lead")
    write = Repository.write_working

    def dying(repo, path, *arguments, **keywords):
        if path == last:
            raise Killed
        write(repo, path, *arguments, **keywords)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Repository, "write_working", dying)
        lead.continuity("sync")
    assert NOTE in lead.read(PHASE2)
    return lead


@pytest.mark.slow
@pytest.mark.parametrize("edited", [[BLOCKERS], [BLOCKERS, PHASE2]])
def test_nothing_is_folded_twice_and_the_edits_stay(forge, monkeypatch, edited):
    lead = killed_before_writing(BLOCKERS, forge, monkeypatch)
    for path in edited:
        lead.write(path, "<!-- mine -->\n" + lead.read(path))
    lead.continuity("sync", "--commit")
    assert lead.read(PHASE2).count(NOTE) == 1
    assert lead.read(BLOCKERS).count("No spare scanner") == 1
    assert all(lead.read(path).startswith("<!-- mine -->") for path in edited)
    assert all(lead.read(path) == f"<!-- mine -->\n{lead.show(path)}" for path in edited)
    assert len(lead.status()) == len(edited)


@pytest.mark.slow
def test_an_edit_of_the_folded_lines_themselves_is_kept_and_pointed_out(forge, monkeypatch):
    lead = killed_before_writing(FOLDED, forge, monkeypatch)
    lead.replace(PHASE2, NOTE, "Codes need no network")
    assert "anything doubled" in lead.continuity("sync").output
    assert "Codes need no network" in lead.read(PHASE2)
