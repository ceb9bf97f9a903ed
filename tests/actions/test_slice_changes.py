"""Files Changed, of slices that are built side by side."""

import contextlib

from continuity_hooks.actions.slice_files import files_changed_for
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.git.repository import open_repository
from continuity_hooks.protocols.progress.addresses import find_item

from support import PROGRESS
from support.pull_requests import push

PLAN = (
    "# Phase 3\n## Slice 1: Ramps\n- `BE` Lower\n- Oil\n- Test\n"
    "## Slice 2: Signs\n- `FE` Paint\n- Dry\n- Hang\n"
)
WORK = (("3.1", "BE", "ramp.ts"), ("3.2", "FE", "sign.ts"))


def closed_with_files(repo, address):
    for item in (f"{address}.2", f"{address}.3", address):
        repo.continuity("done", item, agent="lead")
    repo.bypass("lead")
    text = repo.read(f"{PROGRESS}/slices/phase-03-slice-0{address[-1]}.md")
    return text.partition("## Files Changed\n")[2]


def test_each_slice_lists_its_own_files_after_the_claims_have_ended(plain):
    plain.write("../plan.md", PLAN)
    plain.continuity("plan", "../plan.md", "--commit", agent="lead")
    for address, tag, path in WORK:
        plain.continuity("claim", f"{address}.{tag}", "--files", path, "--commit", agent="lead")
    for address, tag, path in WORK:
        plain.write(path, "")
        plain.continuity("done", f"{address}.{tag}", agent=tag)
        plain.bypass(tag)
    assert closed_with_files(plain, "3.1") == "- `ramp.ts`\n"
    assert closed_with_files(plain, "3.2") == "- `sign.ts`\n"


def test_an_ended_claim_on_the_claims_branch_keeps_its_files_out_of_another_slice(forge):
    worker = forge.worker(1, hooks=False)
    worker.write("src/part1.ts", "")
    worker.continuity("done", "2.2.1")
    worker.commit()
    push(worker)
    forge.merge("part-1")
    lead = forge.lead
    lead.write("notes.md", "")
    with contextlib.chdir(lead.path), open_repository() as repo:
        change = working_change(repo)
        own = files_changed_for(repo, change, find_item(change.before, "2.2"))
        other = files_changed_for(repo, change, find_item(change.before, "2.1"))
    assert (own, other) == (["notes.md", "src/part1.ts"], ["notes.md"])
